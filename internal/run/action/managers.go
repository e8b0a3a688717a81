package action

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// takeUse removes the option use, and returns it unless it leaves the choice to gplay.
func takeUse(t *Task) string {
	use := t.Args.Text("use")
	if t.Args.Delete("use"); strings.EqualFold(use, "auto") {
		return ""
	}
	return use
}

func runPackage(ctx context.Context, t *Task) (*value.Dict, error) {
	manager := takeUse(t)
	if manager == "" {
		configured, _, err := t.Var("ansible_package_use")
		if err != nil {
			return nil, err
		}
		if manager, _ = configured.(string); manager == "" || manager == "auto" {
			manager, _ = t.Fact("pkg_mgr").(string)
		}
	}
	if manager == "" || manager == "unknown" {
		// The host finds its manager and, if gplay has that natively, goes on to run it.
		result, err := t.Send(ctx, t.NewCall("package", t.Args))
		if manager = result.Text(wire.UseKey); err != nil || manager == "" {
			return result, err
		}
	}
	return t.Dispatch(ctx, manager, t.Args)
}

func runService(ctx context.Context, t *Task) (*value.Dict, error) {
	use := strings.ToLower(takeUse(t))
	switch manager := strings.TrimPrefix(strings.TrimPrefix(use, "ansible.builtin."), "ansible.legacy."); manager {
	case "":
		if fact, known := t.Fact("service_mgr").(string); known {
			t.Args.Set("use", fact)
		}
	case "systemd", "systemd_service":
		t.Args.Set("use", "systemd")
	case "sysvinit", "service", "openrc", "upstart":
		t.Args.Set("use", manager)
	default:
		return t.Dispatch(ctx, use, t.Args)
	}
	for _, manager := range []string{"systemd", "sysvinit"} {
		if err := addManagerDefaults(ctx, t, manager); err != nil {
			return nil, err
		}
	}
	return t.Send(ctx, t.NewCall("service", t.Args))
}

// addManagerDefaults lays a manager's module_defaults under a service task's arguments, if the host has that manager.
func addManagerDefaults(ctx context.Context, t *Task, manager string) error {
	defaults, err := t.Defaults("ansible.legacy." + manager)
	if err != nil || defaults.Len() == 0 {
		return err
	}
	if t.Args.Text("use") == "" {
		// Only here is it worth a round trip to learn the manager beforehand.
		result, err := t.Send(ctx, t.NewCall("setup", value.DictOf("gather_subset", "!all,!min,service_mgr")))
		if err != nil {
			return err
		}
		t.Args.Set("use", result.Dict("ansible_facts").Text("ansible_service_mgr"))
	}
	if t.Args.Text("use") == manager {
		defaults.Update(t.Args)
		t.Args = defaults
	}
	return nil
}

// sendWithInterpreter runs a module that describes or uses the host's Python, and tells it which that is.
func sendWithInterpreter(ctx context.Context, t *Task) (*value.Dict, error) {
	// An interpreter that is worked out from facts has no value until they are gathered.
	if interpreter, _, err := t.Var("ansible_python_interpreter"); err == nil && interpreter != nil {
		t.Args.Set("_python", interpreter)
	} else if configured := t.Environment().Settings.PythonInterpreter; !strings.HasPrefix(configured, "auto") {
		t.Args.Set("_python", configured)
	}
	return t.Send(ctx, t.NewCall(t.Name, t.Args))
}
