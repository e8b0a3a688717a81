package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// varsPlugins lists the vars plugins of the folders so far, as the inventory takes them.
func (p *Session) varsPlugins() (plugins []inventory.VarsPlugin, err error) {
	for _, name := range p.Router.Plugins.VarsPlugins() {
		var plugin inventory.VarsPlugin
		if name != routing.FoldersOfVars {
			if plugin, err = p.Bridge.VarsPlugin(name); err == nil && p.Sealed {
				err = fmt.Errorf("%s: %w", name, pybridge.ErrSealed)
			}
			if err != nil {
				return nil, diag.Errorf(diag.Pos{}, "%w what vars_plugins_enabled names: %w", routing.ErrUnrunnable, err).WithHint(config.RunWithoutHint(name))
			} else if p.Distrust != nil {
				p.Distrust.withhold(diag.Pos{File: p.Router.Plugins.FileOf(routing.VarsPlugin, name)}, "the vars plugin '"+name+"'")
				continue
			}
		}
		plugins = append(plugins, plugin)
	}
	return plugins, nil
}

// followVarsPlugins has those that come with a playbook or a role join the others.
func (p *Session) followVarsPlugins() {
	p.Router.Plugins.OnVarsPlugin = func() error {
		plugins, err := p.varsPlugins()
		if err == nil {
			p.Inventory.UseVarsPlugins(plugins)
			p.Vars.InventoryChanged()
		}
		return err
	}
}

// openFactCache starts a plugin at once for a run, so that it does not go on without the facts that it counts on.
func (p *Session) openFactCache() (*vars.FactCache, error) {
	cache, err := vars.OpenFactCache(p.Settings, p.Level)
	name := p.Settings.FactCache
	if !errors.Is(err, vars.ErrNotBuiltIn) {
		return cache, err
	} else if slices.Contains(p.Settings.RunWithout, name) {
		return nil, nil
	}
	plugin, err := p.Bridge.Cache(name)
	if err == nil && p.Connects && !p.Sealed {
		err = plugin.Open()
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "%w the fact cache '%s': %w", routing.ErrUnrunnable, name, err).WithHint(config.RunWithoutHint(name))
	}
	return vars.FactCacheIn(plugin), nil
}
