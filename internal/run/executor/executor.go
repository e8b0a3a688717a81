// Package executor runs one task for one host: its loop, conditions, retries and module.
// It changes no run state. What a task did comes back as an Outcome for the scheduler to apply.
package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/journal"
)

// Executor is safe for concurrent use.
type Executor struct {
	action.Environment
	Level   compat.Level
	Vars    *vars.Manager
	Router  *routing.Router
	Lookup  rules.Lookup
	Bridge  *pybridge.Bridge
	Runner  remote.Runner
	Double  Double           // nil outside role tests
	Journal *journal.Journal // nil if the run keeps none

	Foresight Foresight // nil outside a plan

	Check bool
	// Emit passes on what happens before a task ends: items, retries and polls.
	Emit func(event.Event)
	// Uninterrupted ends when nothing new may start, such as a further item or retry.
	Uninterrupted context.Context
	Watch         event.Watch

	pacer        pacer
	skippedLoops skippedLoops
	flights      flights
	situations   sync.Map // by host; see Situate
}

var errInterrupted = errors.New("the run was interrupted before this task had finished")

// Outcome is how a task ended on a host.
type Outcome struct {
	event.Result
	// Passes holds one entry for each item of a loop, or else one for the task. Of a loop in which every item
	// was skipped it may hold only the first and the last.
	Passes []*Pass
	// Unshown lists the items that are the scheduler's to show, as their result depends on other hosts'.
	Unshown []*Pass
	// Projected holds the values of register's mapping.
	Projected vars.Layer
	// Owed holds the notifications of an earlier go at the task, which a resume has done again.
	Owed []string

	skipped *skippedLoop // set if other hosts may have the same
}

// Pass is one run of a task's action: for one item of its loop, or the only one.
type Pass struct {
	event.Result
	action.Effects
	Scope *vars.Scope
	Args  *value.Dict // evaluated; nil if the task did not get that far
	Taint vars.Taint  // of Args
	Loop  vars.Layer

	FactsHost string // the delegate, under delegate_facts
	Notify    []string
	Inclusion *expand.Inclusion
	// Blanks holds the variables that set_fact took from the empty output of a task.
	Blanks map[string]*vars.BlankOutput
	// ChangedLate says that only the change to the inventory made the result a changed one.
	ChangedLate bool

	Err      error    // what failed the task on the controller, if anything did
	Verdict  string   // the keyword that failed a module which had succeeded: failed_when or until
	Warnings []string // gplay's own, for the failure report

	Undecided *rules.Unknown // the condition that came out neither true nor false, if one did
	Forecast  *Forecast      // nil outside a plan

	sent     sentCall
	forgiven string // the module's failure, if failed_when overruled one
}

// job is a task on a host.
type job struct {
	x     *Executor
	start *event.TaskStart
	task  *expand.Task
	host  *inventory.Host
	pace  *hostPace
	page  *journal.Page // nil if there is no journal
	edits *value.Dict   // the variables that were set in the debugger

	ahead   *Lookahead // nil if nothing may be sent before its turn
	looping *looping   // nil outside a loop
	scout   *scout     // set if the job is only being tried, before its turn

	supposed string // in a plan, the unknown on which it depends whether the loop gets to its next item
}

// Run runs a task. It calls blocking before anything that may take long. With no ahead, each call waits for its turn.
func (x *Executor) Run(ctx context.Context, start *event.TaskStart, host *inventory.Host, blocking func(), ahead *Lookahead) *Outcome {
	j := &job{x: x, start: start, task: start.Task, host: host, ahead: ahead, page: x.Journal.Begin(start.Entry, host)}
	return j.run(ctx, blocking)
}

// Redo runs a task again for the debugger, with other arguments, and with variables that come before all others.
func (x *Executor) Redo(ctx context.Context, start *event.TaskStart, host *inventory.Host, args, variables *value.Dict) *Outcome {
	task, written := *start.Task, *start.Task.Task
	task.Task, written.Args = &written, args.Clone()
	j := &job{x: x, start: start, task: &task, host: host, edits: variables.Clone(), page: x.Journal.Again(host.Name)}
	return j.run(ctx, func() {})
}

func (j *job) run(ctx context.Context, blocking func()) (outcome *Outcome) {
	x, start, host := j.x, j.start, j.host
	defer func() {
		if fault := recover(); fault != nil {
			outcome = single(j.newPass(nil).fail(fmt.Errorf("internal error in gplay: %v", fault)))
		}
		if j.ahead != nil {
			j.dropLostCalls()
		}
		if j.page != nil {
			outcome = j.closePage(ctx, outcome)
		}
		if x.Double != nil {
			x.Double.Ended(outcome)
		}
	}()
	j.pace = x.pacer.begin(start, host)
	if x.Watch.Starts && !j.task.Is(spec.Steers) {
		x.Emit(&event.HostStart{Task: start, Host: host.Name, Implicit: host.Implicit})
	}
	scope, err := x.Vars.Scope(host, &j.task.Context.Vars)
	if err != nil {
		return single(j.newPass(nil).fail(err))
	}
	if j.edits != nil {
		scope = scope.Overlay(j.edits, 0)
	}
	if j.page != nil {
		scope.SetInputs(j.page)
	} else if x.Double != nil {
		scope.SetInputs(x.Double.Inputs(start, host.Name))
	}
	scope.OnBlocking(blocking)
	scope.SetTurn(start)
	scope.Imply(j.connectionVariable)
	if (j.task.Keyword(expand.NoLog) != nil || j.x.Settings.NoLog) && j.newPass(scope).isNoLog() {
		scope.SetNoLog()
	}
	if j.task.LoopKey == "" {
		outcome = single(j.newPass(scope).run(ctx))
	} else {
		outcome = j.loopOrFollow(ctx, scope)
	}
	if j.task.Projections != nil {
		j.project(outcome, scope)
	}
	return outcome
}

// waitToStart passes the time before something starts, and fails if the run is interrupted by then.
func (j *job) waitToStart(ctx context.Context, scope *vars.Scope, wait time.Duration) error {
	x := j.x
	if j.ahead != nil && x.flights.of(j.host.Name) != nil {
		return nil // it has started
	}
	if wait > 0 {
		scope.Blocking()
		_ = x.Sleep(x.Uninterrupted, wait) // it fails only on an interrupt
	}
	if ctx.Err() != nil || x.Uninterrupted.Err() != nil {
		return errInterrupted
	}
	return nil
}

func single(p *Pass) *Outcome { return &Outcome{Result: p.Result, Passes: []*Pass{p}} }

func (j *job) warn(at diag.Pos, hint, format string, args ...any) string {
	warning := diag.Errorf(at, format, args...).WithHint(hint)
	if j.scout != nil {
		j.scout.isStopped = true
	} else {
		j.x.Vars.Warn(warning)
	}
	return warning.Msg
}
