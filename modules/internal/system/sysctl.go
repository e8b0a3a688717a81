package system

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type sysctlArgs struct {
	Name         string `arg:"name,required,aliases=key" doc:"The setting, such as net.ipv4.ip_forward."`
	Value        string `arg:"value,aliases=val" doc:"Its value, which present needs. A boolean becomes 1 or 0."`
	State        string `arg:"state,choices=present|absent,default=present" doc:"Whether the file has the setting."`
	File         string `arg:"sysctl_file,default=/etc/sysctl.conf" doc:"The file that keeps the setting."`
	Reload       bool   `arg:"reload,default=true" doc:"Load the whole file into the kernel after a change, or if the kernel's value differs."`
	Set          bool   `arg:"sysctl_set" doc:"Also give the kernel this one value if it has another."`
	IgnoreErrors bool   `arg:"ignoreerrors" doc:"Overlook settings that the kernel does not know."`
}

func sysctlModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.posix.sysctl", Summary: "Keeps a kernel setting in a sysctl file, and applies it.",
		Returns: []string{}, Check: needsValue, Traits: spec.Overlaid,
	}, sysctl)
}

// needsValue lets a value that is written as None pass, as the module has words of its own for that.
func needsValue(args *value.Dict) *spec.Refusal {
	if state := args.Get("state"); (state == nil || state == "present") && !args.Has("value") && !args.Has("val") {
		return spec.Refusef(spec.MissingOption, "", "state is present but all of the following are missing: value")
	}
	return nil
}

func sysctl(ctx context.Context, t *kit.Task, args *sysctlArgs) (kit.Result, error) {
	name, wanted, present := strings.TrimSpace(args.Name), strings.TrimSpace(args.Value), args.State == "present"
	if name == "" {
		return nil, kit.Failf("name cannot be blank")
	}
	if present && args.Value == "" {
		return nil, kit.Failf("value cannot be %s", kit.Pick(t.Given("value"), "blank", "None"))
	}
	if on, isBool := value.Bool(wanted); isBool {
		wanted = kit.Pick(on, "1", "0")
	}
	path := t.Path(args.File)
	before, err := t.ReadToEdit(ctx, path)
	if err != nil && !t.Disk.IsDir(path) { // a folder holds no setting, and fails only when it is written
		return nil, err
	}
	after, edited := editSysctl(before, name, wanted, present)
	stale := present && !slices.Equal(strings.Fields(liveValue(t, name)), strings.Fields(wanted))
	result := kit.Result{"changed": edited || stale && (args.Reload || args.Set)}
	if t.Check || result["changed"] == false {
		return result, nil
	}
	if t.Over != nil {
		if args.foreseeKernel(t, name, wanted, stale, after); edited {
			return result, t.WriteConfig(ctx, path, after)
		}
		return result, nil
	}
	tool := kit.Argv{"sysctl"}.If(args.IgnoreErrors, "-e")
	if stale && args.Set {
		if outcome, err := t.Tool(ctx, tool.With("-w", name+"="+wanted)...); err != nil {
			return nil, err
		} else if sysctlFailed(outcome) {
			return nil, kit.Failf("setting %s failed: %s", name, outcome.Stdout+outcome.Stderr)
		}
	}
	if edited {
		if err := t.WriteConfig(ctx, path, after); err != nil {
			return nil, err
		}
	}
	if args.Reload {
		if outcome, err := t.Tool(ctx, tool.With("-p", path)...); err != nil {
			return nil, err
		} else if sysctlFailed(outcome) {
			return nil, kit.Failf("Failed to reload sysctl: %s", outcome.Stdout+outcome.Stderr)
		}
	}
	return result, nil
}

// liveValue returns the kernel's value of a setting, or the one that an earlier task would have given it.
func liveValue(t *kit.Task, name string) string {
	live, _ := t.Over.Quietly().ReadFile(sysctlPath(name))
	return t.Over.Recall(overlay.Settings, name, string(live))
}

// foreseeKernel leaves in an overlay the values that the kernel would be given, by themselves or from the file's text.
func (args *sysctlArgs) foreseeKernel(t *kit.Task, name, wanted string, stale bool, text string) {
	if stale && (args.Set || args.Reload) {
		t.Over.DoubtAbsence(overlay.Settings, "the value of "+name)
		t.Over.Remember(overlay.Settings, name, wanted)
		t.Over.Note(overlay.Effect{Kind: overlay.Settings, Name: name, Action: "set", Detail: wanted})
	}
	for _, line := range kit.Lines(text) {
		if key, v, found := strings.Cut(line, "="); found && args.Reload && !strings.ContainsAny(line[:1], "#;") {
			t.Over.Remember(overlay.Settings, key, v)
		}
	}
}

// sysctlFailed also reads the messages, as some versions of sysctl exit with 0 after a refusal.
func sysctlFailed(outcome sys.Outcome) bool {
	return outcome.Status != 0 || strings.Contains(outcome.Stderr, `": Invalid argument`) || strings.Contains(outcome.Stderr, `": Read-only file system`)
}

// sysctlPath finds a setting under /proc/sys. In a dotted name a slash stands for a dot, as in a VLAN's name.
func sysctlPath(name string) string {
	if at := strings.IndexAny(name, "./"); at >= 0 && name[at] == '.' {
		name = strings.NewReplacer(".", "/", "/", ".").Replace(name)
	}
	return "/proc/sys/" + name
}

// editSysctl returns the file with each setting once, as key=value, and whether the named one changed.
func editSysctl(text, name, wanted string, present bool) (string, bool) {
	var lines []string
	var current string
	seen := map[string]bool{}
	for _, line := range kit.Lines(text) {
		line = strings.TrimSpace(line)
		key, v, found := strings.Cut(line, "=")
		if !found || line[0] == '#' || line[0] == ';' {
			lines = append(lines, line)
			continue
		}
		if key, v = strings.TrimSpace(key), strings.TrimSpace(v); key == name {
			current, v = v, wanted
		}
		if !seen[key] && (key != name || present) {
			lines = append(lines, key+"="+v)
		}
		seen[key] = true
	}
	if present && !seen[name] {
		lines = append(lines, name+"="+wanted)
	}
	return kit.JoinLines(lines), seen[name] != present || present && current != wanted
}
