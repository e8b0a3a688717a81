package services

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// initScript is a service that a script in /etc/init.d controls.
type initScript struct {
	*kit.Task
	name, arguments, pattern string
}

func scriptPath(name string) string { return "/etc/init.d/" + name }

// startsAtBoot reports whether a script has a start link in a run level; "?" stands for any.
func startsAtBoot(name, runlevel string) bool {
	return slices.ContainsFunc([]string{"/etc", "/etc/init.d"}, func(folder string) bool {
		links, _ := filepath.Glob(folder + "/rc" + runlevel + ".d/S??" + name)
		return len(links) > 0
	})
}

func (s initScript) run(ctx context.Context, verb string) (sys.Outcome, error) {
	arguments, err := shlex.Split(s.arguments)
	if err != nil {
		return sys.Outcome{}, kit.Failf("cannot split arguments: %v", err)
	}
	return s.Tool(ctx, append([]string{scriptPath(s.name), verb}, arguments...)...)
}

func (s initScript) running(ctx context.Context) (bool, error) {
	if s.Over.IsBare() || s.Over != nil && !sys.Exists(scriptPath(s.name)) {
		return false, nil
	} else if s.pattern != "" {
		return anyProcessHas(s.pattern), nil
	}
	outcome, err := s.run(ctx, "status")
	return readsAsRunning(outcome, s.name), err
}

// readsAsRunning judges a status report, since not every script sets its exit status as LSB asks.
func readsAsRunning(status sys.Outcome, name string) bool {
	report := strings.ReplaceAll(strings.ToLower(status.Stdout), strings.ToLower(name), "")
	if strings.Count(report, "\n") <= 1 {
		for _, sign := range []string{"stop", "dead", "not running", "could not access pid file", "inactive"} {
			if strings.Contains(report, sign) {
				return false
			}
		}
	}
	return status.Status == 0
}

func anyProcessHas(pattern string) bool {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(commands, func(path string) bool {
		command, _ := os.ReadFile(path)
		return strings.Contains(strings.ReplaceAll(string(command), "\x00", " "), pattern)
	})
}

// act runs a verb that must succeed. A restart is a stop and a start, which every script knows.
func (s initScript) act(ctx context.Context, verb string, pause time.Duration, result kit.Result) (sys.Outcome, error) {
	if verb == "restart" {
		if outcome, err := s.act(ctx, "stop", 0, result); err != nil {
			return outcome, err
		}
		if err := sys.Sleep(ctx, pause); err != nil {
			return sys.Outcome{}, err
		}
		verb = "start"
	}
	start := watchStart(s.Task, verb)
	outcome, err := s.run(ctx, verb)
	if err == nil && outcome.Status != 0 {
		err = kit.ToolFailf(outcome, "Failed to %s service: %s", verb, s.name)
	}
	if err == nil {
		start.noteRest(ctx, result)
	}
	return outcome, err
}

// setAtBoot turns the script on or off in the given run levels, or in its usual ones.
func (s initScript) setAtBoot(ctx context.Context, wanted bool, runlevels []string) (sys.Outcome, error) {
	var argv kit.Argv
	switch {
	case s.Which("update-rc.d") != "":
		// A script with no links yet cannot be enabled.
		if links, _ := filepath.Glob("/etc/rc?.d/[SK]??" + s.name); len(links) == 0 {
			if _, err := s.MustTool(ctx, "update-rc.d", s.name, "defaults"); err != nil {
				return sys.Outcome{}, err
			}
		}
		argv = kit.Argv{"update-rc.d", s.name, kit.Pick(wanted, "enable", "disable")}.With(runlevels...)
	case s.Which("chkconfig") != "":
		argv = kit.Argv{"chkconfig"}.Option("--level", strings.Join(runlevels, "")).With(s.name, kit.Pick(wanted, "on", "off"))
	default:
		argv = kit.Argv{"insserv"}.If(!wanted, "-r").With(s.name)
	}
	outcome, err := s.Tool(ctx, argv...)
	if err == nil && outcome.Status != 0 {
		err = kit.ToolFailf(outcome, "Failed to %s service: %s", kit.Pick(wanted, "enable", "disable"), s.name)
	}
	return outcome, err
}
