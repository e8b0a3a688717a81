package files

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type aclArgs struct {
	Path            string `arg:"path,required,aliases=name" doc:"The file or directory."`
	State           string `arg:"state,choices=absent|present|query,default=query" doc:"Whether the entry must be there. query only returns the list."`
	Etype           string `arg:"etype,choices=group|mask|other|user" doc:"The kind of entry."`
	Entity          string `arg:"entity" doc:"The user or group that the entry is for."`
	Permissions     string `arg:"permissions" doc:"What the entry allows, such as rx."`
	Entry           string `arg:"entry" doc:"etype, entity and permissions in one, with colons between."`
	Default         bool   `arg:"default" doc:"The entry is one that a directory's new files inherit."`
	Follow          bool   `arg:"follow,default=true" doc:"Follow links."`
	Recursive       bool   `arg:"recursive,aliases=recurse" doc:"Also work on everything in the directory."`
	RecalculateMask string `arg:"recalculate_mask,choices=default|mask|no_mask,default=default" doc:"Whether the mask is worked out anew."`
	UseNFSv4        bool   `arg:"use_nfsv4_acls" doc:"NFSv4 lists, which gplay refuses."`
}

func aclModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.posix.acl",
		Summary: "Sets, removes or lists the entries of a file's access control list, with setfacl and getfacl.",
		Returns: []string{"acl"},
	}, runACL)
}

func runACL(ctx context.Context, t *kit.Task, args *aclArgs) (kit.Result, error) {
	path := kit.Operand(t.Path(args.Path))
	if !sys.Exists(path) {
		return nil, kit.Failf("Path not found or not accessible.")
	}
	entry, err := args.entry()
	if err != nil {
		return nil, err
	}
	result := kit.Result{"msg": "current acl"}
	if args.State != "query" {
		change := []string{"-m", entry, path}
		if args.State == "absent" {
			change[0] = "-x"
		}
		if args.RecalculateMask != "default" {
			change = slices.Insert(change, 0, "--"+strings.ReplaceAll(args.RecalculateMask, "_", "-"))
		}
		// A dry run prints "*,*" for a file that it would leave alone.
		trial, err := args.run(ctx, t, "setfacl", append([]string{"--test"}, change...)...)
		changed := slices.ContainsFunc(trial, func(line string) bool { return !strings.HasSuffix(line, "*,*") })
		if err == nil && changed && !t.Check {
			_, err = args.run(ctx, t, "setfacl", change...)
		}
		if err != nil {
			return nil, err
		}
		result["changed"], result["msg"] = changed, entry+" is "+args.State
	}
	result["acl"], err = args.run(ctx, t, "getfacl", "--absolute-names", "--omit-header", path)
	return result, err
}

// entry checks the options and returns the entry as setfacl takes it.
func (args *aclArgs) entry() (string, error) {
	if args.Entry != "" {
		if args.Etype+args.Entity+args.Permissions != "" || args.State == "query" {
			return "", kit.Failf("'entry' MUST NOT be set when 'entity', 'etype' or 'permissions' are set, or 'state=query'.")
		}
		parts := strings.Split(args.Entry, ":")
		if args.State == "absent" && len(parts) > 3 {
			return "", kit.Failf("'entry' MUST have 2 or 3 sections divided by ':' when 'state=absent'.")
		}
		if strings.HasPrefix(strings.ToLower(parts[0]), "d") {
			args.Default, parts = true, parts[1:]
		}
		if len(parts) < 2 || len(parts) > 3 {
			return "", kit.Failf("'entry' MUST have 2 or 3 sections divided by ':', after an optional 'default'.")
		}
		kinds := map[string]string{"u": "user", "g": "group", "m": "mask", "o": "other"}
		args.Etype, args.Entity = kinds[strings.ToLower(parts[0][:min(1, len(parts[0]))])], parts[1]
		if args.State == "present" { // the entry that added it also removes it
			args.Permissions = strings.Join(parts[2:], "")
		}
	}
	switch {
	case args.UseNFSv4:
		return "", kit.Unimplementedf("gplay does not support use_nfsv4_acls")
	case args.State == "query" && (args.Recursive || args.RecalculateMask != "default"):
		return "", kit.Failf("'recursive' and 'recalculate_mask' MUST NOT be set when 'state=query'.")
	case args.State == "query":
		return "", nil
	case args.Etype == "":
		return "", kit.Failf("'etype' MUST be set when 'state=%s'.", args.State)
	case args.State == "absent" && args.Permissions != "":
		return "", kit.Failf("'permissions' MUST NOT be set when 'state=absent'.")
	case args.State == "absent" && args.Entity == "" && args.Entry == "":
		return "", kit.Failf("'entity' MUST be set when 'state=absent'.")
	}
	return strings.TrimSuffix(args.Etype+":"+args.Entity+":"+args.Permissions, ":"), nil
}

// run returns the lines that setfacl or getfacl prints, given the options that the two share.
func (args *aclArgs) run(ctx context.Context, t *kit.Task, program string, more ...string) ([]string, error) {
	path, err := t.Require(program)
	if err != nil {
		return nil, err
	}
	argv := []string{path}
	if args.Default {
		argv = append(argv, "-d")
	}
	if args.Recursive {
		argv = append(argv, "--recursive")
	}
	if !args.Follow {
		argv = append(argv, "--physical")
	}
	outcome, err := t.Exec(ctx, append(argv, more...)...)
	if err == nil && outcome.Status != 0 {
		err = kit.Failf("%s", strings.TrimSpace(outcome.Stderr))
	}
	// A blank line parts one file's entries from the next one's.
	return kit.Lines(strings.TrimSuffix(outcome.Stdout, "\n\n")), err
}
