package executor

import (
	"cmp"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

func (p *pass) runsOn() string { return cmp.Or(p.Delegate, p.Host) }

func (p *pass) resolveDelegate() (err error) {
	p.link.delegate = p.Scope
	setting := p.task.Keyword(expand.DelegateTo)
	if setting == nil || p.task.IsLeftOut() {
		return nil
	}
	k := rules.Keywords{Scope: p.Scope}
	v := k.ValueOrOmit(setting)
	if p.defers(k.Err, blind) {
		p.Delegate = jinja.Placeholder
		return nil
	}
	if k.Err != nil || v == "" || v == nil {
		p.Delegate = value.Str(expand.Innermost(setting.Value))
		return cmp.Or[error](k.Err, diag.Errorf(*setting.At, "Empty hostname produced from delegate_to"))
	} else if v == value.Omit {
		return nil
	}
	p.Delegate = value.Str(v)
	host := p.x.Inventory.Host(p.Delegate)
	if host == nil {
		host = &inventory.Host{Name: p.Delegate}
	}
	if p.link.delegate, err = p.Scope.Delegate(host); err != nil {
		return err
	}
	p.implyDelegate()
	if k.Bool(p.task.Keyword(expand.DelegateFacts), false) {
		p.FactsHost = host.Name
	}
	address := rules.Keywords{Scope: p.link.delegate}
	p.Address = address.Text(variable(p.link.delegate, "ansible_host", "ansible_ssh_host"), "")
	return k.Err
}

// variable returns the last of the named variables that is set, in the form of a keyword.
// A fact does not count: a host has no say in how it is reached.
func variable(scope *vars.Scope, names ...string) *value.Entry {
	for _, name := range slices.Backward(names) {
		b, found := scope.Stated(name)
		if found && b.Source == vars.SourceFacts { // a plugin's names cannot all be reserved
			others := slices.DeleteFunc(scope.Bindings(name), func(b vars.Binding) bool { return b.Source == vars.SourceFacts })
			if found = len(others) > 0; found {
				b = others[0]
			}
		}
		if found && b.Source != vars.SourceImplied {
			return &value.Entry{Key: name, Value: b.Raw, At: b.At}
		}
	}
	return nil
}

// Target works out how a task reaches a host, whose variables are in onHost.
func (x *Executor) Target(task *expand.Task, scope, onHost *vars.Scope, host string) (to remote.Target, err error) {
	s := x.Settings
	o := &targetOptions{settings: s, task: task, bridge: x.Bridge, keywords: rules.Keywords{Scope: scope}, variables: rules.Keywords{Scope: onHost}}
	switch connection := playbook.ShortName(o.textOrKeyword(expand.Connection, s.Connection, "ansible_connection")); connection {
	case "local":
		to.Login = o.localLogin()
	case "ssh", "smart":
		to.Login = o.sshLogin(host)
		to.UseTTY = o.variables.Bool(o.variable("ansible_ssh_use_tty"), s.SSHUseTTY)
	case "paramiko", "paramiko_ssh":
		to.Login = o.paramikoLogin(o.sshLogin(host))
		to.UseTTY = o.variables.Bool(o.plugin("paramiko_connection.pty"), true)
	default:
		if to.Login, err = o.containerLogin(connection, host); err != nil {
			return to, err
		}
	}
	login := to.User
	if to.Become = o.become(); to.Local && to.Become.Method != "" {
		login = transport.LocalUser()
	}
	if to.Become.User == login && !s.BecomeSameUser {
		to.Become = remote.Become{}
	}
	for _, secret := range []string{to.Password, to.Key, to.Passphrase, to.Become.Password} {
		if secret != "" {
			x.Files.Secrets.AddKnown(secret)
		}
	}
	return to, cmp.Or(o.checkShell(), o.keywords.Err, o.variables.Err)
}
