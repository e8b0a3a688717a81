package executor

import (
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/vars"
)

// delegatedVars is the variable ansible_delegated_vars. Its one key is the delegate's name.
type delegatedVars struct{ delegate *delegateVariables }

func (d delegatedVars) TypeName() string { return "dict" }
func (d delegatedVars) Repr() string     { return value.Repr(value.DictOf(d.delegate.host, d.delegate)) }
func (d delegatedVars) Keys() []string   { return []string{d.delegate.host} }

func (d delegatedVars) Lookup(host string) (any, bool, error) {
	if host != d.delegate.host {
		return nil, false, nil
	}
	return d.delegate, true, nil
}

// delegateVariables is the variables of a delegate, as the delegated task reads them.
type delegateVariables struct {
	job           *job
	host          string
	scope, reader *vars.Scope
}

func (d *delegateVariables) TypeName() string { return "dict" }
func (d *delegateVariables) Repr() string     { return "<the variables of " + d.host + ">" }
func (d *delegateVariables) Keys() []string   { return d.scope.Names() }

// Lookup passes the taint of what it reads on to the reader, whose cache cannot follow it here.
func (d *delegateVariables) Lookup(name string) (any, bool, error) {
	mark := d.scope.Mark()
	v, found, err := d.scope.Get(name)
	if !found {
		v = d.implied(name)
		found = v != nil
	}
	taint := d.scope.TaintSince(mark)
	if taint&vars.Untrusted != 0 {
		d.reader.MarkUntrusted()
	}
	if taint&vars.Secret != 0 {
		d.reader.MarkSecret()
	}
	d.reader.MarkImpure()
	return v, found, err
}

// implied returns a connection variable that the delegate does not define, or nil.
func (d *delegateVariables) implied(name string) any {
	raw := d.job.connectionVariableOf(d.host, d.scope, name)
	if v, err := d.scope.Value(raw); err == nil {
		return v
	}
	return raw
}
