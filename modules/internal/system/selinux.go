package system

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type selinuxArgs struct {
	State             string `arg:"state,required,choices=disabled|enforcing|permissive" doc:"The mode. Turning SELinux on or off takes a reboot."`
	Policy            string `arg:"policy" doc:"The policy, such as targeted. Required unless state is disabled."`
	ConfigFile        string `arg:"configfile,aliases=conf|file,default=/etc/selinux/config" doc:"The configuration file."`
	UpdateKernelParam bool   `arg:"update_kernel_param" doc:"Also add or remove selinux=0 on the kernel's command line, with grubby."`
}

const selinuxFS = "/sys/fs/selinux"

func selinuxModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.posix.selinux", Summary: "Sets SELinux's mode and policy.",
		Returns: kit.WithToolKeys("configfile", "policy", "state", "reboot_required"),
	}, func(ctx context.Context, t *kit.Task, args *selinuxArgs) (kit.Result, error) {
		return selinux(ctx, t, args, "")
	})
}

// selinux finds the kernel's files and the policies under root, which is empty outside tests.
func selinux(ctx context.Context, t *kit.Task, args *selinuxArgs, root string) (kit.Result, error) {
	path, disabling := t.Path(args.ConfigFile), args.State == "disabled"
	before, err := t.ReadToEdit(ctx, path)
	if err != nil || !sys.Exists(path) {
		return nil, kit.Failf("Unable to find file %s", path)
	}
	if args.Policy == "" && !disabling {
		return nil, kit.Failf("Policy is required if state is not 'disabled'")
	}
	before = unixText(before)
	config, rebootRequired := before, false
	configured := setting(config, "SELINUXTYPE")
	policy, loaded := cmp.Or(args.Policy, configured), loadedPolicy(root)
	if t.Check && (policy != loaded || policy != configured) {
		return kit.Result{"changed": true}, nil
	}
	var changes []string
	if policy != loaded {
		changes = append(changes, fmt.Sprintf("Running SELinux policy changed from '%s' to '%s'", loaded, cmp.Or(policy, "None")))
	}
	if policy != configured {
		if !sys.Exists(root + "/etc/selinux/" + policy + "/policy") {
			return nil, kit.Failf("Policy %s does not exist in /etc/selinux/", policy)
		}
		config = withSetting(config, "SELINUXTYPE", policy)
		changes = append(changes, fmt.Sprintf("SELinux policy configuration in '%s' changed from '%s' to '%s'", path, cmp.Or(configured, "None"), policy))
	}
	enforce, _ := os.ReadFile(root + selinuxFS + "/enforce")
	running := cmp.Or(map[string]string{"0": "permissive", "1": "enforcing"}[string(enforce)], "disabled")
	if running != args.State && (running == "disabled" || disabling) {
		rebootRequired = true
		t.Warnf("Reboot is required to set SELinux state to '%s'", args.State)
	}
	// Until that reboot, the nearest to disabled is permissive.
	next := kit.Pick(disabling, "permissive", args.State)
	switching := running != "disabled" && running != next
	if switching {
		changes = kit.Argv(changes).If(!disabling, fmt.Sprintf("SELinux state changed from '%s' to '%s'", running, next))
		if !t.Check {
			if err := os.WriteFile(root+selinuxFS+"/enforce", []byte(kit.Pick(next == "enforcing", "1", "0")), 0o644); err != nil {
				return nil, kit.OSError(err)
			}
		}
	}
	if old := setting(config, "SELINUX"); old != args.State {
		config = withSetting(config, "SELINUX", args.State)
		changes = append(changes, fmt.Sprintf("Config SELinux state changed from '%s' to '%s'", cmp.Or(old, "None"), args.State))
	}
	if config != before && !t.Check {
		err = t.ReplaceConfig(ctx, path, config)
	}
	if err == nil && args.UpdateKernelParam && t.Which("grubby") != "" {
		var changed bool
		changed, err = setKernelSwitch(ctx, t, disabling)
		changes = kit.Argv(changes).If(changed, "Kernel SELinux state changed from "+kit.Pick(disabling, "'enabled' to 'disabled'", "'disabled' to 'enabled'"))
	}
	return kit.Result{
		"changed": switching || len(changes) > 0, "msg": strings.Join(changes, ", "), "configfile": path,
		"policy": value.OrNone(policy), "state": args.State, "reboot_required": rebootRequired,
	}, err
}

// loadedPolicy returns the name of the policy that the host boots with.
func loadedPolicy(root string) string {
	config, _ := kit.ReadConfig(root + "/etc/selinux/config")
	return cmp.Or(setting(unixText(config), "SELINUXTYPE"), "targeted")
}

func setKernelSwitch(ctx context.Context, t *kit.Task, disable bool) (changed bool, err error) {
	kernels, err := t.MustTool(ctx, "grubby", "--info=ALL")
	for _, line := range kit.Lines(kernels) {
		if words, found := strings.CutPrefix(line, "args="); found {
			changed = changed || slices.Contains(strings.Fields(strings.Trim(words, `"`)), "selinux=0") != disable
		}
	}
	if changed && err == nil && !t.Check {
		_, err = t.MustTool(ctx, "grubby", "--update-kernel=ALL", kit.Pick(disable, "--args", "--remove-args"), "selinux=0")
	}
	return changed, err
}
