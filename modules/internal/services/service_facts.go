package services

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// listing maps a service's name to its name, state, status and source.
type listing map[string]map[string]string

func serviceFactsModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.service_facts", Summary: "Lists the host's services in the fact services.",
		Returns: kit.WithToolKeys("ansible_facts"),
		Traits:  spec.ReadOnly | spec.SelfContained | spec.Remembers,
		Facts:   []string{"services"},
	}, serviceFacts)
}

func serviceFacts(ctx context.Context, t *kit.Task, _ *struct{}) (kit.Result, error) {
	// The three listings are independent, and each takes a while.
	var scripts listing
	var units, files string
	var unitsErr, filesErr error
	var scripting, group sync.WaitGroup
	scripting.Go(func() { scripts = listScripts(ctx, t) })
	if !t.Over.IsBare() && sys.Exists("/run/systemd/system") {
		list := kit.Argv{"systemctl", "--no-pager", "--no-legend", "--plain", "--type=service", "--all"}
		group.Go(func() { units, unitsErr = t.MustTool(ctx, list.With("list-units")...) })
		files, filesErr = listUnitFiles(ctx, t, list.With("list-unit-files"))
	}
	group.Wait()
	for _, err := range []error{unitsErr, filesErr} {
		if err != nil {
			t.Warnf("Could not list units from systemd: %v", err)
		}
	}
	services, unloaded := parseUnits(units, files)
	if states := activeStates(ctx, t, unloaded); len(states) == len(unloaded) {
		for i, name := range unloaded {
			services[name]["state"] = states[i]
		}
	}
	scripting.Wait()
	maps.Copy(services, scripts)
	if recallServices(t, services); len(services) == 0 && !t.Over.IsBare() {
		return kit.Result{"skipped": true, "msg": "Failed to find any services. This can be due to privileges or some other configuration issue."}, nil
	}
	return kit.Result{"ansible_facts": map[string]any{"services": services}}, nil
}

// activeStates asks first with is-active, which costs systemd a seventh of what show does: that fetches every property
// of a unit, whichever it prints. But an old is-active does not load a unit, and then says "unknown".
func activeStates(ctx context.Context, t *kit.Task, units []string) []string {
	if len(units) == 0 {
		return nil
	}
	outcome, _ := t.Tool(ctx, kit.Argv{"systemctl", "is-active", "--"}.With(units...)...)
	if states := strings.Fields(outcome.Stdout); len(states) == len(units) && !slices.Contains(states, "unknown") {
		return states
	}
	shown, _ := t.MustTool(ctx, kit.Argv{"systemctl", "show", "--property=ActiveState", "--"}.With(units...)...)
	return strings.Fields(strings.ReplaceAll(shown, "ActiveState=", ""))
}

// parseUnits joins systemd's two listings. It also names the units that only the second has,
// whose state is yet to be asked for.
func parseUnits(units, files string) (services listing, unloaded []string) {
	services = listing{}
	badStates := []string{"failed", "masked", "not-found"} // these say more than whether a unit is enabled
	for line := range strings.Lines(units) {
		fields := strings.Fields(strings.TrimLeft(line, "●* "))
		if len(fields) < 4 {
			continue
		}
		status := fields[2]
		for _, bad := range badStates {
			if slices.Contains(fields[1:4], bad) {
				status = bad
			}
		}
		services[fields[0]] = map[string]string{
			"name": fields[0], "state": kit.Pick(fields[3] == "running", "running", "stopped"), "status": status, "source": "systemd",
		}
	}
	for line := range strings.Lines(files) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		name := fields[0]
		if services[name] == nil {
			services[name] = map[string]string{"name": name, "state": "unknown", "status": "unknown", "source": "systemd"}
			if !strings.HasSuffix(name, "@.service") {
				unloaded = append(unloaded, name)
			}
		}
		if !slices.Contains(badStates, services[name]["status"]) {
			services[name]["status"] = fields[1]
		}
	}
	return services, unloaded
}

// listScripts lists the services of OpenRC or SysV init. Failing scripts are no reason to fail the task.
func listScripts(ctx context.Context, t *kit.Task) listing {
	services := listing{}
	rows := func(argv ...string) (rows [][]string) {
		outcome, _ := t.Tool(ctx, argv...)
		for line := range strings.Lines(outcome.Stdout) {
			rows = append(rows, strings.Fields(strings.NewReplacer("[", " ", "]", " ", "|", " ").Replace(line)))
		}
		return slices.DeleteFunc(rows, func(row []string) bool { return len(row) < 2 })
	}
	switch {
	case t.Which("rc-status") != "":
		for _, row := range rows("rc-status", "--servicelist", "--nocolor") {
			services[row[0]] = map[string]string{"name": row[0], "state": row[1], "status": "", "source": "openrc"}
		}
		for _, row := range rows("rc-update", "show") {
			if services[row[0]] != nil {
				services[row[0]]["status"] = strings.Join(row[1:], " ")
			}
		}
	case t.Which("chkconfig") != "":
		for _, row := range rows("chkconfig", "--list") {
			if strings.HasPrefix(row[1], "0:") {
				running, _ := initScript{Task: t, name: row[0]}.running(ctx)
				services[row[0]] = map[string]string{
					"name": row[0], "state": kit.Pick(running, "running", "stopped"),
					"status": kit.Pick(slices.Contains(row, "3:on"), "enabled", "disabled"), "source": "sysv",
				}
			}
		}
	case t.Which("service") != "":
		for _, row := range rows("service", "--status-all") {
			if row[0] == "+" || row[0] == "-" {
				services[row[1]] = map[string]string{"name": row[1], "state": kit.Pick(row[0] == "+", "running", "stopped"), "source": "sysv"}
			}
		}
	}
	return services
}
