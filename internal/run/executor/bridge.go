package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// invokeOrBridge gives a task to Ansible's Python module if gplay's own refuses one of its options.
func (l *link) invokeOrBridge(ctx context.Context) (*value.Dict, error) {
	l.refused = 0
	result, err := l.invoke(ctx, l.pass.Module, l.pass.Args.Clone())
	l.noteRefusal(result) // for an action that reached the Runner by itself
	if refusal, refused := errors.AsType[*spec.Refusal](err); refused {
		l.refused = refusal.Reason
	}
	unimplemented := l.refused == spec.Unimplemented
	if !unimplemented && l.refused != spec.UnknownOption || l.pass.Module.Kind == routing.Foreign || l.pass.Module.Is(spec.ControllerOnly) {
		return result, err
	}
	python := l.x.Router.Python(l.pass.Module)
	if python.Kind != routing.Foreign {
		if unimplemented && err == nil {
			result.Set("msg", result.Text("msg")+". Ansible's own module would run in its place, but "+python.Reason)
		}
		return result, err
	}
	bridged, bridgeErr := l.invoke(ctx, python, l.pass.Args.Clone())
	// An option that neither knows is a typo, for which gplay's own message has a suggestion.
	if !unimplemented && (refusesArguments(bridged) || neverStarted(bridged, bridgeErr)) {
		return result, err
	}
	return bridged, bridgeErr
}

// noteRefusal takes out of a result why a native module refused its arguments.
func (l *link) noteRefusal(result *value.Dict) {
	if reason, refused := result.Get(wire.RefusalKey).(int); refused {
		result.Delete(wire.RefusalKey)
		l.refused = spec.Reason(reason)
	}
}

// refusesArguments reports whether a Python module turned down its options. It names only its first
// complaint, and a misspelt option often shows first as a missing one.
func refusesArguments(result *value.Dict) bool {
	complaints := []string{"Unsupported parameters for (", "Invalid options for ", "missing required arguments", "of the following is required", "of the following are missing"}
	return slices.ContainsFunc(complaints, func(complaint string) bool { return strings.Contains(result.Text("msg"), complaint) })
}

// neverStarted reports whether a Python module failed before it could read its arguments.
func neverStarted(result *value.Dict, err error) bool {
	if err != nil {
		return !errors.As(err, new(*remote.UnreachableError))
	}
	return result.Flag("failed") && !result.Has(invocationKey)
}

// pythonLink is a link for a module or an action plugin that is not gplay's.
type pythonLink struct{ *link }

func (l *link) python() pythonLink { return pythonLink{l} }

func (l pythonLink) invokeForeign(ctx context.Context, module routing.Module, args *value.Dict) (*value.Dict, error) {
	if module.Plugin == "" {
		return l.sendForeign(ctx, module, l.NewCall(module.FullName, args))
	}
	_, target, err := l.Connection()
	if err != nil {
		return nil, err
	}
	shell, err := l.Shell()
	if err != nil {
		return nil, err
	}
	result, err := l.x.Bridge.RunAction(ctx, pybridge.Action{
		Plugin: module.Plugin, Task: l.taskAttributes(module, args), Connection: l.connectionAttributes(target, shell),
		Variables: l.pass.Scope, Tainted: l.pass.Taint&vars.Untrusted != 0, Host: &pluginHost{link: l.link, pythonOnly: l.x.Router.IsOwn(module.FullName)},
	})
	if errors.As(err, new(*pybridge.Crash)) {
		return nil, &fatalError{err}
	}
	if result.Flag("unreachable") {
		return nil, &remote.UnreachableError{Err: errors.New(result.Text("msg"))}
	}
	l.pass.Effects.Shown = l.pass.Effects.Shown || result.Flag("_ansible_verbose_always")
	wire.DropPrivateKeys(result)
	return result, err
}

func (l pythonLink) sendForeign(ctx context.Context, module routing.Module, call *wire.Call) (result *value.Dict, err error) {
	if call.Foreign, err = l.foreign(module); err != nil {
		return nil, err
	}
	result, err = l.Send(ctx, call)
	// The delegate's Python says nothing of the host that would get the fact.
	if facts := result.Dict("ansible_facts"); facts != nil && l.pass.runsOn() != cmp.Or(l.pass.FactsHost, l.pass.Host) {
		if facts.Delete(wire.DiscoveredPython) && facts.Len() == 0 {
			result.Delete("ansible_facts")
		}
	}
	for name, v := range result.All() {
		if name != "ansible_facts" {
			dropInternalKeys(v)
		}
	}
	deprecations, _ := value.Items(result.Get("deprecations"))
	for _, deprecation := range deprecations {
		if about, isMapping := deprecation.(*value.Dict); isMapping && !call.NoLog {
			l.x.Warn(module.FullName + ": " + about.Text("msg"))
		}
	}
	return result, err
}

// foreign returns what the host needs to run a module that is not native.
func (l pythonLink) foreign(module routing.Module) (*wire.Foreign, error) {
	shell, err := l.Shell()
	if err != nil {
		return nil, err
	}
	k := rules.Keywords{Scope: l.delegate}
	openFiles := k.Int(variable(l.delegate, "ansible_python_module_rlimit_nofile"), l.x.Settings.PythonOpenFiles)
	foreign, err := l.x.Bridge.Complete(&wire.Foreign{Path: module.Path, Interpreters: l.interpreters(), Shell: shell, OpenFiles: openFiles})
	if err = cmp.Or(k.Err, err); err != nil {
		return nil, &fatalError{err}
	}
	return foreign, nil
}

// dropInternalKeys takes Ansible's private keys out of a value, such as a module's echo of its arguments.
func dropInternalKeys(v any) {
	value.Holds(v, func(part any) bool {
		if d, isDict := part.(*value.Dict); isDict {
			wire.DropPrivateKeys(d)
		}
		return false
	})
}

func (l pythonLink) interpreters() map[string]string {
	interpreters := map[string]string{"python": l.x.Settings.PythonInterpreter}
	// As in Ansible, the implicit localhost uses the Python that has the controller's libraries.
	if host := l.x.Inventory.Host(l.pass.runsOn()); host != nil && host.Implicit {
		interpreters["python"] = cmp.Or(l.x.Router.Plugins.Ansible.Python(), interpreters["python"])
	}
	for _, program := range []string{"python", "sh", "bash", "perl", "ruby", "php", "node", "lua"} {
		if v, found, err := l.delegate.Var("ansible_" + program + "_interpreter"); found && err == nil && v != nil {
			interpreters[program] = value.Str(v)
		}
	}
	if python := interpreters["python"]; python == "" || strings.HasPrefix(python, "auto") {
		interpreters["python"], _ = l.Fact(wire.DiscoveredPython).(string)
	}
	return interpreters
}

func (l pythonLink) taskAttributes(module routing.Module, args *value.Dict) *value.Dict {
	environment := value.NewDict(len(l.environment))
	for _, pair := range l.environment {
		name, text, _ := strings.Cut(pair, "=")
		environment.Set(name, text)
	}
	written := module.FullName
	if module.FullName == l.task.Module.FullName && !value.HasTemplateSyntax(l.task.Action) {
		written = l.task.Action
	}
	k := rules.Keywords{Scope: l.pass.Scope}
	return value.DictOf(
		"name", l.pass.Task.Name, "action", written, "resolved_action", module.FullName, "args", args, "collections", l.task.Collections,
		"check_mode", l.check, "diff", l.pass.Diff, "no_log", l.pass.isNoLog(), "environment", value.NewList(environment),
		"async_val", int(l.async/time.Second), "poll", k.Int(l.task.Keywords.Entry("poll"), l.x.Settings.PollInterval),
		"delegate_to", value.OrNone(l.pass.Delegate), "delegate_facts", l.pass.FactsHost != "", "_uuid", fmt.Sprintf("%p", l.task),
	)
}

// connectionAttributes leaves the passwords out: gplay makes the connection.
func (l pythonLink) connectionAttributes(to remote.Target, shell string) *value.Dict {
	connection := cmp.Or(string(to.Container.Kind), "ssh")
	if to.Local {
		connection, to.User = "local", transport.LocalUser()
	}
	return value.DictOf(
		"connection", connection, "remote_addr", cmp.Or(to.Address, l.pass.runsOn()), "port", value.OrNone(to.Port),
		"remote_user", value.OrNone(to.User), "connection_user", value.OrNone(to.User), "private_key_file", value.OrNone(to.KeyFile), "timeout", l.x.Settings.Timeout,
		"become", to.Become.Method != "", "become_method", value.OrNone(to.Become.Method), "become_user", value.OrNone(to.Become.User),
		"executable", shell, "shell", nil, "password", nil, "network_os", nil,
		"check_mode", l.check, "diff", l.pass.Diff, "no_log", l.pass.isNoLog(), "verbosity", l.x.Settings.Verbosity,
	)
}
