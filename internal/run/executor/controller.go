package executor

import (
	"context"
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/modules"
)

const defaultShell = "/bin/sh"

func (p *pass) runModule(ctx context.Context, module routing.Module, args *value.Dict) (*value.Dict, error) {
	switch module.Kind {
	case routing.Action:
		if p.async > 0 && module.Is(spec.ControllerOnly|spec.Foreground) {
			return nil, &finalError{fmt.Errorf("This action (%s) does not support async.", p.task.Action)}
		}
		result, err := action.All()[module.Name].Run(ctx, &action.Task{
			Name: module.Name, Host: p.Host, Title: p.start.Name, At: p.task.At, Args: args, Controller: p, Effects: &p.Effects,
			Level: p.Level, Check: p.check, Diff: p.Diff, Verbosity: p.Settings.Verbosity,
		})
		judged := !p.Level.ActionErrorsAreFinal || p.Level.TemplateErrorsJudged && module.Is(spec.RendersSource)
		if err != nil && result == nil && (!module.Is(spec.Forgivable) || !judged) {
			err = &finalError{err}
		}
		return result, err
	case routing.Foreign:
		return p.invokeForeign(ctx, module, args)
	case routing.Native:
		if module.Is(spec.InShell) && args.Text("executable") == "" {
			if shell, err := p.Shell(); err != nil {
				return nil, err
			} else if shell != defaultShell {
				args.Set("executable", shell)
			}
		}
		return p.Send(ctx, p.NewCall(module.Name, args))
	}
	return nil, &fatalError{Unavailable(module, p.task.ActionAt)}
}

// Unavailable is the error for a module that exists but that gplay cannot run.
func Unavailable(module routing.Module, at diag.Pos) *diag.Error {
	return diag.Syntaxf(at, "the module %s is unavailable: %s", module.FullName, module.Reason)
}

// The methods below are the action.Controller.

func (p *pass) NewCall(module string, args *value.Dict) *wire.Call {
	return &wire.Call{
		Module: module, Args: args, Env: p.environment, Level: p.Level,
		Check: p.check, Diff: p.Diff, NoLog: p.isNoLog(), Verbosity: p.Settings.Verbosity, Async: p.async,
		Audit: p.audit(module),
	}
}

func (p *pass) Send(ctx context.Context, call *wire.Call) (*value.Dict, error) {
	runner, target, err := p.Connection()
	if err != nil {
		return nil, err
	}
	if target.Local && call.Dir == "" {
		call.Dir = p.BaseDir()
	}
	if call.Async > 0 || modules.Has(call, spec.PollsJob) {
		p.setAsyncDir(call)
	}
	call.NotesDaemons = !call.Check && p.Settings.Pacing > 0 && !p.inert
	p.noteSecretOptions(call)
	result, err := runner.Run(ctx, target, call)
	if err != nil {
		return nil, &fatalError{err}
	}
	p.noteCall(call, result)
	p.noteRefusal(result)
	p.calledModule = true
	if result.Has(wire.DaemonKey) {
		result.Delete(wire.DaemonKey)
		p.startedDaemon = true
	}
	for _, warning := range value.Strings(result.Get("warnings")) {
		if !call.NoLog {
			p.Warn(warning)
		}
	}
	return result, nil
}

func (p *pass) Dispatch(ctx context.Context, name string, args *value.Dict) (*value.Dict, error) {
	module, err := p.Router.Resolve(name, nil, p.task.ActionAt)
	if err != nil {
		return nil, err
	}
	withDefaults, err := p.moduleDefaults(module)
	if err != nil {
		return nil, err
	}
	withDefaults.Update(args)
	return p.invoke(ctx, module, withDefaults)
}

func (p *pass) Defaults(name string) (*value.Dict, error) {
	if len(p.task.ModuleDefaults) == 0 {
		return value.NewDict(0), nil // most tasks, which are spared the search for the module
	}
	module, err := p.Router.Resolve(name, nil, p.task.ActionAt)
	if err != nil {
		return nil, err
	}
	return p.moduleDefaults(module)
}

func (p *pass) Connection() (remote.Runner, remote.Target, error) {
	p.Scope.Blocking()
	if p.target == nil {
		target, err := p.Target(p.task, p.Scope, p.delegate, p.runsOn())
		if err != nil {
			return nil, target, &fatalError{err}
		}
		p.target = &target
	}
	return p.runner(), *p.target, nil
}

func (p *pass) Shell() (string, error) {
	k := Keywords{Scope: p.delegate}
	shell := k.Text(variable(p.delegate, "ansible_executable", "ansible_shell_executable"), p.Settings.Executable)
	if k.Err != nil {
		return "", &fatalError{k.Err}
	}
	return shell, nil
}

// Var reads how to treat a host from the host that the task runs on, and all else from the task's own.
func (p *pass) Var(name string) (any, bool, error) {
	if p.Delegate != "" && strings.HasPrefix(name, "ansible_") {
		return p.delegate.Var(name)
	}
	return p.Scope.Var(name)
}

func (p *pass) Fact(name string) any { return p.Vars.Facts(p.runsOn()).Get(name) }

func (p *pass) Environment() *action.Environment { return &p.Executor.Environment }
func (p *pass) BaseDir() string                  { return p.task.Context.Vars.Play.BaseDir }

func (p *pass) Decrypt(data []byte) ([]byte, error) {
	if vault.IsEncrypted(data) {
		p.Taint |= vars.Secret
	}
	return p.Files.Decrypt(data)
}

func (p *pass) noteSecretsSince(mark vars.Mark) { p.Taint |= p.Scope.TaintSince(mark) & vars.Secret }

func (p *pass) FindFile(subfolder, name string) (string, error) {
	return rules.FindFile(p.Scope, subfolder, name)
}

func (p *pass) OwnVariables() *vars.Scope { return p.Scope }

func (p *pass) RenderFile(path string, options *value.Dict) (string, error) {
	defer p.noteSecretsSince(p.Scope.Mark())
	return p.Scope.RenderFile(path, options, p.start)
}
