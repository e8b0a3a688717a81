package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// From this verbosity on, each login is traced.
const loginVerbosity = 4

// targetOptions reads the options of Ansible's connection, become and shell plugins for a task and a host.
// A variable wins over a keyword, and that over the command line and ansible.cfg.
type targetOptions struct {
	settings            *config.Settings
	task                *expand.Task
	bridge              *pybridge.Bridge
	keywords, variables rules.Keywords
}

func (o *targetOptions) variable(names ...string) *value.Entry {
	return variable(o.variables.Scope, names...)
}

func (o *targetOptions) text(otherwise string, names ...string) string {
	return o.variables.Text(o.variable(names...), otherwise)
}

func (o *targetOptions) textOrKeyword(keyword expand.Keyword, otherwise string, names ...string) string {
	if set := o.variable(names...); set != nil {
		return o.variables.Text(set, otherwise)
	}
	return o.keywords.Text(o.task.Keyword(keyword), otherwise)
}

// lines reads a list, or text that commas divide, as one item on each line.
func (o *targetOptions) lines(otherwise, name string) string {
	var given any = otherwise
	if set := o.variable(name); set != nil {
		given = o.variables.Value(set)
	}
	if text, isText := given.(string); isText {
		return strings.Join(value.Map(strings.Split(text, ","), strings.TrimSpace), "\n")
	}
	return strings.Join(value.Strings(given), "\n")
}

// plugin returns a setting of one plugin in the form of a keyword, or nil.
func (o *targetOptions) plugin(key string) *value.Entry {
	if text := o.settings.Plugin(key); text != "" {
		return &value.Entry{Key: key, Value: text}
	}
	return nil
}

func (o *targetOptions) localLogin() remote.Login {
	seconds := o.variables.Int(o.variable("ansible_local_become_success_timeout"), 0)
	return remote.Login{Local: true, Timeout: time.Duration(seconds) * time.Second}
}

func (o *targetOptions) sshLogin(host string) remote.Login {
	s := o.settings
	login := remote.Login{
		Address:         o.text(host, "ansible_host", "ansible_ssh_host"),
		Port:            o.variables.Int(o.variable("ansible_port", "ansible_ssh_port"), o.keywords.Int(o.task.Keyword(expand.Port), s.RemotePort)),
		User:            o.textOrKeyword(expand.RemoteUser, s.RemoteUser, "ansible_user", "ansible_ssh_user"),
		Password:        o.text(s.Password, "ansible_password", "ansible_ssh_pass", "ansible_ssh_password"),
		PasswordPrompt:  o.text(s.SSHPassPrompt, "ansible_sshpass_prompt"),
		PKCS11Provider:  o.text(s.PKCS11Provider, "ansible_ssh_pkcs11_provider"),
		KeyFile:         o.text(s.PrivateKeyFile, "ansible_private_key_file", "ansible_ssh_private_key_file"),
		Key:             o.text(s.PrivateKey, "ansible_private_key", "ansible_ssh_private_key"),
		Passphrase:      o.text(s.PrivateKeyPassphrase, "ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase"),
		FirstSSHArgs:    o.text(s.SSHArgs, "ansible_ssh_args"),
		SSHArgs:         strings.TrimSpace(o.text(s.SSHCommonArgs, "ansible_ssh_common_args") + " " + o.text(s.SSHExtraArgs, "ansible_ssh_extra_args")),
		SSHExecutable:   o.text(s.SSHExecutable, "ansible_ssh_executable"),
		HostKeyChecking: o.variables.Bool(o.variable("ansible_host_key_checking", "ansible_ssh_host_key_checking"), s.HostKeyChecking),
		Timeout:         time.Duration(o.variables.Int(o.variable("ansible_timeout", "ansible_ssh_timeout"), s.Timeout)) * time.Second,
		Retries:         o.variables.Int(o.variable("ansible_ssh_retries"), s.SSHRetries),
		RemoteTmp:       o.text(s.RemoteTmp, "ansible_remote_tmp"),
		SystemTmp:       o.lines(s.SystemTmp, "ansible_system_tmpdirs"),
		Traced:          s.Verbosity >= loginVerbosity || o.variables.Int(o.variable("ansible_ssh_verbosity"), s.SSHVerbosity) > 0,
	}
	if o.text(s.PasswordMechanism, "ansible_ssh_password_mechanism") == "disable" {
		login.Password = ""
	}
	return login
}

// paramikoLogin lays that plugin's own options over those that it shares with ssh.
func (o *targetOptions) paramikoLogin(login remote.Login) remote.Login {
	// Its variable wins over the shared ones, but its setting only over the shared setting.
	own := func(name, key string, shared ...*value.Entry) *value.Entry {
		if set := o.variable("ansible_paramiko_" + name); set != nil || cmp.Or(shared...) != nil {
			return set
		}
		return o.plugin("paramiko_connection." + key)
	}
	v := &o.variables
	login.Address = o.text(login.Address, "ansible_paramiko_host")
	login.Password = o.text(login.Password, "ansible_paramiko_pass", "ansible_paramiko_password")
	login.Port = v.Int(own("port", "remote_port", o.variable("ansible_port", "ansible_ssh_port"), o.task.Keyword(expand.Port)), login.Port)
	login.User = v.Text(own("user", "remote_user", o.variable("ansible_user", "ansible_ssh_user"), o.task.Keyword(expand.RemoteUser)), login.User)
	login.KeyFile = v.Text(own("private_key_file", "private_key_file", o.variable("ansible_private_key_file", "ansible_ssh_private_key_file")), login.KeyFile)
	checking := own("host_key_checking", "host_key_checking", o.variable("ansible_host_key_checking", "ansible_ssh_host_key_checking"))
	login.HostKeyChecking = v.Bool(checking, login.HostKeyChecking)
	login.Timeout = time.Duration(v.Int(own("timeout", "timeout", o.variable("ansible_ssh_timeout")), int(login.Timeout/time.Second))) * time.Second
	if command := v.Text(own("proxy_command", "proxy_command"), ""); command != "" {
		login.FirstSSHArgs = shlex.Join([]string{"-o", "ProxyCommand=" + command}) + " " + login.FirstSSHArgs
	}
	if v.Bool(o.plugin("paramiko_connection.host_key_auto_add"), false) {
		login.SSHArgs += " -o StrictHostKeyChecking=accept-new"
	}
	return login
}

func (o *targetOptions) become() remote.Become {
	s := o.settings
	if !o.variables.Bool(o.variable("ansible_become"), o.keywords.Bool(o.task.Keyword(expand.Become), s.Become)) {
		return remote.Become{}
	}
	written := o.textOrKeyword(expand.BecomeMethod, s.BecomeMethod, "ansible_become_method")
	method := spec.ShortName(written)
	own := "ansible_" + method
	setting := func(key, general string) string { return cmp.Or(s.Plugin(method+"_become_plugin."+key), general) }
	become := remote.Become{
		Method:     method,
		User:       o.textOrKeyword(expand.BecomeUser, setting("user", s.BecomeUser), "ansible_become_user", own+"_user"),
		Password:   o.text(setting("password", s.BecomePassword), "ansible_become_password", "ansible_become_pass", own+"_pass"),
		Executable: o.textOrKeyword(expand.BecomeExe, setting("executable", s.BecomeExe), "ansible_become_exe", own+"_exe"),
		Flags:      o.textOrKeyword(expand.BecomeFlags, setting("flags", s.BecomeFlags), "ansible_become_flags", own+"_flags"),
	}
	if !remote.IsBuiltInBecome(method) && o.bridge != nil {
		return o.withPlugin(become, written)
	} else if method == "sudo" {
		become.Dir = o.text(setting("chdir", ""), "ansible_sudo_chdir")
	} else {
		become.Prompts = o.lines(setting("localized_prompts", ""), own+"_prompt_l10n")
	}
	return become
}

// checkShell refuses the shells of Windows. gplay's command lines suit all the others alike.
func (o *targetOptions) checkShell() error {
	shell := o.text("sh", "ansible_shell_type")
	if slices.Contains([]string{"powershell", "cmd"}, spec.ShortName(shell)) && !o.task.Is(spec.NoAgent) {
		return fmt.Errorf("gplay does not implement ansible_shell_type '%s': only raw tasks can run on such a host", shell)
	}
	return nil
}
