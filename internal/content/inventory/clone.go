package inventory

import (
	"maps"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Clone returns an inventory that can change without effect on inv, and that gives no warning.
// The two must not be used at the same time.
func (inv *Inventory) Clone() *Inventory {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	clone := &Inventory{
		Sources: inv.Sources, hostsMade: inv.hostsMade, options: inv.options, sourceFolders: inv.sourceFolders, varsDirs: maps.Clone(inv.varsDirs),
		varsPlugins: inv.varsPlugins, pluginAnswers: inv.pluginAnswers, // shared, so that no plugin is asked twice
		hosts: make(map[string]*Host, len(inv.hosts)), groups: make(map[string]*Group, len(inv.groups)),
	}
	clone.options.Warn = func(*diag.Error) {}
	hosts, groups := map[*Host]*Host{}, map[*Group]*Group{}
	clone.hostOrder, clone.order = copiesOf(inv.hostOrder, hosts), copiesOf(inv.order, groups)
	for _, group := range clone.order {
		clone.groups[group.Name] = group
		group.hosts, group.children, group.parents = copiesOf(group.hosts, hosts), copiesOf(group.children, groups), copiesOf(group.parents, groups)
	}
	for _, host := range clone.hostOrder {
		clone.hosts[host.Name], host.groups = host, copiesOf(host.groups, groups)
	}
	clone.reconcile(nil)
	return clone
}

// copiesOf returns the shallow copy of each item, and adds to made those that it has to make.
func copiesOf[T any](items []*T, made map[*T]*T) []*T {
	copies := make([]*T, len(items))
	for i, item := range items {
		if made[item] == nil {
			made[item] = new(*item)
		}
		copies[i] = made[item]
	}
	return copies
}
