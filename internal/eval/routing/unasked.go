package routing

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
)

// FoldersOfVars is the vars plugin that reads group_vars and host_vars, which is built in.
const FoldersOfVars = "host_group_vars"

const variableSetters = `\.(set_host_variable|set_nonpersistent_facts|set_host_facts|set_variable)\(|(extra_vars|\.vars)(\[[^\]]*\]\s*=[^=]|\.update\()`

// These match the source of a plugin.
var (
	// It does nothing unless a setting names it.
	waitsToBeNamed = lazy.Regexp(`(?m)^\s+(?:(?:REQUIRES|CALLBACK_NEEDS)_(?:ENABLED|WHITELIST)\b[^=\n]*=\s*True|CALLBACK_TYPE\b[^=\n]*=\s*["']stdout["'])`)
	// It is a plugin, and no file that plugins share.
	definesPlugin   = lazy.Regexp(`\b(Vars|Callback)Module\b`)
	setsVariables   = lazy.Regexp(variableSetters)
	maySetVariables = lazy.Regexp(variableSetters + `|\._?extra_vars\b|environ\[[^\]]*\]\s*=[^=]`)
)

func actsUnasked(path string) bool {
	source, err := os.ReadFile(path) // one that cannot be read is not known to wait
	return err != nil || definesPlugin().Match(source) && !waitsToBeNamed().Match(source)
}

// unasked lists the plugins in the folders so far that Ansible loads although no setting names them.
func (p *Plugins) unasked(kind PluginKind) []string {
	return slices.DeleteFunc(p.Names(kind), func(name string) bool {
		path := p.Find(kind, name)
		return filepath.Ext(path) != ".py" || name == "__init__" || strings.HasPrefix(name, ".") || slices.Contains(p.settings.RunWithout, name) ||
			!slices.Contains(p.Folders(kind), filepath.Dir(path)) || !actsUnasked(path)
	})
}

// VarsPlugins names the vars plugins that are in force, the weakest first.
func (p *Plugins) VarsPlugins() []string {
	var enabled []string
	for _, name := range p.settings.VarsEnabled {
		if name = strings.TrimPrefix(strings.TrimPrefix(name, builtin+"."), legacy+"."); !slices.Contains(p.settings.RunWithout, name) || name == FoldersOfVars {
			enabled = append(enabled, name)
		}
	}
	if slices.Contains(p.settings.RunWithout, "vars_plugins_enabled") {
		enabled = []string{FoldersOfVars}
	}
	unasked := slices.DeleteFunc(p.unasked(VarsPlugin), func(name string) bool { return slices.Contains(enabled, name) })
	if len(unasked) > 0 && (p.Sealed || !p.Ansible.RunsPlugins()) {
		return enabled // Admit refuses the others
	}
	return append(unasked, enabled...)
}

// unaskedCallbacks leaves out those that the settings name all the same.
func (p *Plugins) unaskedCallbacks() []string {
	return slices.DeleteFunc(p.unasked(CallbackPlugin), func(name string) bool {
		return slices.Contains(p.settings.Callbacks, name) || name == p.settings.StdoutCallback
	})
}

// ClaimCallbacks returns the callbacks that Ansible would load unasked, to a caller that will run them. It is empty if none can run.
func (p *Plugins) ClaimCallbacks() []string {
	names := p.unaskedCallbacks()
	if len(names) == 0 || !p.Ansible.RunsPlugins() {
		return nil
	}
	p.hasClaimedCallbacks.Store(true)
	return names
}

// DroppedCallbacks returns a warning for each of those that nobody has claimed.
func (p *Plugins) DroppedCallbacks() (warnings []*diag.Error) {
	if p.hasClaimedCallbacks.Load() {
		return nil
	}
	for _, name := range p.unaskedCallbacks() {
		hint := "GPLAY_RUN_WITHOUT=" + name + " silences this."
		if !p.Ansible.RunsPlugins() {
			hint = "It needs Ansible: " + p.Ansible.PluginAdvice() + ". " + hint
		}
		warnings = append(warnings, diag.Errorf(diag.Pos{File: p.Find(CallbackPlugin, name)},
			"%w the callback '%s', which Ansible loads unasked, and runs without it", ErrUnrunnable, name).WithHint(hint))
	}
	return warnings
}

// MaySetVariables reports whether a callback's source looks as if it might change a run's variables.
func (p *Plugins) MaySetVariables(callback string) bool {
	source, _ := os.ReadFile(p.FileOf(CallbackPlugin, callback))
	return maySetVariables().Match(source)
}

// CallbacksMaySetVariables is MaySetVariables for all the callbacks that are in force.
func (p *Plugins) CallbacksMaySetVariables() bool {
	return slices.ContainsFunc(slices.Concat(p.unaskedCallbacks(), p.settings.Callbacks, []string{p.settings.StdoutCallback}), func(name string) bool {
		return (strings.Contains(name, ".") || p.Find(CallbackPlugin, name) != "") && !strings.HasPrefix(name, "ansible.") && p.MaySetVariables(name)
	})
}
