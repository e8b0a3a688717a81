package system

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type modprobeArgs struct {
	Name       string `arg:"name,required" doc:"The kernel module."`
	State      string `arg:"state,choices=absent|present,default=present" doc:"Whether it is loaded."`
	Params     string `arg:"params" doc:"Its parameters, separated by spaces."`
	Persistent string `arg:"persistent,choices=disabled|absent|present,default=disabled" doc:"Whether it is loaded at boot, through /etc/modules-load.d and /etc/modprobe.d; disabled leaves those alone."`
}

func modprobeModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "community.general.modprobe", Summary: "Loads and unloads a kernel module.",
		Returns: kit.WithToolKeys("name", "state", "params"),
	}, func(ctx context.Context, t *kit.Task, args *modprobeArgs) (kit.Result, error) {
		return modprobe(ctx, t, args, "")
	})
}

// modprobe reads and writes its files under root, which is empty outside tests.
func modprobe(ctx context.Context, t *kit.Task, args *modprobeArgs, root string) (kit.Result, error) {
	result := kit.Result{"name": args.Name, "state": args.State, "params": args.Params}
	params, err := shlex.Split(args.Params)
	if err != nil {
		return result, kit.Failf("cannot split params: %v", err)
	}
	loaded, err := moduleLoaded(root, args.Name)
	if err != nil {
		return result, kit.OSError(err)
	}
	changed := loaded != (args.State == "present")
	if changed {
		argv := kit.Argv{"modprobe"}.If(t.Check, "-n").If(loaded, "-r").With("--", args.Name).If(!loaded, params...)
		if _, err := t.MustTool(ctx, argv...); err != nil {
			return result, err
		}
		if loaded, _ = moduleLoaded(root, args.Name); !loaded && !t.Check && args.State == "present" {
			changed = false // an alias, or an install rule that loads nothing
		}
	}
	if args.Persistent != "disabled" {
		edited, err := persistModule(ctx, t, root, args.Name, strings.Fields(args.Params), args.Persistent == "present")
		if changed = changed || edited; err != nil {
			return result, err
		}
	}
	result["changed"] = changed
	return result, nil
}

func moduleLoaded(root, name string) (bool, error) {
	plain := func(text string) string { return strings.ReplaceAll(text, "-", "_") }
	loaded, err := os.ReadFile(root + "/proc/modules")
	if found := strings.Contains("\n"+string(loaded), "\n"+plain(name)+" "); found || err != nil {
		return found, err
	}
	release, _ := kit.ReadConfig(root + "/proc/sys/kernel/osrelease")
	builtIn, err := kit.ReadConfig(root + "/lib/modules/" + strings.TrimSpace(release) + "/modules.builtin")
	return strings.Contains(plain(builtIn), "/"+plain(name)+".ko\n"), err
}

func persistModule(ctx context.Context, t *kit.Task, root, name string, params []string, present bool) (changed bool, err error) {
	var loads, options []string
	if present {
		loads = []string{name}
		for _, param := range params {
			options = append(options, "options "+name+" "+param)
		}
	}
	changed, err = keepLines(ctx, t, root+"/etc/modules-load.d", name, loads, func(words []string) bool {
		return slices.Equal(words, []string{name})
	})
	if err != nil {
		return false, err
	}
	// Only a line with one setting, as this module writes them, is the module's to replace.
	edited, err := keepLines(ctx, t, root+"/etc/modprobe.d", name, options, func(words []string) bool {
		return len(words) == 3 && words[0] == "options" && words[1] == name && (strings.Contains(words[2], "=") || slices.Contains(params, words[2]))
	})
	return changed || edited, err
}

// keepLines makes a folder's files say exactly wanted about a module. isAbout picks the lines
// that count. If they differ, those lines are commented out and wanted goes in NAME.conf.
func keepLines(ctx context.Context, t *kit.Task, folder, name string, wanted []string, isAbout func(words []string) bool) (bool, error) {
	// One turn for the folder, as tasks that took its files in different orders would wait for each other.
	done, err := t.TakeTurn(ctx, folder)
	if err != nil {
		return false, err
	}
	defer done()
	files, _ := filepath.Glob(folder + "/*.conf")
	var current []string
	rewritten := map[string]string{}
	for _, path := range files {
		text, err := t.ReadToEdit(ctx, path)
		if err != nil {
			return false, err
		}
		lines := strings.Split(unixText(text), "\n")
		for i, line := range lines {
			if words := strings.Fields(line[:strings.IndexAny(line+"#", "#;")]); isAbout(words) {
				current, lines[i] = append(current, strings.Join(words, " ")), "#"+line
				rewritten[path] = strings.Join(lines, "\n")
			}
		}
	}
	asSet := func(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }
	if same := slices.Equal(asSet(current), asSet(wanted)); same || t.Check {
		return !same, nil
	}
	if len(wanted) > 0 {
		rewritten[folder+"/"+name+".conf"] = kit.JoinLines(wanted)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return false, kit.OSError(err)
		}
	}
	for path, text := range rewritten {
		if err := t.WriteConfig(ctx, path, text); err != nil {
			return false, err
		}
	}
	return true, nil
}
