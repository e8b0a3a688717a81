package inventory

import (
	"path/filepath"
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
}

// String says where the layer is from, such as "group_vars of etcd".
func (l *Layer) String() string {
	if l.InFolder {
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
	b.inv.reconcile()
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
	view := &View{}
	add := func(layer Layer) {
		if layer.Vars.Len() > 0 {
			view.Layers = append(view.Layers, layer)
		}
	}
	groups := host.ancestry()
	names := make([]string, len(groups))
	add(Layer{Vars: inv.groups["all"].vars, Owner: "all"})
	for i, group := range groups {
		names[i] = group.Name
		add(Layer{Vars: group.vars, Owner: group.Name})
	}
	addFiles := func(ofHost bool, owners ...string) (err error) {
		for _, folder := range inv.varsFolders(playbookDir) {
			for _, owner := range owners {
				layer := Layer{Owner: owner, OfHost: ofHost, InFolder: true}
				if layer.Vars, err = inv.varsIn(filepath.Join(folder, layer.kind()+"_vars"), owner); err != nil {
					return err
				}
				add(layer)
			}
		}
		return nil
	}
	if err := addFiles(false, "all"); err != nil {
		return nil, err
	}
	if err := addFiles(false, names...); err != nil {
		return nil, err
	}
	add(Layer{Vars: host.vars, Owner: host.Name, OfHost: true})
	if err := addFiles(true, host.Name); err != nil {
		return nil, err
	}
	slices.Sort(names)
	view.GroupNames = value.From(names).(*value.List)
	inv.derived.views[key] = view
	return view, nil
}

func (inv *Inventory) varsFolders(playbookDir string) []string {
	var folders []string
	for _, source := range inv.Sources {
		if folder, isPath := inv.sourceFolders[source]; isPath {
			folders = append(folders, folder)
		}
	}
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
	vars, err := inv.withFiles(group.vars, "group_vars", name, playbookDir)
	if group.priority != 1 {
		vars.Set(priorityVariable, group.priority)
	}
	return vars, err
}

// HostVars returns the variables that are set on a host itself, in the sources and in host_vars.
func (inv *Inventory) HostVars(host *Host, playbookDir string) (*value.Dict, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.withFiles(host.vars, "host_vars", host.Name, playbookDir)
}

func (inv *Inventory) withFiles(vars *value.Dict, kind, owner, playbookDir string) (*value.Dict, error) {
	for _, folder := range inv.varsFolders(playbookDir) {
		more, err := inv.varsIn(filepath.Join(folder, kind), owner)
		if err != nil {
			return vars.Clone(), err
		}
		vars = inv.options.Files.Combine(vars, more)
	}
	return vars.Clone(), nil
}
