package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/inventory"
	"github.com/gplay-project/gplay/internal/plan"
	"github.com/gplay-project/gplay/internal/playbook"
	"github.com/gplay-project/gplay/internal/remote"
	"github.com/gplay-project/gplay/internal/transport"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/vars"
)

func (p *pass) runsOn() string { return cmp.Or(p.Delegate, p.Host) }

func (p *pass) resolveDelegate() (err error) {
	p.delegate = p.Scope
	setting := p.task.Keyword(plan.DelegateTo)
	if setting == nil || p.task.LeftOut {
		return nil
	}
	k := Keywords{Scope: p.Scope}
	v := k.Value(setting)
	if k.Err != nil || v == "" {
		p.Delegate = value.Str(plan.Innermost(setting.Value))
		return cmp.Or[error](k.Err, diag.Errorf(*setting.At, "Empty hostname produced from delegate_to"))
	} else if v == nil {
		return nil
	}
	p.Delegate = value.Str(v)
	host := p.Inventory.Host(p.Delegate)
	if host == nil {
		host = &inventory.Host{Name: p.Delegate}
	}
	if p.delegate, err = p.Scope.Delegate(host); err != nil {
		return err
	}
	p.implyDelegate()
	if k.Bool(p.task.Keyword(plan.DelegateFacts), false) {
		p.FactsHost = host.Name
	}
	address := Keywords{Scope: p.delegate}
	p.Address = address.Text(variable(p.delegate, "ansible_host", "ansible_ssh_host"), "")
	return k.Err
}

// variable returns the last of the named variables that is set, in the form of a keyword.
func variable(scope *vars.Scope, names ...string) *value.Entry {
	for _, name := range slices.Backward(names) {
		if b, found := scope.Binding(name); found && b.Source != vars.SourceImplied {
			return &value.Entry{Key: name, Value: b.Raw, At: b.At}
		}
	}
	return nil
}

// Target works out how a task reaches a host, whose variables are in onHost. A variable wins
// over a keyword, and that over the command line and ansible.cfg.
func (x *Executor) Target(task *plan.Task, scope, onHost *vars.Scope, host string) (to remote.Target, err error) {
	s := x.Settings
	keywords, variables := Keywords{Scope: scope}, Keywords{Scope: onHost}
	text := func(otherwise string, names ...string) string {
		return variables.Text(variable(onHost, names...), otherwise)
	}
	both := func(keyword plan.Keyword, otherwise string, names ...string) string {
		if set := variable(onHost, names...); set != nil {
			return variables.Text(set, otherwise)
		}
		return keywords.Text(task.Keyword(keyword), otherwise)
	}
	switch connection := playbook.ShortName(both(plan.Connection, s.Connection, "ansible_connection")); connection {
	case "local":
		to.Local = true
	case "ssh", "smart", "paramiko", "paramiko_ssh":
		to.Login = remote.Login{
			Address:  text(host, "ansible_host", "ansible_ssh_host"),
			Port:     variables.Int(variable(onHost, "ansible_port", "ansible_ssh_port"), keywords.Int(task.Keyword(plan.Port), s.RemotePort)),
			User:     both(plan.RemoteUser, s.RemoteUser, "ansible_user", "ansible_ssh_user"),
			Password: text(x.Password, "ansible_password", "ansible_ssh_pass", "ansible_ssh_password"),
			KeyFile:  text(s.PrivateKeyFile, "ansible_private_key_file", "ansible_ssh_private_key_file"),
			SSHArgs: strings.TrimSpace(text(s.SSHArgs, "ansible_ssh_args") + " " +
				text(s.SSHCommonArgs, "ansible_ssh_common_args") + " " + text(s.SSHExtraArgs, "ansible_ssh_extra_args")),
			SSHExecutable:   text(s.SSHExecutable, "ansible_ssh_executable"),
			HostKeyChecking: variables.Bool(variable(onHost, "ansible_host_key_checking", "ansible_ssh_host_key_checking"), s.HostKeyChecking),
			Timeout:         time.Duration(variables.Int(variable(onHost, "ansible_timeout", "ansible_ssh_timeout"), s.Timeout)) * time.Second,
			Retries:         variables.Int(variable(onHost, "ansible_ssh_retries"), s.SSHRetries),
			RemoteTmp:       text(s.RemoteTmp, "ansible_remote_tmp"),
		}
	default:
		return to, fmt.Errorf("gplay does not implement the connection '%s'; it has ssh and local", connection)
	}
	if variables.Bool(variable(onHost, "ansible_become"), keywords.Bool(task.Keyword(plan.Become), s.Become)) {
		method := both(plan.BecomeMethod, s.BecomeMethod, "ansible_become_method")
		method = method[strings.LastIndexByte(method, '.')+1:]
		own := "ansible_" + method
		to.Become = remote.Become{
			Method:     method,
			User:       both(plan.BecomeUser, s.BecomeUser, "ansible_become_user", own+"_user"),
			Password:   text(s.BecomePassword, "ansible_become_password", "ansible_become_pass", own+"_pass"),
			Executable: both(plan.BecomeExe, s.BecomeExe, "ansible_become_exe", own+"_exe"),
			Flags:      both(plan.BecomeFlags, s.BecomeFlags, "ansible_become_flags", own+"_flags"),
		}
		login := to.User
		if to.Local {
			login = transport.LocalUser()
		}
		if to.Become.User == login && !s.BecomeSameUser {
			to.Become = remote.Become{}
		}
	}
	for _, password := range []string{to.Password, to.Become.Password} {
		if password != "" {
			x.Files.Secrets.Add(password)
		}
	}
	return to, cmp.Or(keywords.Err, variables.Err)
}

// Delegation returns the name in delegate_to and the way to the task's own host.
func (p *pass) Delegation() (string, remote.Target, error) {
	own, err := p.Target(p.task, p.Scope, p.Scope, p.Host)
	return p.Delegate, own, err
}
