package executor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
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

// link is a pass's way to its module and its host. It is the action.Controller.
type link struct {
	x    *Executor
	pass *pass
	task *expand.Task

	check       bool
	async       time.Duration
	environment []string
	delegate    *vars.Scope // the variables of the host that the task runs on
	target      *remote.Target

	// These are of the latest attempt.
	recording     *recording // nil unless it goes into the journal
	inert         bool       // it cannot start a daemon
	startedDaemon bool
	leftAtRest    bool // what it has started has nothing left to do
	calledModule  bool
	refused       spec.Reason
}

func (l *link) runModule(ctx context.Context, module routing.Module, args *value.Dict) (*value.Dict, error) {
	if l.pass.job.scout != nil && !mayBeTried(module) {
		return nil, vars.ErrInTrial
	}
	switch module.Kind {
	case routing.Action:
		if l.async > 0 && module.Is(spec.ControllerOnly|spec.Foreground) {
			return nil, &finalError{fmt.Errorf("This action (%s) does not support async.", l.task.Action)}
		}
		result, err := action.All()[module.Name].Run(ctx, &action.Task{
			Name: module.Name, Host: l.pass.Host, Title: l.pass.Task.Name, At: l.task.At, Args: args, Controller: l, Effects: &l.pass.Effects,
			Level: l.x.Level, Check: l.check, Verbosity: l.x.Settings.Verbosity,
		})
		judged := !l.x.Level.ActionErrorsAreFinal || l.x.Level.TemplateErrorsJudged && module.Is(spec.RendersSource)
		if err != nil && result == nil && (!module.Is(spec.Forgivable) || !judged) {
			err = &finalError{err}
		}
		return result, err
	case routing.Foreign:
		return l.python().invokeForeign(ctx, module, args)
	case routing.Native:
		if module.Is(spec.InShell) && args.Text("executable") == "" {
			if shell, err := l.Shell(); err != nil {
				return nil, err
			} else if shell != defaultShell {
				args.Set("executable", shell)
			}
		}
		return l.Send(ctx, l.NewCall(module.Name, args))
	}
	return nil, &fatalError{Unavailable(module, l.task.ActionAt)}
}

// Unavailable is the error for a module that exists but that gplay cannot run.
func Unavailable(module routing.Module, at diag.Pos) *diag.Error {
	return diag.Syntaxf(at, "the module %s is unavailable: %s", module.FullName, module.Reason)
}

func (l *link) NewCall(module string, args *value.Dict) *wire.Call {
	return &wire.Call{
		Module: module, Args: args, Env: l.environment, Level: l.x.Level,
		Check: l.check, Diff: l.pass.Diff, NoLog: l.pass.isNoLog(), Verbosity: l.x.Settings.Verbosity, Async: l.async,
		Audit: l.audit(module),
	}
}

func (l *link) Send(ctx context.Context, call *wire.Call) (*value.Dict, error) {
	runner, target, err := l.Connection()
	if err != nil {
		return nil, err
	}
	if target.Local && call.Dir == "" {
		call.Dir = l.BaseDir()
	}
	if call.Async > 0 || modules.Has(call, spec.PollsJob) {
		l.setAsyncDir(call)
	}
	call.NotesDaemons = !call.Check && l.x.paces() && !l.inert
	l.noteSecretOptions(call)
	if l.x.Watch.Diffs && l.task.Keyword(expand.Diff) == nil && !call.Diff && !call.NoLog && call.Async == 0 && modules.Has(call, spec.OnlyFiles) {
		call.Diff, call.DiffAside = true, true
	}
	result, err := runner.Run(ctx, target, call)
	if err != nil {
		return nil, &fatalError{err}
	}
	if call.DiffAside {
		l.pass.DiffAside = result.Get(wire.DiffKey)
		result.Delete(wire.DiffKey)
	}
	l.noteCall(call, result)
	l.noteRefusal(result)
	l.calledModule = true
	if result.Has(wire.DaemonKey) {
		l.leftAtRest = !result.Flag(wire.DaemonKey)
		l.startedDaemon = l.startedDaemon || !l.leftAtRest
		result.Delete(wire.DaemonKey)
	}
	for _, warning := range value.Strings(result.Get("warnings")) {
		if !call.NoLog {
			l.x.Warn(warning)
		}
	}
	return result, nil
}

func (l *link) Dispatch(ctx context.Context, name string, args *value.Dict) (*value.Dict, error) {
	module, err := l.x.Router.Resolve(name, nil, l.task.ActionAt)
	if err != nil {
		return nil, err
	}
	withDefaults, err := l.pass.call().Defaults(module)
	if err != nil {
		return nil, err
	}
	withDefaults.Update(args)
	return l.invoke(ctx, module, withDefaults)
}

func (l *link) Defaults(name string) (*value.Dict, error) {
	if len(l.task.ModuleDefaults) == 0 {
		return value.NewDict(0), nil // most tasks, which are spared the search for the module
	}
	module, err := l.x.Router.Resolve(name, nil, l.task.ActionAt)
	if err != nil {
		return nil, err
	}
	return l.pass.call().Defaults(module)
}

func (l *link) Connection() (remote.Runner, remote.Target, error) {
	l.pass.Scope.Blocking()
	if l.target == nil {
		target, err := l.x.Target(l.task, l.pass.Scope, l.delegate, l.pass.runsOn())
		if err != nil {
			return nil, target, &fatalError{err}
		}
		l.target = &target
	}
	if l.recording != nil {
		l.recording.Runner = l.runner()
		return l.recording, *l.target, nil
	}
	return l.runner(), *l.target, nil
}

func (l *link) Shell() (string, error) {
	k := rules.Keywords{Scope: l.delegate}
	shell := k.Text(variable(l.delegate, "ansible_executable", "ansible_shell_executable"), l.x.Settings.Executable)
	if k.Err != nil {
		return "", &fatalError{k.Err}
	}
	return shell, nil
}

// Var reads how to treat a host from the host that the task runs on, and all else from the task's own.
func (l *link) Var(name string) (any, bool, error) {
	if l.pass.Delegate != "" && strings.HasPrefix(name, "ansible_") {
		return l.delegate.Var(name)
	}
	return l.pass.Scope.Var(name)
}

func (l *link) Fact(name string) any { return l.x.Vars.Facts(l.pass.runsOn()).Get(name) }

func (l *link) Environment() *action.Environment { return &l.x.Environment }
func (l *link) BaseDir() string                  { return l.task.Context.Vars.Play.BaseDir }

func (l *link) Decrypt(data []byte) ([]byte, error) {
	if vault.IsEncrypted(data) {
		l.pass.Taint |= vars.Secret
	}
	return l.x.Files.Decrypt(data)
}

func (l *link) noteSecretsSince(mark vars.Mark) {
	l.pass.Taint |= l.pass.Scope.TaintSince(mark) & vars.Secret
}

func (l *link) FindFile(subfolder, name string) (string, error) {
	path, err := rules.FindFile(l.pass.Scope, subfolder, name)
	if l.recording != nil && err == nil {
		l.recording.answer.Sources = append(l.recording.answer.Sources, path)
	}
	return path, err
}

func (l *link) OwnVariables() *vars.Scope { return l.pass.Scope }

func (l *link) RenderFile(path string, options *value.Dict) (string, error) {
	defer l.noteSecretsSince(l.pass.Scope.Mark())
	text, err := l.pass.Scope.RenderFile(path, options, l.pass.Task)
	if l.pass.defers(err, sketchy) {
		return l.pass.sketchFile(path, options)
	}
	return text, err
}

// Delegation returns the name in delegate_to and the way to the task's own host.
func (l *link) Delegation() (string, remote.Target, error) {
	own, err := l.x.Target(l.task, l.pass.Scope, l.pass.Scope, l.pass.Host)
	return l.pass.Delegate, own, err
}
