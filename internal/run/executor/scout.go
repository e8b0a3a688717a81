package executor

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/journal"
)

// A series that ends early has been sent in vain, so it carries no more than this beyond its first call.
const maxBytesAhead = transferStep - 1

// Lookahead is the scheduler's leave to send calls before their turn. By itself it covers the later items of a loop.
type Lookahead struct {
	// Tasks yields those that the host comes to next, if none fails. It is nil if another host could tell.
	Tasks iter.Seq[*expand.Task]
	// Passable reports whether the scheduler does no more than run one of those, or the present one.
	Passable func(*expand.Task, *vars.Scope) bool
	// Awaited names the variables that other hosts may change meanwhile.
	Awaited []string
	// HasCompany says that other hosts go their own way meanwhile, and so may write any file on the controller.
	HasCompany bool
}

// scout works out which calls a job, and the jobs after it, are sure to make if each call has a plain result. It tries
// their passes with itself for a Runner, and stops at the first that could come out otherwise at its turn.
type scout struct {
	real      *job
	to        remote.Target
	most      int // calls
	trial     vars.Trial
	isStopped bool
	made      []*wire.Call // by the pass that is being tried
	bytes     int64
	// mayWriteHere says that a file on the controller may change before its turn: by another host, or by a program such as scp.
	mayWriteHere bool

	calls []scouted
	jobs  []journal.Ahead
}

// scouted is a call that can go before its turn.
type scouted struct {
	wire.Step
	fingerprint string
	task        *expand.Task
}

// scoutFrom starts at a job's present pass, whose call is therefore the first.
func scoutFrom(ctx context.Context, real *job, to remote.Target, most int) *scout {
	s := &scout{real: real, to: to, most: most, mayWriteHere: real.ahead.HasCompany}
	s.trial.Await(real.ahead.Awaited...)
	if s.tryJob(ctx, real.task, real.looping) && real.ahead.Tasks != nil {
		for t := range real.ahead.Tasks {
			if !s.tryJob(ctx, t, nil) {
				break
			}
		}
	}
	return s
}

// tryJob reports whether the scout can go on after a task. begun is its loop, if that is under way.
func (s *scout) tryJob(ctx context.Context, t *expand.Task, begun *looping) bool {
	x, isFirst := s.real.x, len(s.jobs) == 0
	j := &job{x: x, task: t, host: s.real.host, start: &event.TaskStart{Task: t}, scout: s}
	defer x.Vars.ForgetRenderings(j.start)
	if s.jobs = append(s.jobs, journal.Ahead{}); !isFirst && x.Journal != nil {
		s.jobs[len(s.jobs)-1].Task = x.Journal.Task(t.Identity())
	}
	scope, err := x.Vars.TrialScope(j.host, &t.Context.Vars, &s.trial)
	if err != nil || t.Projections != nil {
		return false
	}
	scope.Imply(j.connectionVariable)
	isPassable := s.real.ahead.Passable != nil && s.real.ahead.Passable(t, scope)
	if !isFirst {
		if rules.TaskName(t, scope.Awaiting()); !isPassable || s.trial.IsSpoilt() {
			return false
		}
	}
	if t.LoopKey == "" {
		return s.tryPass(ctx, j.newPass(scope.Awaiting())) && isPassable
	}
	return s.tryLoop(ctx, j, scope, begun) && isPassable
}

func (s *scout) tryLoop(ctx context.Context, j *job, scope *vars.Scope, begun *looping) bool {
	var failed *Outcome
	if begun != nil {
		j.looping = new(*begun)
	} else if j.looping, failed = j.openLoop(scope.Awaiting()); failed != nil {
		return failed.Status == event.Skipped && s.awaitResult(j.task)
	}
	l := j.looping
	if l.control.Pause > 0 || len(l.control.BreakWhen) > 0 || !s.awaitResult(j.task) {
		return false
	}
	for ; l.index < len(l.items); l.index++ {
		p := j.itemPass(scope.Awaiting())
		if !s.tryPass(ctx, p) {
			return false
		}
		if p.label(l.control.Label, nil, 0); p.Err != nil || s.trial.IsSpoilt() {
			return false
		}
	}
	return begun == nil || !begun.mayEndRun
}

// tryPass reports whether the scout can go on after a pass.
func (s *scout) tryPass(ctx context.Context, p *pass) bool {
	if ended := p.begin(); ended != nil {
		return ended.Status == event.Skipped && s.awaitResult(p.task)
	}
	a := activityOf(p.Module, p.Args)
	if !p.runsOnceHere() || a.restarts || s.isStopped || s.trial.IsSpoilt() {
		return false
	}
	p.link.inert, s.made = a.inert, nil
	result, err := p.link.runModule(ctx, p.Module, p.Args.Clone())
	if p.Data = result; err != nil || s.isStopped || s.trial.IsSpoilt() || len(s.made) > 1 {
		return false
	}
	if result.Flag("failed") || result.Flag("unreachable") || p.Cacheable { // which changes ansible_facts, and all that follows from facts
		return false
	}
	if len(s.made) == 1 && !s.keep(p, a) {
		return false
	}
	// A command that signals a daemon needs a wait whatever it reports.
	isQuiet := !a.starts || a.service
	return isQuiet && len(s.calls) < s.most && s.awaitVariables(p.Variables.Names()...) && s.awaitResult(p.task) && s.succeeds(p)
}

// runsOnceHere reports whether a pass makes one attempt, with no time limit, on the job's own host.
func (p *pass) runsOnceHere() bool {
	written := p.task.Keywords
	hasLimit := p.task.Keyword(expand.Timeout) != nil || p.x.Settings.TaskTimeout > 0
	return !written.Has("until") && !written.Has("retries") && !written.Has("delay") && !hasLimit && p.link.async == 0 && p.Delegate == ""
}

// mayBeTried reports whether a module leaves no trace on the controller, and has the result of its one call for its own.
func mayBeTried(module routing.Module) bool {
	if module.Kind != routing.Action {
		return module.Kind == routing.Native
	}
	return module.Is(spec.Relays) && !module.Is(spec.GathersFacts|spec.WritesController) || module.Is(spec.Prints|spec.Guard|spec.SetsVariables)
}

// keep adds the call of a pass, unless it is too much to send ahead.
func (s *scout) keep(p *pass, a activity) bool {
	call := s.made[0]
	// A notification may end the run, and a service that was started needs a wait.
	step := wire.Step{Call: call, Sources: s.trial.TakeSources(), EndsIfChanged: len(p.Notify) > 0 || a.starts}
	fingerprint := call.Fingerprint()
	if len(s.calls) > 0 {
		s.bytes += int64(len(fingerprint))
		for _, file := range call.Files {
			s.bytes += file.Size
		}
		if fingerprint == "" || s.bytes > maxBytesAhead || len(step.Sources) > 0 && s.mayWriteHere {
			return false
		}
		// A task that fails may be what keeps a secret from the wrong host. A loop goes on whatever fails.
		if len(s.jobs) > 1 && (call.NoLog || p.isSecret()) {
			return false
		}
		if !p.link.check && !p.Module.Is(spec.ReadOnly) {
			s.jobs[len(s.jobs)-1].Calls++
		}
	}
	s.mayWriteHere = s.mayWriteHere || a.program
	s.calls = append(s.calls, scouted{step, fingerprint, p.task})
	return true
}

// succeeds reports whether a pass with a plain result is sure to count as a success.
func (s *scout) succeeds(p *pass) bool {
	k := rules.Keywords{Scope: p.Scope}
	if k.Bool(p.task.Keyword(expand.IgnoreUnreachable), false) || k.Err != nil { // what a lost host ran unheard must not be sent again
		return false
	}
	if !p.task.Keywords.Has("changed_when") && !p.task.Keywords.Has("failed_when") {
		return len(p.Notify) == 0 || len(s.made) == 1
	}
	s.trial.Await(playbook.TaskObject)
	conditions, isDecided := p.conditionsIn(p.Scope.Awaiting()), true
	holds := func(keyword string) bool {
		written := playbook.ItemsOf(p.task.Keywords, keyword)
		holds, unknown, err := conditions.AllHold(written)
		isDecided = isDecided && unknown == nil && err == nil
		return holds && len(written) > 0
	}
	notifies := (holds("changed_when") || len(s.made) == 0) && len(p.Notify) > 0
	return !holds("failed_when") && !notifies && isDecided && !s.trial.IsSpoilt()
}

// awaitResult says that a task's result is out, and reports whether the scout can go on.
func (s *scout) awaitResult(t *expand.Task) bool {
	if name := t.ResultName(); name != "" {
		return s.awaitVariables(name)
	}
	return s.awaitVariables()
}

// awaitVariables is the same for any variables. Those that steer gplay itself are not read as others are.
func (s *scout) awaitVariables(names ...string) bool {
	s.trial.Await(names...)
	steers := func(name string) bool {
		return strings.HasPrefix(name, "ansible_") || strings.HasPrefix(name, "gplay_")
	}
	return !slices.ContainsFunc(names, steers) && !s.isStopped && !s.trial.IsSpoilt()
}

// Run implements remote.Runner, and gives a plain result.
func (s *scout) Run(_ context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	if to != s.to {
		return nil, vars.ErrInTrial
	}
	s.made = append(s.made, call)
	return value.DictOf("changed", false), nil
}

func (s *scout) Raw(context.Context, remote.Target, string) (remote.RawResult, error) {
	return remote.RawResult{}, vars.ErrInTrial
}

func (s *scout) Reset(remote.Target) { s.isStopped = true }
func (s *scout) Close()              {}
