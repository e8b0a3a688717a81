package system

import (
	"context"
	"os"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type sebooleanArgs struct {
	Name        string `arg:"name,required" doc:"The boolean."`
	State       bool   `arg:"state,required" doc:"Its value."`
	Persistent  bool   `arg:"persistent" doc:"Keep the value across reboots."`
	IgnoreState bool   `arg:"ignore_selinux_state" doc:"Go on if SELinux is not running, as in a chroot."`
}

func sebooleanModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.posix.seboolean", Summary: "Sets a boolean of the SELinux policy.",
		Returns: kit.WithToolKeys("name", "state", "persistent"),
	}, func(ctx context.Context, t *kit.Task, args *sebooleanArgs) (kit.Result, error) {
		return seboolean(ctx, t, args, "")
	})
}

func seboolean(ctx context.Context, t *kit.Task, args *sebooleanArgs, root string) (kit.Result, error) {
	running, wanted := sys.Exists(root+selinuxFS+"/enforce"), kit.Pick(args.State, "1", "0")
	if !running && !args.IgnoreState {
		return nil, kit.Failf("SELinux is disabled on this host.")
	}
	name := currentBooleanName(root, args.Name)
	live, err := os.ReadFile(root + selinuxFS + "/booleans/" + name)
	if running && err != nil {
		return nil, kit.Failf("Failed to determine current state for boolean %s: it does not exist", name)
	}
	changed := running && !strings.HasPrefix(string(live), wanted)
	if args.Persistent && !changed {
		changed = storedBoolean(ctx, t, root, name) != wanted
	}
	if changed && !t.Check {
		if _, err := t.MustTool(ctx, kit.Argv{"setsebool"}.If(args.Persistent, "-P").If(!running, "-N").With(name, wanted)...); err != nil {
			return nil, err
		}
	}
	return kit.Result{"changed": changed, "name": args.Name, "state": args.State, "persistent": args.Persistent}, nil
}

// currentBooleanName follows the policy's list of booleans that were renamed, such as allow_ypbind to nis_enabled.
func currentBooleanName(root, name string) string {
	renamed, _ := kit.ReadConfig(root + "/etc/selinux/" + loadedPolicy(root) + "/booleans.subs_dist")
	for line := range strings.Lines(renamed) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == name {
			return words[1]
		}
	}
	return name
}

// storedBoolean returns a boolean's value after the next boot: 1, 0, or "" if that cannot be told.
func storedBoolean(ctx context.Context, t *kit.Task, root, name string) string {
	for _, store := range []string{"/var/lib/selinux/", "/etc/selinux/"} {
		local, _ := kit.ReadConfig(root + store + loadedPolicy(root) + "/active/booleans.local")
		if stored := setting(local, name); stored != "" {
			return stored
		}
	}
	listing, _ := t.MustTool(ctx, "semanage", "boolean", "--list", "--noheading")
	for line := range strings.Lines(listing) {
		// A line reads: name (current , default) description.
		if words := strings.Fields(strings.NewReplacer("(", " ", ",", " ", ")", " ").Replace(line)); len(words) > 2 && words[0] == name {
			return kit.Pick(words[2] == "on", "1", "0")
		}
	}
	return ""
}
