package vars

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
)

// Source is a level of the precedence order. Zero is none.
type Source uint8

// The levels, from the top.
const (
	sourceLocal Source = iota + 1
	SourceMagic
	SourceExtra
	sourceInclude
	sourceRoleParams
	SourceSetFact
	SourceRegistered
	SourceIncluded
	sourceTask
	SourceRoleVars
	sourceVarsFiles
	SourcePrompt
	sourcePlay
	SourceFacts
	SourceInventory
	SourceRoleDefaults
	SourceImplied
)

func (s Source) String() string {
	return [...]string{
		"", "the task's loop or result", "magic variable", "extra vars", "include parameters", "role parameters", "set_fact", "register",
		"include_vars", "task or block vars", "role vars", "vars_files", "vars_prompt", "play vars", "facts", "inventory", "role defaults",
		"the connection",
	}[s]
}

// Level names where a binding is from, such as "role defaults" or "group_vars of etcd".
func (b Binding) Level() string {
	if b.Layer != nil {
		return b.Layer.String()
	} else if b.IsCached() {
		return "the fact cache"
	}
	return b.Source.String()
}

// Binding returns the definition of name that wins.
func (s *Scope) Binding(name string) (winner Binding, found bool) {
	s.eachBinding(name, func(b Binding) bool {
		_, isDict := b.Raw.(*value.Dict)
		if !found {
			winner, found = b, true
		} else if isDict || s.manager.Preview { // to which an unknown value may be a dictionary
			winner.Raw, winner.Taint = merged(b.Raw, winner.Raw), winner.Taint|s.taintOf(name, b)
		}
		return s.manager.Files.Merge && isDict && b.Source != SourceMagic && b.Source != sourceLocal
	})
	return winner, found
}

// Stated is Binding, but for what the connection only implies.
func (s *Scope) Stated(name string) (Binding, bool) {
	implied := s.implied
	s.implied = nil
	b, found := s.Binding(name)
	s.implied = implied
	return b, found && b.Source != SourceImplied
}

// Bindings returns every definition of name, the winner first.
func (s *Scope) Bindings(name string) []Binding {
	if s.reads.inquiry != nil { // a premise is only the winner
		s.reads.inquiry.isSpoilt = true
	}
	var all []Binding
	s.eachBinding(name, func(b Binding) bool {
		if !slices.ContainsFunc(all, func(seen Binding) bool { return b.At != nil && seen.At == b.At }) {
			all = append(all, b)
		}
		return true
	})
	return all
}

// eachBinding is Ansible's precedence order, from the top. It stops when visit returns false.
func (s *Scope) eachBinding(name string, visit func(Binding) bool) {
	if s.reads.inquiry != nil {
		s.reads.inquiry.note(s, name)
	}
	key := value.NameOf(name)
	in := func(source Source, layers ...*value.Dict) (more bool) {
		for i := len(layers) - 1; i >= 0; i-- {
			if e := layers[i].Find(key); e != nil && !visit(Binding{Raw: madeNow(e.Value), At: e.At, Source: source}) {
				return false
			}
		}
		return true
	}
	inTainted := func(source Source, layers []Layer) (more bool) {
		for i := len(layers) - 1; i >= 0; i-- {
			if e := layers[i].Vars.Find(key); e != nil && !visit(Binding{Raw: e.Value, At: e.At, Source: source, Taint: layers[i].Taint}) {
				return false
			}
		}
		return true
	}
	if !inTainted(sourceLocal, s.locals) {
		return
	}
	if raw, isMagic := s.magic(name); isMagic && !visit(Binding{Raw: raw, Source: SourceMagic, Taint: s.taintOfMagic(name)}) {
		return
	}
	place, play := s.place, s.play
	doubted := s.manager.Doubted[name]
	if doubted && (play.magic.Has(name) || place.RoleMagic.Has(name)) && !visit(Binding{Source: SourceMagic, Taint: Untrusted}) {
		return
	}
	var set, included, fact Binding
	var inventoried []inventory.Layer
	if s.manager.hostNames.has(key) {
		set, included, fact = s.learnt(name, key)
		inventoried = s.view.Layers
	}
	if name == "ansible_facts" && s.host != nil { // unlike other magic variables, it ranks only as a fact
		fact = Binding{Raw: s.manager.Facts(s.host.Name), Source: SourceMagic, Taint: Untrusted}
	}
	more := in(SourceMagic, s.manager.Magic, play.magic, place.RoleMagic) &&
		in(SourceExtra, s.manager.Extra, s.manager.addedExtra.Load()) &&
		inTainted(sourceInclude, place.IncludeParams) && in(sourceRoleParams, place.RoleParams...) &&
		(set.Source == 0 || visit(set)) &&
		(included.Source == 0 || visit(included)) &&
		in(sourceTask, place.TaskVars...) &&
		in(SourceRoleVars, place.RoleVars...) && inTainted(SourceRoleVars, play.unsureVars) && in(SourceRoleVars, play.roleVars) &&
		in(sourceVarsFiles, s.varsFiles...) && in(sourcePlay, play.vars) &&
		(fact.Source == 0 || visit(fact)) &&
		(!doubted || visit(Binding{Source: SourceInventory, Taint: Untrusted}))
	for i := len(inventoried) - 1; more && i >= 0; i-- {
		if e := inventoried[i].Vars.Find(key); e != nil {
			more = visit(Binding{Raw: e.Value, At: e.At, Source: SourceInventory, Layer: &inventoried[i]})
		}
	}
	more = more && in(SourceRoleDefaults, place.RoleDefaults...) &&
		inTainted(SourceRoleDefaults, play.unsureDefaults) && in(SourceRoleDefaults, play.roleDefaults)
	if more && s.manager.Preview && s.host != nil && MayBeFact(name) {
		source := SourceFacts
		if isReserved(name) {
			source = SourceImplied
		}
		visit(Binding{Source: source, Taint: Untrusted})
	} else if more && s.implied != nil && strings.HasPrefix(name, "ansible_") {
		implied := s.implied
		s.implied = nil // for what it reads itself
		raw := implied(s, name)
		if s.implied = implied; raw != nil {
			visit(Binding{Raw: raw, Source: SourceImplied})
		}
	} else if more && s.untracked(name) != nil {
		visit(Binding{Raw: s.untracked(name), Source: SourceImplied})
	}
}

func madeNow(raw any) any {
	if later, isLater := raw.(Later); isLater {
		return later()
	}
	return raw
}

// MayBeFact reports whether gathering facts, or the connection, can define a variable of this name.
func MayBeFact(name string) bool {
	prefix, _, _ := strings.Cut(name, "_")
	return prefix != name && name != "ansible_managed" && (prefix == "ansible" || prefix == "facter" || prefix == "ohai") ||
		name == "module_setup" || name == "gather_subset" || name == "discovered_interpreter_python"
}

// learnt returns what the run has bound name to on the host. A Binding without a Source is unset.
func (s *Scope) learnt(name string, key value.Name) (set, included, fact Binding) {
	h := s.state
	if h == nil {
		return set, included, fact
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	if e := h.facts.Find(key); e != nil && !isReserved(name) && (s.manager.Settings.InjectFacts || name == "ansible_local") {
		fact = Binding{Raw: e.Value, Source: SourceFacts, Taint: s.manager.taintOfFact(name)}
	}
	if s.factsOnly {
		return set, included, fact
	}
	return h.set[name], h.included[name], fact
}

func (s *Scope) taintOfMagic(name string) Taint {
	if s.manager.Doubted[name] {
		return Untrusted
	}
	return 0
}

var (
	hostMagic   = []string{"inventory_hostname", "inventory_hostname_short", "group_names", "ansible_facts"}
	commonMagic = []string{"groups", "playbook_dir", "omit"}
)

// generation stands for the whole of hostvars in the cache's record of what was read.
type generation struct {
	changes int64
	baseDir string
}

func (s *Scope) generation() generation {
	return generation{s.manager.generation.Load(), s.place.Play.BaseDir}
}

// searchPath stands for ansible_search_path there.
type searchPath string

// allVariables stands for the variable vars.
type allVariables struct{}

// magic returns the magic variables that are worked out rather than stored.
func (s *Scope) magic(name string) (any, bool) {
	switch name {
	case "groups":
		if s.groups == nil {
			s.groups = s.manager.Inventory.Groups()
		}
		return s.manager.Foresight.withDoubts(s.groups), true
	case "playbook_dir":
		return s.place.Play.BaseDir, true
	case "omit":
		return value.Omit, true
	case "hostvars":
		return s.generation(), !s.detached
	case "vars":
		return allVariables{}, true
	case "ansible_search_path":
		return searchPath(strings.Join(s.place.SearchPath, "\x00")), !s.ofHostvars
	}
	if s.host == nil {
		return nil, false
	}
	switch name {
	case "inventory_hostname":
		return s.hostname, true
	case "inventory_hostname_short":
		if strings.Trim(s.host.Name, "0123456789.") == "" {
			return s.host.Name, true
		}
		short, _, _ := strings.Cut(s.host.Name, ".")
		return short, true
	case "group_names":
		return s.view.GroupNames, true
	}
	return nil, false
}

// Written lists the dictionaries in scope that come from the content and the inventory.
func (s *Scope) Written() []*value.Dict {
	place := s.place
	written := slices.Concat(place.RoleDefaults, place.RoleVars, place.TaskVars, place.RoleParams, s.varsFiles,
		[]*value.Dict{s.play.vars, s.manager.Extra})
	for _, layer := range s.view.Layers {
		written = append(written, layer.Vars)
	}
	return written
}

// Names lists every variable in scope, from the lowest precedence to the highest.
func (s *Scope) Names() []string {
	s.reads.impure++ // the cache cannot record that no other name is bound
	names := value.NewDict(0)
	add := func(list ...string) {
		for _, name := range list {
			names.Set(name, nil)
		}
	}
	addLayers := func(layers ...*value.Dict) {
		for _, layer := range layers {
			add(layer.Names()...)
		}
	}
	addLayers(s.play.roleDefaults)
	addLayers(s.place.RoleDefaults...)
	for _, layer := range s.view.Layers {
		addLayers(layer.Vars)
	}
	if h := s.state; h != nil {
		add(hostMagic...)
		h.mu.RLock()
		if s.manager.Settings.InjectFacts {
			add(slices.DeleteFunc(h.facts.Names(), isReserved)...)
		}
		add(h.bound...)
		h.mu.RUnlock()
	}
	addLayers(slices.Concat([]*value.Dict{s.play.vars, s.play.roleVars}, s.varsFiles, s.place.RoleVars, s.place.TaskVars, s.place.RoleParams)...)
	addLayers(s.manager.Extra, s.manager.addedExtra.Load(), s.manager.Magic, s.play.magic, s.place.RoleMagic)
	add(commonMagic...)
	if !s.ofHostvars {
		add("hostvars")
	}
	for _, local := range slices.Concat(s.place.IncludeParams, s.locals) {
		addLayers(local.Vars)
	}
	return names.Names()
}
