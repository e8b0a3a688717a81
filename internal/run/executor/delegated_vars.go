package executor

import (
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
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

// Lookup evaluates the delegate's variable with those of the task's own host, as Ansible does.
func (d *delegateVariables) Lookup(name string) (any, bool, error) {
	if v, found, err := d.reader.Adopt(d.scope, name); found {
		return v, true, err
	}
	raw := d.implied(name)
	v, err := d.reader.Value(raw)
	return v, raw != nil, err
}

// implied returns a connection variable that the delegate does not define, as it is written, or nil.
func (d *delegateVariables) implied(name string) any {
	return d.job.connectionVariableOf(d.host, d.scope, name)
}
