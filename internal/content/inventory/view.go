package inventory

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
)

// View is what the inventory says of one host. It never changes.
type View struct {
	Layers     []Layer     // from the lowest precedence to the highest
	GroupNames *value.List // the variable group_names
}

// Layer is the variables of one group or host from one place.
type Layer struct {
	Vars   *value.Dict
	Owner  string // the name of that group or host
	OfHost bool
	// InFolder says that they are from group_vars or host_vars, and not from a source of the inventory.
	InFolder bool
	Plugin   string // the vars plugin that gave them, if one did
}

// String says where the layer is from, such as "group_vars of etcd".
func (l *Layer) String() string {
	if l.Plugin != "" {
		return "vars plugin " + l.Plugin + " for " + l.Owner
	} else if l.InFolder {
		return l.kind() + "_vars of " + l.Owner
	}
	return "inventory " + l.kind() + " " + l.Owner
}

func (l *Layer) kind() string {
	if l.OfHost {
		return "host"
	}
	return "group"
}

type viewKey struct {
	host        *Host
	playbookDir string
}

// View returns a host's variables, with those in the group_vars and host_vars folders beside the
// inventory and in playbookDir.
func (inv *Inventory) View(host *Host, playbookDir string) (*View, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.view(host, playbookDir)
}

// Views returns the View of each of Hosts, for a plugin that builds on earlier sources.
func (b *Builder) Views() (views []*View, err error) {
	b.inv.reconcile(nil) // as in Ansible, ungrouped is settled only after the last source
	views = make([]*View, len(b.inv.hostOrder))
	for i := 0; i < len(views) && err == nil; i++ {
		views[i], err = b.inv.view(b.inv.hostOrder[i], "")
	}
	return views, err
}

// Hosts returns the hosts that have been added so far.
func (b *Builder) Hosts() []*Host { return slices.Clip(b.inv.hostOrder) }

func (inv *Inventory) view(host *Host, playbookDir string) (*View, error) {
	key := viewKey{host, playbookDir}
	if view, known := inv.derived.views[key]; known {
		return view, nil
	}
	groups := host.ancestry()
	names, ofGroups := make([]string, len(groups)), make([]Layer, len(groups))
	for i, group := range groups {
		names[i], ofGroups[i] = group.Name, group.layer()
	}
	view, folders, all := &View{}, inv.varsFolders(playbookDir), inv.groups["all"].layer()
	var failure error
	add := func(layers []Layer, err error) {
		view.Layers = append(view.Layers, slices.DeleteFunc(layers, func(layer Layer) bool { return layer.Vars.Len() == 0 })...)
		failure = cmp.Or(failure, err)
	}
	add(inv.ownLayers(all))
	add(inv.ownLayers(ofGroups...))
	add(inv.layersFrom(folders, false, all))
	add(inv.layersFrom(folders, false, ofGroups...))
	add(inv.ownLayers(host.layer()))
	add(inv.layersFrom(folders, false, host.layer()))
	if failure != nil {
		return nil, failure
	}
	slices.Sort(names)
	joined := strings.Join(names, "\x00")
	if inv.derived.groupNames[joined] == nil {
		inv.derived.groupNames[joined] = value.From(names).(*value.List)
	}
	view.GroupNames = inv.derived.groupNames[joined]
	inv.derived.views[key] = view
	return view, nil
}

func (inv *Inventory) varsFolders(playbookDir string) []string {
	folders := inv.SourceFolders()
	if playbookDir != "" {
		folders = append(folders, playbookDir)
	}
	return folders
}

// varsIn lists the folder once, so that ten thousand hosts cost no failed system calls.
func (inv *Inventory) varsIn(folder, owner string) (*value.Dict, error) {
	known, listed := inv.varsDirs[folder]
	if !listed {
		entries, err := loader.ListFolder(folder)
		if err != nil {
			return nil, err
		}
		known = map[string]func() (*value.Dict, error){}
		for _, entry := range entries {
			for _, extension := range loader.Extensions {
				if name, cut := strings.CutSuffix(entry.Name(), extension); cut {
					known[name] = sync.OnceValues(func() (*value.Dict, error) {
						vars, _, err := inv.options.Files.LoadVarsNamed(folder, name, append([]string{""}, loader.Extensions...))
						return vars, err
					})
				}
			}
		}
		inv.varsDirs[folder] = known
	}
	if load, present := known[owner]; present {
		return load()
	}
	return nil, nil
}

// Holds reports whether a host is already listed, in the groups, with the variables, and whether
// the groups already have the parents.
func (inv *Inventory) Holds(name string, groups, parents []string, vars *value.Dict) bool {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	host := inv.hosts[name]
	if host == nil {
		return false
	}
	for _, groupName := range groups {
		group := inv.groups[groupName]
		// For group_by, which gives parents, it is enough to be in a group below.
		if group == nil || !slices.Contains(host.groups, group) && (parents == nil || !slices.Contains(host.ancestry(), group)) {
			return false
		}
		if slices.ContainsFunc(parents, func(parent string) bool { return !slices.Contains(group.parents, inv.groups[parent]) }) {
			return false
		}
	}
	return value.Equal(host.vars, inv.options.Files.Combine(host.vars, vars))
}

// GroupVars returns the variables that are set on a group itself, in the sources and in group_vars.
func (inv *Inventory) GroupVars(name, playbookDir string) (*value.Dict, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	group := inv.groups[name]
	vars, err := inv.withFiles(group.layer(), playbookDir)
	if group.priority != 1 {
		vars.Set(priorityVariable, group.priority)
	}
	return vars, err
}

// HostVars returns the variables that are set on a host itself, in the sources and in host_vars.
func (inv *Inventory) HostVars(host *Host, playbookDir string) (*value.Dict, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.withFiles(host.layer(), playbookDir)
}

func (inv *Inventory) withFiles(owner Layer, playbookDir string) (*value.Dict, error) {
	own, err := inv.ownLayers(owner)
	more, moreErr := inv.layersFrom(inv.varsFolders(playbookDir), false, owner)
	var vars *value.Dict
	for _, layer := range append(own, more...) {
		vars = inv.options.Files.Combine(vars, layer.Vars)
	}
	return vars.Clone(), cmp.Or(err, moreErr)
}
