// Package inventory holds hosts, groups and their variables, reads them from their sources, and
// selects hosts by pattern.
package inventory

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

const priorityVariable = "ansible_group_priority"

// Host is a managed machine.
type Host struct {
	Name     string
	Implicit bool // a localhost that no source lists

	number int // see Set
	label  any // Name, which lists of names share
	vars   *value.Dict
	groups []*Group // those that list it directly
}

// Group is a named set of hosts and of other groups.
type Group struct {
	Name string

	vars              *value.Dict
	priority          int
	hosts             []*Host
	children, parents []*Group
}

// Inventory is safe for concurrent use. Its Builder is how it changes.
type Inventory struct {
	Sources []string

	options Options
	version atomic.Int64

	mu        sync.Mutex
	hosts     map[string]*Host
	groups    map[string]*Group
	hostOrder []*Host
	order     []*Group
	localhost *Host
	hostsMade int
	derived   derived
	// sourceFolders says where the group_vars of each source are.
	sourceFolders map[string]string
	// varsDirs holds a loader for each name in each group_vars and host_vars folder.
	varsDirs      map[string]map[string]func() (*value.Dict, error)
	varsPlugins   []VarsPlugin
	pluginAnswers *lazy.Memo[pluginAnswerKey, *value.Dict]
}

// derived holds what is worked out from the hosts and groups, until they change.
type derived struct {
	members    map[*Group][]*Host
	groups     *value.Dict
	views      map[viewKey]*View
	groupNames map[string]*value.List // by their items, which hosts in the same groups share
	matches    map[string]*value.List // see Match
}

// Builder changes an inventory whose lock is held.
type Builder struct {
	inv    *Inventory
	source string           // recorded as inventory_file for the hosts that are added
	folder any              // its inventory_dir
	former map[string]*Host // the hosts from before a reload
	moved  []*Host          // those that are new, in order, or that have joined a group
}

// Change runs edit with the inventory to itself, for add_host and group_by.
func (inv *Inventory) Change(edit func(b *Builder) error) error {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	b := &Builder{inv: inv}
	defer func() { inv.reconcile(b.moved) }()
	return edit(b)
}

// Version grows with each change.
func (inv *Inventory) Version() int64 { return inv.version.Load() }

// Host returns the host of that name, or nil. Any of localhost's names gives the implicit one.
func (inv *Inventory) Host(name string) *Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.host(name)
}

func (inv *Inventory) host(name string) *Host {
	if host, listed := inv.hosts[name]; listed || !IsLocalhost(name) {
		return host
	}
	if inv.localhost == nil {
		inv.localhost = inv.newHost(name, value.DictOf("ansible_connection", "local"))
		inv.localhost.Implicit = true
	}
	return inv.localhost
}

func (inv *Inventory) newHost(name string, vars *value.Dict) *Host {
	inv.hostsMade++
	return &Host{Name: name, label: name, number: inv.hostsMade, vars: vars}
}

// IsLocalhost reports whether name is one of those that mean the controller.
func IsLocalhost(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

// Hosts returns every listed host, in the order of the sources.
func (inv *Inventory) Hosts() []*Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return slices.Clip(inv.hostOrder)
}

// Groups returns the variable groups: each group's name with the names of its hosts.
func (inv *Inventory) Groups() *value.Dict {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.derived.groups == nil {
		inv.derived.groups = value.NewDict(len(inv.order))
		for _, group := range inv.order {
			inv.derived.groups.Set(group.Name, NameList(inv.members(group)))
		}
	}
	return inv.derived.groups
}

// Outline returns the names of a group's own hosts and of its child groups.
func (inv *Inventory) Outline(name string) (hosts, children []string) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	group := inv.groups[name]
	if group == nil {
		return nil, nil
	}
	return Names(group.hosts), group.childNames()
}

func (g *Group) childNames() (names []string) {
	for _, child := range g.children {
		names = append(names, child.Name)
	}
	return names
}

// Names returns the hosts' names.
func Names(hosts []*Host) []string {
	return value.Map(hosts, func(host *Host) string { return host.Name })
}

// NameList is Names for a variable.
func NameList(hosts []*Host) *value.List {
	return value.NewNameList(value.Map(hosts, func(host *Host) any { return host.label }))
}

// members lists a group's hosts, then those of its children, a generation at a time.
func (inv *Inventory) members(group *Group) []*Host {
	if known, ok := inv.derived.members[group]; ok {
		return known
	}
	inv.derived.members[group] = distinct(slices.Concat(group.hostLists()...))
	return inv.derived.members[group]
}

// hostLists returns the own hosts of g and of each group below it. No change to the inventory overwrites such a list.
func (g *Group) hostLists() [][]*Host {
	below := walk([]*Group{g}, func(g *Group) []*Group { return g.children })
	return value.Map(below, func(g *Group) []*Host { return g.hosts })
}

func distinct(hosts []*Host) []*Host {
	var seen Set
	return slices.DeleteFunc(hosts, func(host *Host) bool {
		repeated := seen.Has(host)
		seen.add(host)
		return repeated
	})
}

// walk returns start and every group that next leads to, breadth first.
func walk(start []*Group, next func(*Group) []*Group) []*Group {
	found := slices.Clone(start)
	for i := 0; i < len(found); i++ {
		for _, group := range next(found[i]) {
			if !slices.Contains(found, group) {
				found = append(found, group)
			}
		}
	}
	return found
}

func parentsOf(g *Group) []*Group { return g.parents }

func (g *Group) depth() int {
	depth := 0
	for _, parent := range g.parents {
		depth = max(depth, parent.depth()+1)
	}
	return depth
}

// ancestry lists a host's groups other than all, from the lowest precedence to the highest.
func (h *Host) ancestry() []*Group {
	groups := slices.DeleteFunc(walk(h.groups, parentsOf), func(g *Group) bool { return g.Name == "all" })
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(a.depth()-b.depth(), a.priority-b.priority, cmp.Compare(a.Name, b.Name))
	})
	return groups
}

// reconcile makes all the root of every group, and keeps ungrouped to the hosts that have no other.
// It looks only at the hosts that have moved since the last time.
func (inv *Inventory) reconcile(moved []*Host) {
	inv.version.Add(1)
	all, ungrouped := inv.groups["all"], inv.groups["ungrouped"]
	for _, group := range inv.order {
		if group != all && len(group.parents) == 0 {
			all.children, group.parents = append(all.children, group), []*Group{all}
		}
	}
	grouped := func(host *Host) bool {
		return slices.ContainsFunc(host.groups, func(g *Group) bool { return g != all && g != ungrouped })
	}
	var leaving Set
	left := 0
	for _, host := range moved {
		if grouped(host) && slices.Contains(host.groups, ungrouped) {
			leaving.add(host)
			left++
			host.groups = slices.DeleteFunc(host.groups, func(g *Group) bool { return g == ungrouped })
		} else if !grouped(host) && !host.Implicit {
			ungrouped.add(host)
		}
	}
	for ; len(ungrouped.hosts) > 0 && leaving.Has(ungrouped.hosts[0]); left-- { // hosts that leave in turn cost no copy
		ungrouped.hosts = ungrouped.hosts[1:]
	}
	if left > 0 {
		ungrouped.hosts = slices.DeleteFunc(slices.Clone(ungrouped.hosts), leaving.Has)
	}
	inv.derived = derived{members: map[*Group][]*Host{}, views: map[viewKey]*View{}, groupNames: map[string]*value.List{}, matches: map[string]*value.List{}}
}

func (g *Group) add(host *Host) {
	if !slices.Contains(host.groups, g) {
		g.hosts, host.groups = append(g.hosts, host), append(host.groups, g)
	}
}

// Group returns the group of that name, adding it if it is new.
func (b *Builder) Group(name string) *Group {
	if group, known := b.inv.groups[name]; known {
		return group
	}
	safe := SafeGroupName(name)
	if mode := b.inv.options.Settings.GroupNames; safe != name && (mode == "always" || mode == "silently") {
		if mode == "always" {
			b.inv.options.Warn(&diag.Error{Msg: "Invalid characters were found in group names and automatically replaced, use -vvvv to see details"})
		}
		return b.Group(safe)
	} else if safe != name && mode == "never" {
		b.inv.options.Warn(&diag.Error{Msg: "Invalid characters were found in group names but not replaced, use -vvvv to see details"})
	}
	group := &Group{Name: name, priority: 1}
	b.inv.groups[name], b.inv.order = group, append(b.inv.order, group)
	return group
}

// SafeGroupName replaces what cannot stand in a variable's name by underscores.
func SafeGroupName(name string) string {
	safe := []rune(name)
	for i, r := range safe {
		if digit := r >= '0' && r <= '9'; i == 0 && digit || !digit && r < 128 && (r|0x20 < 'a' || r|0x20 > 'z') {
			safe[i] = '_'
		}
	}
	return string(safe)
}

// SetSource names the file that the hosts which are added from now on come from.
func (b *Builder) SetSource(path string) { b.source, b.folder = path, sourceFolder(path) }

// HasHost reports whether a host is listed.
func (b *Builder) HasHost(name string) bool { return b.inv.hosts[name] != nil }

// Host returns the host of that name, adding it if it is new.
func (b *Builder) Host(name string) *Host {
	if host, known := b.inv.hosts[name]; known {
		return host
	}
	host := b.inv.newHost(name, value.DictOf("inventory_file", nil, "inventory_dir", nil))
	if former := b.former[name]; former != nil {
		former.vars, former.groups, host = host.vars, nil, former
	}
	if b.source != "" {
		host.vars = value.DictOf("inventory_file", b.source, "inventory_dir", b.folder)
	}
	if IsLocalhost(name) && (b.inv.localhost == nil || b.inv.localhost.Implicit) {
		b.inv.localhost = host
	}
	b.inv.hosts[name], b.inv.hostOrder, b.moved = host, append(b.inv.hostOrder, host), append(b.moved, host)
	return host
}

// Implicit returns the implicit localhost if name means it, and otherwise nil.
func (b *Builder) Implicit(name string) *Host {
	if host := b.inv.host(name); host != nil && host.Implicit {
		return host
	}
	return nil
}

// Join puts a host in a group.
func (b *Builder) Join(group *Group, host *Host) {
	group.add(host)
	b.moved = append(b.moved, host)
}

// Nest makes child a child of parent.
func (b *Builder) Nest(parent, child *Group, at diag.Pos) error {
	if slices.Contains(parent.children, child) {
		return nil
	}
	if slices.Contains(walk([]*Group{parent}, parentsOf), child) {
		return diag.Errorf(at, "Adding group '%s' as child to '%s' creates a recursive dependency loop", child.Name, parent.Name)
	}
	parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
	return nil
}

// SetHostVars lays vars over a host's.
func (b *Builder) SetHostVars(host *Host, vars *value.Dict) {
	host.vars = b.inv.options.Files.Combine(host.vars, vars)
}

// SetGroupVars lays vars over a group's.
func (b *Builder) SetGroupVars(group *Group, vars *value.Dict) error {
	if vars.Has(priorityVariable) {
		priority, err := strconv.Atoi(strings.TrimSpace(vars.Text(priorityVariable)))
		if err != nil {
			return diag.Errorf(vars.Pos(priorityVariable), "%s must be a whole number", priorityVariable)
		}
		group.priority, vars = priority, vars.Clone()
		vars.Delete(priorityVariable)
	}
	group.vars = b.inv.options.Files.Combine(group.vars, vars)
	return nil
}
