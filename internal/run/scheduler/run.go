// Package scheduler decides which task runs on which host, and when. It is the only part of a
// run that changes its state.
//
// A play is walked recursively with the set of hosts that are at each point, which is Ansible's
// lockstep. The free strategies walk it once for each host. The walk holds the run's lock
// except while tasks are executing, so its code reads as if it were single-threaded.
package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/failure"
	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/run/state"
)

// Ansible's exit statuses for a run.
const (
	StatusOK          = 0
	StatusFailed      = 2
	StatusUnreachable = 4
	StatusInterrupted = 99
)

var errStopped = errors.New("the run was stopped while this was being evaluated")

// Options says how to run.
type Options struct {
	Runner   remote.Runner
	Double   executor.Double // for role tests
	Observer event.Observer  // must be safe for concurrent use
	Watch    event.Watch
	CatchUp  CatchUp // may be nil
	// Journal may be nil. It must be the Inputs of the session's variables too.
	Journal *journal.Journal

	Foresight Foresight // nil outside a plan

	StartAtTask string
	Step        bool // ask before each task
	FlushCache  bool

	// Ask and Sleep are as in action.Environment. Nil means no terminal, and real time.
	Ask   func(ctx context.Context, prompt string, echo bool) (answer string, answered bool, err error)
	Sleep func(ctx context.Context, d time.Duration) error
	// ReadCommand reads a line for the task debugger. An error quits it, as nil does.
	ReadCommand func(ctx context.Context, prompt string) (string, error)
}

// Run is one run of one or more playbooks.
type Run struct {
	*session.Session
	options   Options
	executor  *executor.Executor
	interrupt context.CancelFunc
	halt      *haltRules

	mu            sync.Mutex
	state         *state.Run
	explainer     *failure.Explainer
	waitingFor    string       // the task to start at, until it is reached
	unsure        []membership // in a plan
	told          map[*expand.Teardown]bool
	queued        time.Duration // see event.Recap
	tooManyFailed bool          // max_fail_percentage has ended it, which outranks an unreachable host in its status
	allSpared     bool          // each host that the last batch lost has come through a rescue, so that their loss is no failure
	leftPlays     bool          // some were never started
}

// New prepares a run.
func New(p *session.Session, o Options) *Run {
	if o.Journal.Replays() {
		o.Observer = newPresent(o.Observer, o.Journal)
	}
	r := &Run{Session: p, options: o, state: state.New(p.Vars), waitingFor: o.StartAtTask, told: map[*expand.Teardown]bool{}}
	r.explainer = failure.NewExplainer(p)
	if o.Sleep == nil {
		o.Sleep = sys.Sleep
	}
	if o.Ask == nil {
		o.Ask = func(context.Context, string, bool) (string, bool, error) { return "", false, nil }
	}
	r.executor = &executor.Executor{
		Environment: action.Environment{
			Settings: p.Settings, Files: p.Files, Inventory: p.Inventory, Sleep: o.Sleep, Ask: o.Ask,
			Notice: func(text string) { r.emit(&event.Notice{Text: text}) },
			Warn:   func(text string) { p.Warn(&diag.Error{Msg: text}) },
		},
		Level: p.Level, Vars: p.Vars, Router: p.Router, Bridge: p.Bridge, Lookup: p.RunLookup, Runner: o.Runner, Double: o.Double,
		Check: p.Check, Emit: r.emit, Watch: o.Watch, Foresight: o.Foresight, Journal: o.Journal,
	}
	r.executor.Uninterrupted, r.interrupt = context.WithCancel(context.Background())
	return r
}

func (r *Run) emit(e event.Event) { r.options.Observer.Observe(redacted(e, &r.Files.Secrets.Redactor)) }

// detail says what Ansible says at -vv about its own steps.
func (r *Run) detail(words ...string) {
	if r.Settings.Verbosity > 1 {
		r.emit(&event.Detail{Text: strings.Join(words, " ")})
	}
}

// Interrupt lets running tasks end and starts no other. It may be called from any goroutine.
func (r *Run) Interrupt() { r.interrupt() }

func (r *Run) apply(change state.Change) { r.state.Apply(change) }

func (r *Run) abort(err error) { r.apply(state.Abort{Err: err}) }

func (r *Run) count(m *member, counts event.Counts) {
	r.apply(state.Count{Host: m.record, Counts: counts})
}

// fail puts a host beyond rescue.
func (r *Run) fail(m *member) {
	m.failing = true
	r.writeOff(m)
}

// writeOff keeps a host out of the plays that follow.
func (r *Run) writeOff(m *member) {
	r.apply(state.Mark{Host: m.record, Standing: state.Failed})
	r.options.Journal.Lost(m.Name)
}

// Playbooks runs playbooks in turn, and returns the exit status. An error is a fault in the
// content that ends the run at once.
func (r *Run) Playbooks(ctx context.Context, playbooks []*expand.Playbook) (status int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() {
		if errors.Is(err, errQuit) {
			status, err = StatusInterrupted, nil
		} else if exit, exits := errors.AsType[Exit](err); exits {
			status, err = int(exit), nil
		}
	}()
	defer context.AfterFunc(ctx, r.Interrupt)()
	evaluating, stopEvaluating := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { stopEvaluating(errStopped) })()
	r.Vars.Context = evaluating
	if err := r.preflight(playbooks); err != nil {
		return 0, err
	}
	if r.options.FlushCache {
		hosts, _ := r.Hosts([]string{"all"})
		if r.Level.FlushCacheWhole {
			hosts = r.Inventory.Hosts()
		}
		r.apply(state.ClearFacts{Hosts: append(inventory.Names(hosts), "localhost")})
	}
	for i, playbook := range playbooks {
		started := time.Now()
		r.options.Journal.BeginPlaybook(i)
		if !r.announce(ctx, &event.PlaybookStart{Playbook: playbook}) {
			return 0, r.state.Fault()
		}
		for _, play := range playbook.Plays {
			var last []*inventory.Host
			if err == nil && !r.isStopped(ctx) {
				last, err = r.play(ctx, play)
			} else {
				r.leftPlays = true
			}
			if errors.Is(err, errStopped) && r.isStopped(ctx) {
				err = nil // an evaluation was cut short, and the content is not at fault
			}
			if err != nil || r.isStopped(ctx) {
				r.leaveUnfinished(play, last)
			}
		}
		if err != nil {
			r.report(playbooks, true)
			return 0, err
		}
		r.warnOfDroppedCallbacks() // of the roles that were included on the way
		recap := r.state.Recap()
		recap.Check, recap.Elapsed, recap.Queued = r.Check, time.Since(started), r.queued
		if !r.announce(ctx, recap) {
			return 0, r.state.Fault()
		}
		if status = r.status(ctx); status != StatusOK {
			r.writeRetryFile(playbook)
			break
		}
	}
	if r.waitingFor != "" {
		r.Warn(diag.Errorf(diag.Pos{}, "No matching task \"%s\" found", r.waitingFor).WithHint("--start-at-task can only follow static includes."))
	}
	r.report(playbooks, status != StatusOK)
	return status, nil
}

// leaveUnfinished notes the hosts of a play that was cut short, or else selects those of one that was never started.
func (r *Run) leaveUnfinished(play *expand.Play, hosts []*inventory.Host) {
	// A run that was stopped evaluates nothing more, but the report needs the play's hosts.
	moment, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	defer func(ctx context.Context) { r.Vars.Context = ctx }(r.Vars.Context)
	r.Vars.Context = moment
	if hosts == nil {
		hosts, _, _ = r.PlayHosts(play)
	}
	for _, host := range hosts {
		r.apply(state.Enlist{Name: host.Name})
		r.apply(state.Mark{Host: r.state.Hosts()[host.Name], Standing: state.Unfinished})
	}
}

func (r *Run) isInterrupted(ctx context.Context) bool {
	return r.executor.Uninterrupted.Err() != nil || ctx.Err() != nil
}

func (r *Run) isStopped(ctx context.Context) bool {
	if r.isInterrupted(ctx) {
		r.apply(state.Stop{Reason: "the run was interrupted"})
	}
	return r.state.Stopped() != ""
}

func (r *Run) status(ctx context.Context) int {
	switch {
	case r.isInterrupted(ctx):
		return StatusInterrupted
	case len(r.state.With(state.Unreachable)) > 0 && !r.tooManyFailed:
		return StatusUnreachable
	case len(r.state.With(state.Failed)) > 0 || r.state.Stopped() != "" && !r.allSpared:
		return StatusFailed
	}
	return StatusOK
}

func (r *Run) report(playbooks []*expand.Playbook, hasWorkLeft bool) {
	report := r.state.Report()
	r.explainer.Complete(report, playbooks)
	if hasWorkLeft {
		report.Journal = r.options.Journal.Unfinished(r.finishedHosts())
	}
	if len(report.Losses)+len(report.Unfinished) > 0 || report.Stopped != "" {
		r.emit(report)
	}
}

// contain ends the run with an error if work panics, since no caller can recover for another
// goroutine. The run's lock must be held.
func (r *Run) contain(work func()) {
	defer func() {
		if fault := recover(); fault != nil {
			r.abort(fmt.Errorf("internal error in gplay: %v", fault))
		}
	}()
	work()
}

func (r *Run) unlocked(work func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	work()
}
