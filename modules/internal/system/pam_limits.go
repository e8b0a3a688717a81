package system

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type pamLimitsArgs struct {
	Domain  string `arg:"domain,required" doc:"Whom the limit binds: a user, @group, * or a range of IDs."`
	Type    string `arg:"limit_type,required,choices=hard|soft|-" doc:"Which limit; - is both."`
	Item    string `arg:"limit_item,required,choices=core|data|fsize|memlock|nofile|rss|stack|cpu|nproc|as|maxlogins|maxsyslogins|priority|locks|sigpending|msgqueue|nice|rtprio|chroot" doc:"What is limited."`
	Value   string `arg:"value,required" doc:"A number, or unlimited, infinity or -1."`
	UseMax  bool   `arg:"use_max" doc:"Keep the file's value if it is higher."`
	UseMin  bool   `arg:"use_min" doc:"Keep the file's value if it is lower."`
	Comment string `arg:"comment" doc:"A comment for the line."`
	Dest    string `arg:"dest,default=/etc/security/limits.conf" doc:"The file, which is created if its folder exists."`
	Backup  bool   `arg:"backup" doc:"Keep a dated copy of the file before changing it."`
}

func pamLimitsModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "community.general.pam_limits", Summary: "Sets a resource limit for logins.", Returns: []string{"backup_file"},
		Traits: spec.Overlaid,
	}, pamLimits)
}

// magnitude orders a limit's values.
func (args *pamLimitsArgs) magnitude(text string) (int, error) {
	n, err := strconv.Atoi(text)
	switch {
	case args.Item == "nice" || args.Item == "priority":
		if err != nil || n < -20 || n > 19 {
			return 0, kit.Failf("Value of %q for item %q is invalid. Value must be a number in the range -20 to 19 inclusive.", text, args.Item)
		}
	case text == "unlimited" || text == "infinity" || text == "-1":
		return math.MaxInt, nil
	case err != nil || n < 0:
		return 0, kit.Failf("Value of %q for item %q is invalid. Value must either be 'unlimited', 'infinity' or -1, "+
			"all of which indicate no limit, or a limit of 0 or larger.", text, args.Item)
	}
	return n, nil
}

func pamLimits(ctx context.Context, t *kit.Task, args *pamLimitsArgs) (kit.Result, error) {
	if args.UseMax && args.UseMin {
		return nil, kit.Failf("Cannot use use_min and use_max at the same time.")
	}
	wanted, err := args.magnitude(args.Value)
	if err != nil {
		return nil, err
	}
	path := t.Path(args.Dest)
	if !t.Disk.IsDir(filepath.Dir(path)) {
		return nil, kit.Failf("directory %s is not writable (check presence, access rights, use sudo)", filepath.Dir(path))
	}
	before, err := t.ReadUnlessFolder(ctx, path)
	if err != nil {
		return nil, err
	}
	entry := func(oldComment string) string {
		comment := cmp.Or(args.Comment, oldComment)
		return strings.Join(kit.Argv{args.Domain, args.Type, args.Item, args.Value}.If(comment != "", "#"+comment), "\t")
	}
	lines, settled := kit.Lines(before), ""
	for i, line := range lines {
		limit, comment, _ := strings.Cut(line, "#")
		fields := strings.Fields(limit)
		if len(fields) != 4 || fields[0] != args.Domain || fields[1] != args.Type || fields[2] != args.Item {
			continue
		}
		current, err := args.magnitude(fields[3])
		if fields[3] != args.Value && !(err == nil && (args.UseMax && current >= wanted || args.UseMin && current <= wanted)) {
			lines[i] = entry(comment)
		}
		settled = lines[i]
	}
	if settled == "" {
		settled = entry("")
		lines = append(lines, settled)
	}
	changed := !slices.Equal(lines, kit.Lines(before))
	result := kit.Result{"changed": changed, "msg": settled + "\n", "diff": map[string]any{"before": before, "after": kit.JoinLines(lines)}}
	if args.Backup && !t.Disk.Exists(path) {
		result["backup_file"] = ""
	}
	if !changed || t.Check {
		return result, nil
	}
	if args.Backup {
		if result["backup_file"], err = t.Backup(path); err != nil {
			return nil, kit.OSError(err)
		}
	}
	return result, t.ReplaceConfig(ctx, path, kit.JoinLines(lines))
}
