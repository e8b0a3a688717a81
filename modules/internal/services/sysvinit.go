package services

import (
	"context"
	"slices"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type sysvinitArgs struct {
	Name      string   `arg:"name,required,aliases=service" doc:"The script's name in /etc/init.d."`
	State     string   `arg:"state,choices=started|stopped|restarted|reloaded" doc:"started and stopped act only if needed; restarted and reloaded always do."`
	Enabled   *bool    `arg:"enabled" doc:"Whether the service starts at boot."`
	Sleep     int      `arg:"sleep,default=1" doc:"Seconds between the stop and the start of a restart."`
	Pattern   string   `arg:"pattern" doc:"Text in a process's command line that shows the service to be running, for a script with no status command."`
	Runlevels []string `arg:"runlevels" doc:"The run levels that enabled applies to, in place of the script's own."`
	Arguments string   `arg:"arguments,aliases=args" doc:"More arguments for the script."`
	Daemonize bool     `arg:"daemonize" doc:"Run the script in a session of its own, as gplay always does."`
}

func sysvinitModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.sysvinit", Summary: "Starts, stops and enables services that have an init script.",
		Returns: kit.WithToolKeys("name", "status"), RequiredOneOf: [][]string{{"state", "enabled"}},
		Traits:    spec.ManagesService | spec.SelfContained | spec.Remembers,
		Imitation: spec.AsService,
	}, sysvinit)
}

func sysvinit(ctx context.Context, t *kit.Task, args *sysvinitArgs) (kit.Result, error) {
	if !scriptExists(t, args.Name) {
		return nil, kit.Failf("Could not find the requested service %s: ", args.Name)
	}
	script := initScript{t, args.Name, args.Arguments, args.Pattern}
	status := map[string]any{}
	result := kit.Result{"name": args.Name, "status": status}
	step := func(key string, needed bool, do func() (sys.Outcome, error)) (err error) {
		report := map[string]any{"changed": needed, "rc": nil, "stdout": nil, "stderr": nil}
		if status[key] = report; needed {
			result["changed"] = true
		}
		if needed && !t.Check {
			var outcome sys.Outcome
			outcome, err = do()
			report["rc"], report["stdout"], report["stderr"] = outcome.Status, outcome.Stdout, outcome.Stderr
		}
		return err
	}
	levels := kit.Argv(args.Runlevels).If(len(args.Runlevels) == 0, "?")
	differs := args.Enabled != nil && slices.ContainsFunc(levels, func(level string) bool { return startsAtBoot(args.Name, level) != *args.Enabled })
	differs = args.Enabled != nil && script.bootDiffers(*args.Enabled, differs)
	err := step("enabled", differs, func() (sys.Outcome, error) { return script.setAtBoot(ctx, *args.Enabled, args.Runlevels) })
	if len(args.Runlevels) > 0 {
		status["enabled"].(map[string]any)["runlevels"] = args.Runlevels
	}
	if err != nil {
		return result, err
	} else if args.State == "" {
		return result, step("null", false, nil) // Ansible reports on the state even if there is none
	}
	running, err := script.running(ctx)
	if err != nil {
		return nil, err
	}
	// Unlike service, this module restarts and reloads what is not running.
	verb := verbFor(args.State, script.memory().runs(args.State, running) || args.State == "restarted" || args.State == "reloaded")
	if verb != "" {
		script.memory().did(verb)
	}
	return result, step(args.State, verb != "", func() (sys.Outcome, error) {
		return script.act(ctx, verb, time.Duration(args.Sleep)*time.Second, result)
	})
}
