package system

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type alternativesArgs struct {
	Name        string `arg:"name,required" doc:"The name that the alternatives share."`
	Path        string `arg:"path" doc:"This alternative's program."`
	Link        string `arg:"link" doc:"The link that leads to the chosen one. Needed for a new name, and always on Red Hat."`
	Priority    *int   `arg:"priority" doc:"Its rank in automatic mode; 50 for a new one by default."`
	State       string `arg:"state,choices=present|selected|auto|absent,default=selected" doc:"present registers it; selected also chooses it; auto lets the ranks choose."`
	Family      string `arg:"family" doc:"The family that it belongs to, on Red Hat."`
	Subcommands []any  `arg:"subcommands,aliases=slaves" doc:"Links that follow this one, each with name, link and path."`
}

func alternativesModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "community.general.alternatives", Summary: "Registers and chooses among programs that do the same job.",
		Returns: kit.WithToolKeys(), RequiredOneOf: [][]string{{"path", "family"}}, Untested: "Red Hat's alternatives program",
	}, alternatives)
}

// alternativeGroup is what update-alternatives --display tells of a name.
type alternativeGroup struct {
	manual        bool
	link, current string
	followerLinks map[string]string // by name; only Debian shows them
	choices       map[string]*alternative
}

type alternative struct {
	priority  int
	family    string
	followers map[string]string // paths by name
}

func parseAlternatives(text string) alternativeGroup {
	group := alternativeGroup{followerLinks: map[string]string{}, choices: map[string]*alternative{}}
	var last *alternative
	for _, line := range kit.Lines(text) {
		words := strings.Fields(line)
		if len(words) < 3 {
			continue
		}
		end, follower := words[len(words)-1], words[0] == "slave" || words[0] == "follower"
		switch {
		case strings.HasSuffix(line, " manual mode") || strings.HasSuffix(line, " is manual."):
			group.manual = true
		case words[0] == "link" && words[1] == "currently":
			group.current = end
		case words[0] == "link" && words[2] == "is":
			group.link = end
		case follower && words[2] == "is":
			group.followerLinks[words[1]] = end
		case follower && last != nil && end != "(null)":
			last.followers[strings.TrimSuffix(words[1], ":")] = end
		case words[len(words)-2] == "priority":
			last = &alternative{followers: map[string]string{}}
			last.priority, _ = strconv.Atoi(end)
			if group.choices[words[0]] = last; words[2] == "family" {
				last.family = words[3]
			}
		}
	}
	return group
}

func alternatives(ctx context.Context, t *kit.Task, args *alternativesArgs) (kit.Result, error) {
	shown, err := t.Tool(ctx, "update-alternatives", "--display", args.Name)
	if err != nil {
		return nil, err
	}
	group, path := parseAlternatives(shown.Stdout), t.Path(args.Path)
	var steps []kit.Argv
	var messages []string
	after := map[string]any{}
	plan := func(step kit.Argv, format string, names ...any) {
		steps, messages = append(steps, step), append(messages, fmt.Sprintf(format, names...))
	}
	if args.State == "absent" && group.choices[path] != nil {
		plan(kit.Argv{"--remove", args.Name, path}, "Remove alternative '%s' from '%s'.", path, args.Name)
		after["state"] = "absent"
	} else if args.State != "absent" && path != "" {
		step, err := args.installStep(t, group, path)
		if err != nil {
			return nil, err
		} else if step != nil {
			plan(step, "Install alternative '%s' for '%s'.", path, args.Name)
			after = args.describeInstalled(t, group, path)
		}
	}
	chosen := group.current == path && path != "" || path == "" && group.choices[group.current] != nil && group.choices[group.current].family == args.Family
	if choice := cmp.Or(path, args.Family); args.State == "selected" && !chosen {
		plan(kit.Argv{"--set", args.Name, choice}, "Set alternative '%s' for '%s'.", choice, args.Name)
		after["state"] = "selected"
	} else if args.State == "auto" && group.manual {
		plan(kit.Argv{"--auto", args.Name}, "Set alternative to auto for '%s'.", args.Name)
		after["state"] = "present"
	}
	for _, step := range steps {
		if t.Check {
			break
		}
		if _, err := t.MustTool(ctx, kit.Argv{"update-alternatives"}.With(step...)...); err != nil {
			return nil, err
		}
	}
	diff := map[string]any{"before": group.describe(path), "after": after}
	return kit.Result{"changed": len(steps) > 0, "msg": strings.Join(messages, " "), "diff": diff}, nil
}

// describe returns an alternative as Ansible's diff shows it before a task.
func (group alternativeGroup) describe(path string) map[string]any {
	known := group.choices[path]
	switch {
	case len(group.choices) == 0:
		return map[string]any{}
	case known == nil:
		return map[string]any{"state": "absent"}
	}
	shown := map[string]any{
		"state": kit.Pick(group.manual && group.current != path, "selected", "present"), "path": path, "priority": known.priority, "link": group.link,
	}
	var followers []any
	for _, name := range slices.Sorted(maps.Keys(known.followers)) {
		followers = append(followers, value.DictOf("name", name, "path", known.followers[name], "link", group.followerLinks[name]))
	}
	if len(followers) > 0 {
		shown["subcommands"] = followers
	}
	return shown
}

// describeInstalled returns the same for an alternative that the task registers.
func (args *alternativesArgs) describeInstalled(t *kit.Task, group alternativeGroup, path string) map[string]any {
	shown := group.describe(path)
	shown["state"], shown["path"], shown["family"] = "present", path, value.OrNone(args.Family)
	shown["priority"], shown["link"] = args.priorityAfter(group.choices[path]), cmp.Or(t.Path(args.Link), group.link)
	if len(args.Subcommands) > 0 {
		shown["subcommands"] = args.Subcommands
	} else if t.Given("subcommands") {
		delete(shown, "subcommands")
	}
	return shown
}

func (args *alternativesArgs) priorityAfter(known *alternative) int {
	switch {
	case args.Priority != nil:
		return *args.Priority
	case known != nil:
		return known.priority
	}
	return 50
}

// installStep returns the arguments that register the alternative, or nil if it is registered as asked.
func (args *alternativesArgs) installStep(t *kit.Task, group alternativeGroup, path string) (kit.Argv, error) {
	known := group.choices[path]
	priority := args.priorityAfter(known)
	link := cmp.Or(t.Path(args.Link), group.link)
	step := kit.Argv{"--install", link, args.Name, path, strconv.Itoa(priority)}.Option("--family", args.Family)
	differs := known == nil || known.priority != priority || t.Given("subcommands") && len(args.Subcommands) != len(known.followers)
	for _, item := range args.Subcommands {
		follower, _ := item.(*value.Dict)
		name, link, path := follower.Text("name"), follower.Text("link"), follower.Text("path")
		if name == "" || link == "" || path == "" {
			return nil, kit.Failf("each item of subcommands needs name, link and path")
		}
		step = step.With("--slave", link, name, path)
		differs = differs || known.followers[name] != path || cmp.Or(group.followerLinks[name], link) != link
	}
	switch {
	case !differs:
		return nil, nil
	case !sys.Exists(path):
		return nil, kit.Failf("Specified path %s does not exist", path)
	case link == "":
		return nil, kit.Failf("Needed to install the alternative, but unable to do so as we are missing the link")
	}
	return step, nil
}
