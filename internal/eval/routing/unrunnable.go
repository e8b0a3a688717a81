package routing

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
)

// Some kinds of plugin take effect merely by lying in a folder. Where gplay cannot run one, a run
// must not go on as if it were not there.

// ErrUnrunnable is the cause of the refusal of such a plugin.
var ErrUnrunnable = errors.New("gplay cannot run")

// replaceable gives, for each kind, the names under which a plugin replaces what gplay has built in.
var replaceable = map[string][]string{
	"vars":       {"host_group_vars"},
	"connection": {"ssh", "local"},
	"become":     {"sudo", "su", "doas"},
	"strategy":   {"linear", "free", "host_pinned"},
	"cache":      {"memory", "jsonfile"},
	"callback":   nil,
}

// AdmitConfigured is Admit for the folders that the settings name.
func (p *Plugins) AdmitConfigured() error {
	s := p.settings
	return p.admitFolders(map[string][]string{
		"vars": s.VarsPlugins, "connection": s.ConnectionPlugins, "become": s.BecomePlugins,
		"strategy": s.StrategyPlugins, "cache": s.CachePlugins, "callback": s.CallbackPlugins,
	})
}

// Admit is AddRoot, but refuses a folder that has a plugin without which the run would be another.
func (p *Plugins) Admit(root string) error {
	p.AddRoot(root)
	if err := p.Inspect(root); err != nil || p.OnVarsPlugin == nil {
		return err
	}
	if _, isKnown := p.admitted.LoadOrStore(root, true); isKnown || !sys.IsDir(filepath.Join(root, "vars_plugins")) {
		return nil
	}
	return p.OnVarsPlugin()
}

// Inspect is Admit's refusal alone.
func (p *Plugins) Inspect(root string) error {
	return p.inspected.Get(root, func() error {
		folders := map[string][]string{}
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			if kind, isPlugins := strings.CutSuffix(entry.Name(), "_plugins"); isPlugins {
				folders[kind] = []string{filepath.Join(root, entry.Name())}
			}
		}
		return p.admitFolders(folders)
	})
}

func (p *Plugins) admitFolders(folders map[string][]string) error {
	for _, kind := range slices.Sorted(maps.Keys(replaceable)) {
		for _, folder := range folders[kind] {
			entries, _ := os.ReadDir(folder)
			for _, entry := range entries {
				if err := p.admitFile(kind, filepath.Join(folder, entry.Name())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p *Plugins) admitFile(kind, path string) error {
	name, isPython := strings.CutSuffix(filepath.Base(path), ".py")
	if !isPython || strings.HasPrefix(name, ".") || name == "__init__" || slices.Contains(p.settings.RunWithout, name) {
		return nil
	}
	at := diag.Pos{File: path}
	if slices.Contains(replaceable[kind], name) {
		return unrunnable(kind, name, at, "would replace the built-in one")
	}
	if kind == "strategy" {
		p.strategies.Store(name, true)
	}
	if kind != "vars" && kind != "callback" || !actsUnasked(path) || !p.Sealed && p.Ansible.RunsPlugins() {
		return nil
	}
	source, _ := os.ReadFile(path)
	if kind == "callback" && (p.Sealed || !setsVariables().Match(source)) {
		return nil
	}
	refusal := unrunnable(kind, name, at, "would change the run's variables")
	if !p.Sealed {
		refusal.Msg += ". It needs Ansible: " + p.Ansible.PluginAdvice()
	}
	return refusal
}

func unrunnable(kind, name string, at diag.Pos, effect string) *diag.Error {
	return diag.Errorf(at, "%w the %s plugin '%s', which %s", ErrUnrunnable, kind, name, effect).WithHint(config.RunWithoutHint(name))
}

// MayHaveStrategy reports whether Ansible may have a strategy of a name, beyond those that gplay has too.
func (p *Plugins) MayHaveStrategy(name string) bool {
	_, isLocal := p.strategies.Load(name)
	return isLocal || name == "debug" || strings.Contains(name, ".")
}
