package accounts

import (
	"context"
	"strconv"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type groupArgs struct {
	Name      string `arg:"name,required" doc:"The group."`
	State     string `arg:"state,choices=absent|present,default=present" doc:"Whether the group exists."`
	GID       *int   `arg:"gid" doc:"The group's number."`
	GIDMin    *int   `arg:"gid_min" doc:"The lowest number that a new group may get."`
	GIDMax    *int   `arg:"gid_max" doc:"The highest number that a new group may get."`
	System    bool   `arg:"system" doc:"Number a new group from the system range."`
	NonUnique bool   `arg:"non_unique" doc:"Allow a gid that another group has."`
	Force     bool   `arg:"force" doc:"Remove the group even if it is a user's primary one."`
	Local     bool   `arg:"local" doc:"Use libuser's tools. Not implemented: true is refused."`
}

func groupModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.group", Summary: "Adds, renumbers and removes a group.",
		Returns:    kit.WithToolKeys("name", "state", "gid", "system"),
		RequiredIf: []kit.RequiredIf{{Option: "non_unique", Is: true, Needs: []string{"gid"}}},
		Traits:     spec.SelfContained | spec.Overlaid,
	}, group)
}

func group(ctx context.Context, t *kit.Task, args *groupArgs) (kit.Result, error) {
	if args.Local {
		return nil, errLocal
	}
	current, exists := t.LookupGroup(ctx, args.Name)
	var argv kit.Argv
	switch {
	case args.State == "absent" && exists:
		argv = kit.Argv{"groupdel"}.If(args.Force, "-f")
	case args.State == "absent":
	case !exists:
		argv = kit.Argv{"groupadd"}.Option("-g", args.GID).If(args.NonUnique, "-o").If(args.System, "-r").
			With(loginDefault("GID_MIN", args.GIDMin)...).With(loginDefault("GID_MAX", args.GIDMax)...)
	case args.GID != nil && *args.GID != current.GID:
		argv = kit.Argv{"groupmod"}.Option("-g", args.GID).If(args.NonUnique, "-o")
	}
	if t.Check && argv != nil && argv[0] != "groupmod" {
		return kit.Result{"changed": true}, nil
	}
	result := kit.Result{"name": args.Name, "state": args.State}
	if argv != nil {
		if err := change(ctx, t, result, argv.With("--", args.Name)); err != nil {
			return kit.Result{"name": args.Name}, err
		}
		if exists = args.State == "present"; exists {
			current, exists = t.LookupGroup(ctx, args.Name)
		}
	}
	if exists {
		result["system"], result["gid"] = args.System, shownNumber(t, "GID", current.GID)
	}
	return result, nil
}

// findGroup finds a group by name or number.
func findGroup(ctx context.Context, t *kit.Task, key string) (sys.Group, error) {
	if gid, err := strconv.Atoi(key); err == nil {
		if found, exists := t.Over.Accounts().LookupGID(ctx, gid); exists {
			return found, nil
		}
	}
	if found, exists := t.LookupGroup(ctx, key); exists {
		return found, nil
	}
	return sys.Group{}, kit.Failf("Group %s does not exist", key)
}
