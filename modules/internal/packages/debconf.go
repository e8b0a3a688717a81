package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type debconfArgs struct {
	Name     string `arg:"name,required,aliases=pkg" doc:"The package."`
	Question string `arg:"question,aliases=selection|setting" doc:"The question to answer. Without one, the current answers are returned."`
	Type     string `arg:"vtype,choices=boolean|error|multiselect|note|password|seen|select|string|text|title" doc:"The kind of answer."`
	Value    any    `arg:"value,aliases=answer" doc:"The answer; a list for multiselect."`
	Unseen   bool   `arg:"unseen" doc:"Leave the question marked as not yet asked."`
}

func debconfModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.debconf", Summary: "Answers a Debian package's configuration question in advance.",
		Returns: kit.WithToolKeys("current", "previous"), RequiredTogether: [][]string{{"question", "vtype", "value"}},
		Secret: spec.SecretIf("value", "vtype", "password"),
	}, debconf)
}

func debconf(ctx context.Context, t *kit.Task, args *debconfArgs) (kit.Result, error) {
	shown, err := t.MustTool(ctx, "debconf-show", args.Name)
	if err != nil {
		return nil, err
	}
	answers := value.NewDict(0)
	for _, line := range kit.Lines(shown) {
		question, answer, _ := strings.Cut(line, ":")
		answers.Set(strings.Trim(question, "* "), strings.TrimSpace(answer))
	}
	unchanged := kit.Result{"msg": "", "current": answers}
	if args.Question == "" {
		return unchanged, nil
	}
	current, wanted := answers.Text(args.Question), value.Str(args.Value)
	switch args.Type {
	case "boolean":
		current, wanted = strings.ToLower(current), strings.ToLower(wanted)
	case "multiselect":
		if choices, isList := value.Items(args.Value); isList {
			if current, wanted, err = compareChoices(current, choices); err != nil {
				return nil, err
			}
		}
	case "password": // debconf-show leaves these out
		t.Hide(wanted)
		reply, err := t.FeedTool(ctx, "GET "+args.Question+"\n", "debconf-communicate", args.Name)
		if err != nil {
			return nil, err
		}
		current = strings.TrimPrefix(strings.TrimSuffix(reply.Stdout, "\n"), "0 ")
	}
	if answers.Has(args.Question) && current == wanted {
		return unchanged, nil
	}
	var shownValue any = wanted
	if t.Check && args.Type == "multiselect" {
		shownValue = args.Value
	} else if !t.Check {
		line := strings.Join([]string{args.Name, args.Question, args.Type, wanted}, " ") + "\n"
		if _, err := t.MustFeedTool(ctx, line, kit.Argv{"debconf-set-selections"}.If(args.Unseen, "-u")...); err != nil {
			return nil, err
		}
	}
	after := answers.Clone()
	after.Set(args.Question, wanted)
	previous := value.DictOf(args.Question, answers.Text(args.Question))
	if !answers.Has(args.Question) {
		previous.Update(answers)
	}
	return kit.Result{
		"changed": true, "msg": "", "diff": map[string]any{"before": answers, "after": after},
		"current": value.DictOf(args.Question, shownValue), "previous": previous,
	}, nil
}

// compareChoices words a multiselect's stored and wanted answers, alike if only their order differs.
func compareChoices(stored string, choices []any) (current, wanted string, err error) {
	var names []string
	for _, choice := range choices {
		name, isText := choice.(string)
		if !isText {
			return "", "", kit.Failf("Invalid value provided for 'multiselect': %s is not text", value.Repr(choice))
		}
		names = append(names, name)
	}
	wanted = strings.Join(names, ", ")
	if slices.Equal(slices.Sorted(strings.SplitSeq(stored, ", ")), slices.Sorted(slices.Values(names))) {
		return wanted, wanted, nil
	}
	return stored, wanted, nil
}
