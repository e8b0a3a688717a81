package services

import (
	"context"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/facts"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type serviceArgs struct {
	Name      string `arg:"name" doc:"The service. Only systemd's daemon_reload and daemon_reexec do without one."`
	State     string `arg:"state,choices=reloaded|restarted|started|stopped" doc:"started and stopped act only if needed; restarted and reloaded always do."`
	Enabled   *bool  `arg:"enabled" doc:"Whether the service starts at boot."`
	Sleep     int    `arg:"sleep" doc:"Seconds between the stop and the start of a restart. Not for systemd."`
	Pattern   string `arg:"pattern" doc:"Text in a process's command line that shows the service to be running. Not for systemd."`
	Runlevel  string `arg:"runlevel,default=default" doc:"The OpenRC run level that enabled applies to."`
	Arguments string `arg:"arguments,aliases=args" doc:"More arguments for the init script. Not for systemd."`
	Use       string `arg:"use,default=auto" doc:"The module that does the work, which also gets any option not listed here. By default the service_mgr fact decides."`
}

func serviceModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.service", Summary: "Starts, stops and enables a service with the host's own service manager.",
		Returns: kit.WithToolKeys("name", "status", "enabled", "state"),
		Traits:  spec.Forwards | spec.ManagesService | spec.SelfContained | spec.Remembers,
	}, service)
}

func service(ctx context.Context, t *kit.Task, args *serviceArgs) (kit.Result, error) {
	manager, rest := args.Use, t.Args.Clone().Drop("use")
	if t.Over.IsBare() {
		manager = "systemd"
	} else if manager != "systemd" && manager != "sysvinit" {
		manager = facts.ServiceManager(t)
	}
	switch {
	case manager == "sysvinit":
		return t.Forward(ctx, sysvinitModule(), rest), nil
	case manager == "systemd" || sys.Exists("/run/systemd/system"):
		for _, option := range []string{"pattern", "runlevel", "sleep", "arguments", "args"} {
			if rest.Delete(option) {
				t.Warnf("Ignoring %q as it is not used in \"systemd\"", option)
			}
		}
		return t.Forward(ctx, systemdModule(), rest), nil
	}
	return t.Forward(ctx, kit.Define(kit.Info{Name: "ansible.builtin.service", RequiredOneOf: [][]string{{"name"}, {"state", "enabled"}}}, scriptService), rest), nil
}

// scriptService serves OpenRC, and hosts such as containers that have scripts but no manager.
func scriptService(ctx context.Context, t *kit.Task, args *serviceArgs) (kit.Result, error) {
	if !scriptExists(t, args.Name) {
		return nil, missingService(args.Name)
	}
	script, result := initScript{t, args.Name, args.Arguments, args.Pattern}, kit.Result{"name": args.Name}
	if args.Enabled != nil {
		changed, err := enableScript(ctx, script, *args.Enabled, args.Runlevel)
		if err != nil {
			return nil, err
		}
		result["enabled"], result["changed"] = *args.Enabled, changed
	}
	if args.State == "" {
		return result, nil
	}
	running, err := script.running(ctx)
	result["state"] = stateAfter(args.State)
	if verb := verbFor(args.State, script.memory().runs(args.State, running)); err == nil && verb != "" {
		script.memory().did(verb)
		if result["changed"] = true; !t.Check {
			_, err = script.act(ctx, verb, time.Duration(args.Sleep)*time.Second, result)
		}
	}
	return result, err
}

func enableScript(ctx context.Context, script initScript, wanted bool, runlevel string) (changed bool, err error) {
	if script.Which("rc-update") != "" {
		if changed = script.bootDiffers(wanted, sys.IsLink("/etc/runlevels/"+runlevel+"/"+script.name) != wanted); changed && !script.Check {
			_, err = script.MustTool(ctx, "rc-update", kit.Pick(wanted, "add", "delete"), script.name, runlevel)
		}
	} else if changed = script.bootDiffers(wanted, startsAtBoot(script.name, "?") != wanted); changed && !script.Check {
		_, err = script.setAtBoot(ctx, wanted, nil)
	}
	return changed, err
}
