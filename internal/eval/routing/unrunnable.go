package routing

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/content/config"
)

// Some kinds of plugin take effect merely by lying in a folder, and gplay runs none of them. A run
// must not go on as if they were not there.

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

// waitsToBeNamed matches the source of a plugin that does nothing unless a setting names it.
var waitsToBeNamed = lazy.Regexp(`(?m)^\s+(?:(?:REQUIRES|CALLBACK_NEEDS)_(?:ENABLED|WHITELIST)\b[^=\n]*=\s*True|CALLBACK_TYPE\b[^=\n]*=\s*["']stdout["'])`)

// AdmitConfigured is Admit for the folders that the settings name, and for vars_plugins_enabled.
func (p *Plugins) AdmitConfigured() error {
	s := p.settings
	readsFolders := false
	for _, name := range s.VarsEnabled {
		if strings.TrimPrefix(strings.TrimPrefix(name, builtin+"."), legacy+".") == "host_group_vars" {
			readsFolders = true
		} else if !slices.Contains(s.RunWithout, name) {
			return unrunnable("vars", name, diag.Pos{}, "vars_plugins_enabled names")
		}
	}
	if setting := "vars_plugins_enabled"; !readsFolders && !slices.Contains(s.RunWithout, setting) {
		return config.Unimplemented{Name: setting, As: setting + " without host_group_vars"}.Refusal()
	}
	return p.admitFolders(map[string][]string{
		"vars": s.VarsPlugins, "connection": s.ConnectionPlugins, "become": s.BecomePlugins,
		"strategy": s.StrategyPlugins, "cache": s.CachePlugins, "callback": s.CallbackPlugins,
	})
}

// Admit is AddRoot, but refuses a folder that has a plugin without which the run would be another.
func (p *Plugins) Admit(root string) error {
	p.AddRoot(root)
	return p.Inspect(root)
}

// Inspect is Admit's refusal alone.
func (p *Plugins) Inspect(root string) error {
	inspect, _ := p.inspected.LoadOrStore(root, sync.OnceValue(func() error {
		folders := map[string][]string{}
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			if kind, isPlugins := strings.CutSuffix(entry.Name(), "_plugins"); isPlugins {
				folders[kind] = []string{filepath.Join(root, entry.Name())}
			}
		}
		return p.admitFolders(folders)
	}))
	return inspect.(func() error)()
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
	if kind != "vars" && kind != "callback" {
		return nil
	}
	source, _ := os.ReadFile(path) // one that cannot be read is not known to wait
	switch {
	case waitsToBeNamed().Match(source):
	case kind == "vars":
		return unrunnable(kind, name, at, "would change the run's variables")
	case !slices.Contains(p.settings.Callbacks, name) && name != p.settings.StdoutCallback: // of which the view warns
		p.mu.Lock()
		defer p.mu.Unlock()
		p.dropped = append(p.dropped, diag.Errorf(at, "%w the callback '%s', which Ansible loads unasked, and runs without it", ErrUnrunnable, name).
			WithHint("GPLAY_RUN_WITHOUT="+name+" silences this."))
	}
	return nil
}

func unrunnable(kind, name string, at diag.Pos, effect string) error {
	return diag.Errorf(at, "%w the %s plugin '%s', which %s", ErrUnrunnable, kind, name, effect).WithHint(config.RunWithoutHint(name))
}

// DroppedCallbacks returns a warning for each callback in the folders so far that Ansible would load unasked.
func (p *Plugins) DroppedCallbacks() []*diag.Error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.dropped)
}

// MayHaveStrategy reports whether Ansible may have a strategy of a name, beyond those that gplay has too.
func (p *Plugins) MayHaveStrategy(name string) bool {
	_, isLocal := p.strategies.Load(name)
	return isLocal || name == "debug" || strings.Contains(name, ".")
}
