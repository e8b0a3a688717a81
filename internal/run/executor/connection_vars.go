package executor

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// synonyms lists the variables that mean the same connection setting.
var synonyms = [][]string{
	{"ansible_host", "ansible_ssh_host"},
	{"ansible_user", "ansible_ssh_user"},
	{"ansible_port", "ansible_ssh_port"},
	{"ansible_timeout", "ansible_ssh_timeout"},
	{"ansible_private_key_file", "ansible_ssh_private_key_file"},
	{"ansible_connection"},
	{"ansible_shell_executable"},
}

// connectionVariable gives a task the connection variables that nothing defines, from their
// synonyms, its keywords and the settings, as Ansible does.
func (j *job) connectionVariable(scope *vars.Scope, name string) (raw any) {
	return j.connectionVariableOf(j.host.Name, scope, name)
}

// implyDelegate makes those variables describe the delegate, which is where the connection leads,
// and adds ansible_delegated_vars.
func (p *pass) implyDelegate() {
	delegate := &delegateVariables{job: p.job, host: p.Delegate, scope: p.link.delegate, reader: p.Scope}
	p.Scope.Imply(func(_ *vars.Scope, name string) any {
		if name == "ansible_delegated_vars" {
			return delegatedVars{delegate}
		}
		return delegate.implied(name)
	})
}

func (j *job) connectionVariableOf(host string, scope *vars.Scope, name string) (raw any) {
	if name == "ansible_python_interpreter" && j.host.Implicit {
		raw, _ = scope.Raw("ansible_playbook_python")
		return raw
	}
	i := slices.IndexFunc(synonyms, func(names []string) bool { return slices.Contains(names, name) })
	if i < 0 {
		return nil
	}
	usable := func(raw any) bool { // one that is made from this very variable cannot stand in for it
		template, isTemplate := raw.(*value.Template)
		return raw != nil && (!isTemplate || !strings.Contains(template.Source, name))
	}
	if set := variable(scope, synonyms[i]...); set != nil && usable(set.Value) {
		return set.Value
	}
	keyword := func(k expand.Keyword, setting any) any {
		if e := j.task.Keyword(k); e != nil && usable(expand.Innermost(e.Value)) {
			return expand.Innermost(e.Value)
		} else if value.Truthy(setting) {
			return setting
		}
		return nil
	}
	switch s := j.x.Settings; synonyms[i][0] {
	case "ansible_host":
		if j.host.Implicit && host == j.host.Name && j.task.Keyword(expand.DelegateTo) == nil {
			return "127.0.0.1"
		}
		return host
	case "ansible_user":
		return keyword(expand.RemoteUser, s.RemoteUser)
	case "ansible_port":
		return keyword(expand.Port, s.RemotePort)
	case "ansible_connection":
		return keyword(expand.Connection, s.Connection)
	case "ansible_timeout":
		return s.Timeout
	case "ansible_shell_executable":
		return s.Executable
	case "ansible_private_key_file":
		if s.PrivateKeyFile != "" {
			return s.PrivateKeyFile
		}
	}
	return nil
}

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
