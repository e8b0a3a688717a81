package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/event"
)

const (
	defaultRetries = 3
	defaultDelay   = 5
)

// pass is a Pass while it runs.
type pass struct {
	Pass
	x    *Executor
	job  *job
	task *expand.Task

	earlier []*Pass // of the same loop
	badArgs bool    // the arguments could not be evaluated
	isFinal bool    // the latest attempt ended in a finalError
	link    link

	changesInventory bool // which the result says only once its verdicts have been reached
	judgedLate       bool // and a failed_when that holds only then fails nothing
}

func (j *job) newPass(scope *vars.Scope) *pass {
	p := &pass{x: j.x, job: j, task: j.task, Pass: Pass{Result: event.Result{Task: j.start, Host: j.host.Name, Module: j.task.Module}, Scope: scope}}
	p.link = link{x: j.x, pass: p, task: j.task}
	return p
}

func (p *pass) run(ctx context.Context) *Pass {
	if p.x.Foresight != nil && p.Forecast == nil {
		return p.foresee(ctx)
	}
	if ended := p.begin(); ended != nil {
		return ended
	}
	var err error
	if p.Module.Kind == routing.Flow {
		err = p.flow()
	} else {
		err = p.attempts(ctx)
	}
	if err != nil {
		return p.fail(err)
	}
	if p.x.Level.TerseFailures && p.Data.Flag("failed") && !p.Data.Has("msg") {
		p.Data.Set("msg", event.NoMessage)
	}
	if p.changesInventory && !p.Data.Flag("failed") {
		p.ChangedLate = !p.Data.Flag("changed")
		p.Data.Set("changed", true)
		p.judge()
		p.judgedLate = p.Err == nil
	}
	return p.finish()
}

// begin does all that comes before the action. It returns the pass if that has ended it.
func (p *pass) begin() *Pass {
	p.job.limitEvaluations(p.Scope)
	if p.task.Is(spec.Steers) {
		return p.meta()
	}
	// The delegate is worked out before when. Older levels forgive an undefined one if the task is skipped.
	delegateErr := p.resolveDelegate()
	if delegateErr != nil && (!vars.IsUndefined(delegateErr) || p.x.Level.StrictDelegate && !p.x.Level.Unpinned) {
		return p.fail(delegateErr)
	}
	runs, err := p.shouldRun()
	if err == nil && !runs {
		return p.finish()
	}
	if err = cmp.Or(err, delegateErr); err != nil {
		return p.fail(err)
	}
	if err := p.prepare(); err != nil {
		return p.fail(err)
	}
	return nil
}

// meta decides whether a meta action happens, which is all that is needed of its keywords.
func (p *pass) meta() *Pass {
	runs, err := true, error(nil)
	if rules.HeedsWhen(p.task) || p.task.IsLeftOut() {
		runs, err = p.shouldRun()
	} else if len(p.task.When) > 0 {
		p.job.warn(p.task.At, "", "%s task does not support when conditional", p.task.Args.Text(spec.RawParams))
	}
	if runs && err == nil {
		p.Data, err = value.DictOf("changed", false), p.evaluateArgs()
	}
	if err != nil {
		return p.fail(err)
	}
	return p.finish()
}

// prepare evaluates what the action needs before it starts.
func (p *pass) prepare() error {
	k := rules.Keywords{Scope: p.Scope}
	p.link.check = k.Bool(p.task.Keyword(expand.CheckMode), p.x.Check)
	p.Diff = k.Bool(p.task.Keyword(expand.Diff), p.x.Settings.Diff)
	p.link.async = time.Duration(k.Int(p.task.Keywords.Entry("async"), 0)) * time.Second
	p.Notify = value.Strings(k.Value(p.task.Keyword(expand.Notify)))
	k.Bool(p.task.Keyword(expand.IgnoreErrors), false) // a bad value is refused even if nothing fails
	k.Bool(p.task.Keyword(expand.NoLog), false)
	k.Bool(p.task.Keyword(expand.RunOnce), false)
	if p.defers(k.Err, blind) {
		k.Err = nil
	}
	if err := cmp.Or(k.Err, p.resolveAction()); err != nil {
		return err
	}
	if err := p.evaluateArgs(); err != nil {
		p.badArgs = true
		return err
	}
	if p.Module.Kind != routing.Flow || p.x.Level.IncludesValidated && !p.x.Level.Unpinned {
		defaultsErr := p.call().CheckAllDefaults()
		environment, secret, err := p.call().Environment(p.Scope.Warn)
		if p.defers(err, astray) {
			err = nil
		}
		if p.link.environment, p.Taint = environment, p.Taint|secret; defaultsErr != nil || err != nil {
			return cmp.Or(defaultsErr, err)
		}
	}
	return p.checkEmptyWords()
}

// flow hands an include over to the scheduler.
func (p *pass) flow() error {
	p.Data = value.DictOf("changed", false)
	inclusion, err := rules.Inclusion(p.task, p.Args, p.Scope)
	if err != nil {
		return err
	}
	if inclusion.Apply, err = p.call().Applied(); err != nil {
		return err
	}
	inclusion.Loop, p.Inclusion = p.Loop, inclusion
	if p.task.Is(spec.OfRole) {
		p.Data.Set("include_args", p.Args)
	} else {
		p.Data.Update(value.DictOf("include", p.Args.Text(spec.RawParams)+p.Args.Text("file"), "include_args", value.NewDict(0)))
	}
	return nil
}

// attempts runs the action until its until holds or its retries run out.
func (p *pass) attempts(ctx context.Context) error {
	k := rules.Keywords{Scope: p.Scope}
	until := playbook.ItemsOf(p.task.Keywords, "until")
	retries := k.Int(p.task.Keywords.Entry("retries"), -1)
	if retries < 0 && len(until) > 0 && k.Value(p.task.Keywords.Entry("retries")) == nil {
		retries = defaultRetries
	} else if retries < 0 || len(until) == 0 && !p.x.Level.RetriesAlone {
		retries = 0
	}
	delay := k.Float(p.task.Keywords.Entry("delay"), defaultDelay)
	timeout := k.Int(p.task.Keyword(expand.Timeout), p.x.Settings.TaskTimeout)
	if p.Forecast != nil && (k.Err == nil || jinja.Awaits(k.Err) != "") { // a plan waits for nothing
		return p.foreseeAttempts(ctx, timeout, until, retries)
	} else if k.Err != nil {
		return k.Err
	}
	var waits *retryWaits
	if retries > 0 {
		waits = p.newRetryWaits(time.Duration(max(delay, 0) * float64(time.Second)))
	}
	scope := p.Scope
	defer func() { p.Scope = scope }()
	for attempt := 1; ; attempt++ {
		if err := p.journaledAttempt(ctx, timeout); err != nil || p.Data.Flag("unreachable") {
			return err
		}
		if p.isFinal {
			p.leaveUnjudged()
			return nil
		}
		if p.Data.Flag("skipped") && (p.Module.Is(spec.SkipIsFinal) || p.Module.Is(spec.CreatesIsFinal) && p.x.Level.CreatesEndsRetries) {
			p.Data.Delete("failed")
			p.leaveUnjudged()
			return nil
		}
		if retries > 0 {
			p.Data.Set("attempts", attempt)
		}
		if p.judge(); retries == 0 {
			return nil
		}
		done, unknown, err := !p.Data.Flag("failed"), (*rules.Unknown)(nil), error(nil)
		if len(until) > 0 {
			done, unknown, err = p.holdOfResult(until)
		}
		if err != nil || done {
			return err
		}
		if attempt > retries {
			p.Data.Set("attempts", retries)
			p.giveUp("until", unknown)
			return nil
		}
		if p.x.Uninterrupted.Err() != nil {
			return errInterrupted
		}
		p.Data.Set("retries", retries+1)
		if name := p.task.ResultName(); name != "" { // for what the action itself evaluates, such as assert's that
			p.Scope = scope.Overlay(value.DictOf(name, scope.Engine().Inert(p.registered())), vars.Untrusted)
		}
		p.finish()
		p.x.Emit(&event.Retry{Result: p.Result, Left: retries + 1 - attempt})
		if err := p.job.waitToStart(ctx, p.Scope, p.unlessReplayed(waits.next(attempt, retries))); err != nil {
			return err
		}
	}
}

// leaveUnjudged is for a result with which an action has ended the task outright. Up to 2.18 an item's has no changed.
func (p *pass) leaveUnjudged() {
	if p.IsItem && !p.x.Level.TerseFailures && !p.Data.Flag("changed") {
		p.Data.Delete("changed")
	}
}

// attempt runs the action once and sets Data. Its error is one that no retry or failed_when can mend.
func (p *pass) attempt(ctx context.Context, timeout int) error {
	var timedOut error
	if timeout > 0 {
		timedOut = &timeoutError{p.task.Action, timeout}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(timeout)*time.Second, timedOut)
		defer cancel()
		defer p.Scope.Timed()()
	}
	p.Err, p.Verdict, p.forgiven, p.sent, p.link.calledModule = nil, "", "", sentCall{}, false
	p.Undecided = nil
	result, err := p.link.invokeOrBridge(ctx)
	if err == nil && p.link.async > 0 {
		result, err = p.link.awaitJob(ctx, result)
	}
	if result == nil {
		result = value.NewDict(3)
	}
	p.Data = result
	var unreachable *remote.UnreachableError
	var fatal *fatalError
	switch {
	case timedOut != nil && (errors.Is(context.Cause(ctx), timedOut) || isTimeout(err)):
		p.Data = value.DictOf("timedout", value.DictOf("period", timeout))
		if p.link.target != nil {
			p.Warnings = append(p.Warnings, p.job.warn(p.task.At, remote.HalfDone, "The task was killed by its timeout"))
		}
		return timedOut
	case errors.As(err, &unreachable):
		p.Data = value.DictOf("unreachable", true, "msg", err.Error())
		if !p.IsItem || p.x.Level.LoopSaysUnreachable {
			p.Data.Set("changed", false)
		}
		return nil
	case errors.As(err, &fatal):
		return fatal.error
	case err != nil:
		if final, isFinal := errors.AsType[*finalError](err); isFinal {
			err, p.isFinal = final.error, true
		}
		p.Err = err
		result.Update(value.DictOf("failed", true, "msg", p.describe(err)))
	case !result.Has("failed"):
		rc := result.Get("rc")
		result.Set("failed", result.Has("rc") && !value.Equal(rc, 0) && rc != "0")
	}
	p.changesInventory = p.Membership != nil && result.Flag("changed") && !p.repeatsMembership()
	if !result.Has("changed") || p.Membership != nil {
		result.Set("changed", false)
	}
	if p.x.showsInvocation() {
		p.addInvocation(result)
	}
	if p.link.calledModule { // a failure of the controller's own gets one only if it stands
		p.addException()
	}
	return nil
}

func (p *pass) addException() {
	wentWrong := p.Data.Flag("failed") || p.Data.Flag("unreachable")
	if p.x.Level.FailuresHaveException && wentWrong && p.Data.Get("exception") == nil {
		p.Data.Set("exception", wire.NoTraceback)
	}
}

// fatalError marks an error from inside an action that ends the task at once, as a failure to
// become another user does.
type fatalError struct{ error }

func (e *fatalError) Unwrap() error { return e.error }

// finalError marks an action's failure that failed_when and until do not get to judge. A loop goes on after it.
type finalError struct{ error }

func (e *finalError) Unwrap() error { return e.error }

// fail ends the pass with an error of the controller's.
func (p *pass) fail(err error) *Pass {
	kept := p.Data.Get("timedout")
	if late, timedOut := errors.AsType[*timeoutError](err); timedOut {
		kept = value.DictOf("period", late.seconds)
	}
	p.Err, p.Raised, p.Effects.Shown, p.sent = err, true, false, sentCall{}
	p.Data = value.DictOf("failed", true, "msg", p.describe(err))
	if p.badArgs && errors.Is(err, jinja.ErrDivisionByZero) { // Ansible takes this for a crash, which does not end a loop
		p.Data.Set("exception", wire.NoTraceback)
	}
	if kept != nil {
		p.Data.Set("timedout", kept)
	}
	if p.x.Level.NativeTemplates {
		p.Data.Set("changed", false)
	}
	return p.finish()
}

// describe words an error for a result's msg. Playbooks compare that with Ansible's, so it names a
// place only for something undefined, as Ansible does, or where the task's own file is not at fault.
func (p *pass) describe(err error) string {
	if crash, crashed := errors.AsType[*pybridge.Crash](err); crashed && !p.x.Level.TerseFailures {
		return "Unexpected failure during module execution: " + crash.Text
	}
	var located *diag.Error
	if !errors.As(err, &located) || !located.At.Known() || error(located) != err { //nolint:errorlint // the outermost only
		return err.Error()
	}
	message := diag.Message(err)
	switch missing, undefined := errors.AsType[*templating.UndefinedError](err); {
	case undefined && p.badArgs && !p.x.Level.NativeTemplates:
		if missing.InVariable {
			message = "{{ " + missing.Path + " }}: " + message
		}
		message = "The task includes an option with an undefined variable. The error was: " + message
		if at := p.task.At; p.x.Settings.Strict {
			return fmt.Sprintf("%s\n\nThe error appears to be in '%s': line %d, column %d", message, at.File, at.Line, at.Column)
		}
	case !undefined && located.At.File == p.task.At.File:
		return message
	}
	return message + " (" + located.At.String() + ")"
}

// isNoLog evaluates no_log. One that cannot be evaluated hides the result, to be safe.
func (p *pass) isNoLog() bool {
	k, setting := rules.Keywords{Scope: p.Scope}, p.task.Keyword(expand.NoLog)
	return k.Bool(setting, p.x.Settings.NoLog) || k.Err != nil || setting != nil && p.Scope == nil
}

// isSecret reports whether what the task prints or returns may have been made from a secret.
func (p *pass) isSecret() bool {
	return (p.Taint|p.Loop.Taint)&vars.Secret != 0 || p.Err != nil && p.Scope != nil && p.Scope.FailedOnSecret()
}

// finish reads the status off the result.
func (p *pass) finish() *Pass {
	k := rules.Keywords{Scope: p.Scope}
	p.addException()
	p.NoLog, p.Secret = p.isNoLog() || p.Censored, p.isSecret()
	p.Changed, p.Result.Shown, p.Ignored = p.Data.Flag("changed"), p.Effects.Shown, false
	switch {
	case p.Data.Flag("unreachable"):
		p.Status, p.Ignored = event.Unreachable, k.Bool(p.task.Keyword(expand.IgnoreUnreachable), false)
	case p.Data.Flag("failed") && (p.Err != nil || p.Data.Get("failed_when_result") != false && !p.judgedLate): // failed_when outranks until
		p.Status, p.Ignored = event.Failed, k.Bool(p.task.Keyword(expand.IgnoreErrors), false)
	case p.Data.Flag("skipped"):
		p.Status = event.Skipped
	default:
		p.Status = event.OK
	}
	return &p.Pass
}

// resolveAction finds the module of a task whose action is a template.
func (p *pass) resolveAction() error {
	if !value.HasTemplateSyntax(p.task.Action) {
		return nil
	}
	name, err := p.Scope.Value(value.Trusted(p.task.Action, p.task.ActionAt))
	if err != nil {
		return err
	}
	if p.Module, err = p.x.Router.Resolve(value.Str(name), p.task.Collections, p.task.ActionAt); err == nil && p.Module.Kind == routing.Flow {
		return diag.Errorf(p.task.ActionAt, "'%s' cannot be chosen by a template", p.Module.Name)
	}
	return err
}

func (p *pass) call() rules.Call {
	call := rules.Call{Task: p.task, Module: p.Module, Scope: p.Scope, Router: p.x.Router}
	if p.Forecast != nil {
		call.Sketch = p.sketchArgument
	}
	return call
}

func (p *pass) evaluateArgs() error {
	mark := p.Scope.Mark()
	args, err := p.call().Arguments()
	if err == nil {
		p.Args, p.Taint = args, p.Scope.TaintSince(mark)
	}
	return err
}
