package vars

import (
	"errors"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// hostvars is the variable of that name, as one scope reads it.
type hostvars struct{ reader *Scope }

func (h *hostvars) TypeName() string { return "HostVars" }
func (h *hostvars) Repr() string     { return reprOf(h) }
func (h *hostvars) Keys() []string   { return inventory.Names(h.reader.manager.Inventory.Hosts()) }

// Lookup gives a host's variables outside any play: its inventory, facts and extra vars.
func (h *hostvars) Lookup(name string) (any, bool, error) {
	reader, known := h.reader, h.reader.findings()
	entry := &hostVariables{reader: reader, hostFindings: known.of(name)}
	if entry.hostFindings != nil && reader.depth < maxNesting {
		return entry, true, nil
	}
	host := reader.manager.Inventory.Host(name)
	if host == nil {
		return nil, false, nil
	}
	if reader.depth >= maxNesting {
		return nil, true, errors.New("recursive loop detected in template: a variable is defined by itself through hostvars")
	}
	entry.hostFindings = &hostFindings{host: host}
	if err := entry.open(); err != nil {
		return nil, true, err
	}
	known.add(name, entry.hostFindings)
	return entry, true, nil
}

// variables is the variable vars: all of a scope.
type variables struct{ scope *Scope }

func (v *variables) TypeName() string                      { return "dict" }
func (v *variables) Repr() string                          { return reprOf(v) }
func (v *variables) Keys() []string                        { return v.scope.Names() }
func (v *variables) Lookup(name string) (any, bool, error) { return v.scope.Get(name) }

// hostVariables is one host's entry in hostvars.
type hostVariables struct {
	*hostFindings
	reader *Scope
	scope  *Scope // nil for as long as the findings serve
}

// open makes the scope. Where there are findings that has succeeded before, so it fails only if the inventory has just changed.
func (v *hostVariables) open() error {
	if v.scope != nil {
		return nil
	}
	reader := v.reader
	scope, err := reader.manager.Scope(v.host, reader.place.Play.outside)
	if err != nil {
		return err
	}
	scope.ofHostvars, scope.depth = true, reader.depth+1
	scope.reads.peeking, scope.reads.blocking, scope.reads.noLog = reader.reads.peeking, reader.reads.blocking, reader.reads.noLog
	scope.reads.clock, scope.reads.inputs, scope.reads.trial = reader.reads.clock, reader.reads.inputs, reader.reads.trial
	v.scope = scope
	return nil
}

func (v *hostVariables) TypeName() string { return "HostVarsVars" }

func (v *hostVariables) Repr() string {
	if v.open() != nil {
		return "{}"
	}
	return reprOf(&variables{v.scope})
}

func (v *hostVariables) Keys() []string {
	if v.open() != nil {
		return nil
	}
	return v.scope.Names()
}

// Lookup passes the taint and purity of what it reads on to the reader. The names need no
// record, because any change to a host's variables starts a new generation of hostvars.
func (v *hostVariables) Lookup(name string) (any, bool, error) {
	if name == "hostvars" || name == "vars" {
		return nil, false, nil
	}
	for _, known := range v.all() {
		if known.name == name {
			v.reader.reads.taint(known.taint)
			return known.value, true, nil
		}
	}
	if err := v.open(); err != nil {
		return nil, true, err
	}
	impure, mark := v.scope.reads.impure, v.scope.Mark()
	result, found, err := v.scope.Get(name)
	if found && err == nil && v.scope.reads.impure == impure && v.isSettled(name, result) {
		v.keep(finding{name, result, v.scope.TaintSince(mark)})
	}
	if u, undefined := result.(*jinja.Undefined); undefined && !u.Fatal && !v.scope.manager.Files.YAML.Level.NativeTemplates {
		result = v.asFarAsDefined(name)
	}
	if found {
		v.scope.state.noteShown(name, result)
	}
	v.reader.reads.impure += v.scope.reads.impure - impure
	v.reader.reads.taint(v.scope.TaintSince(mark))
	return result, found, err
}

// isSettled reports, without a walk through it, whether a variable's value can serve any reader.
func (v *hostVariables) isSettled(name string, result any) bool {
	switch result.(type) {
	case nil, bool, int, float64, string:
		return true
	case *value.Dict, *value.List:
		b, _ := v.scope.Binding(name)
		return b.Raw == result
	}
	return false
}

// asFarAsDefined leaves the templates that cannot be evaluated as text, as hostvars does up to 2.18.
// Ansible evaluates such text after all once set_fact has stored it. Text is never evaluated here,
// so set_fact evaluates the template itself, with the variables of its own task.
func (v *hostVariables) asFarAsDefined(name string) any {
	storing := v.reader.reads.storing
	v.reader.reads.storing = false // the template may read itself through hostvars
	defer func() { v.reader.reads.storing = storing }()
	v.reader.reads.impure++
	binding, _ := v.scope.Binding(name)
	return value.MapLeaves(binding.Raw, func(leaf any) any {
		if result, err := v.scope.ValueAsFarAsKnown(leaf); err == nil {
			return result
		}
		if storing {
			if result, err := v.reader.ValueAsFarAsKnown(leaf); err == nil {
				return result
			}
		}
		return value.Str(leaf)
	})
}

func reprOf(m value.Mapping) string {
	plain := value.NewDict(0)
	for _, key := range m.Keys() {
		if v, found, err := m.Lookup(key); found && err == nil {
			plain.Set(key, v)
		}
	}
	return value.Repr(plain)
}
