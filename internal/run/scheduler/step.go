package scheduler

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// With fewer hosts than this for each core, sharing out work that never blocks costs more than it saves.
const hostsWorthACore = 8

// step is one task's turn on a set of hosts.
type step struct {
	run      *Run
	batch    *batch
	start    *event.TaskStart
	at       position
	members  []*member           // the hosts that run it
	outcomes []*executor.Outcome // by member; nil where the task did not start
	scope    *vars.Scope         // the first host's, for what is decided once
	runOnce  bool                // the last of the members runs it for the rest
	shared   bool                // and all get what it sets, or fail with it
	fatal    bool                // a failure on one host is a failure on all
	width    int                 // how many hosts may run it at once
	applied  int                 // how many of the outcomes have had their effects
	haltWhen string
	ahead    *executor.Lookahead
	nestings map[string]bool // the groups and parents that group_by has named
}

// step runs a task. after holds what comes next if all goes well, and is nil unless its hosts have the walk to themselves.
func (b *batch) step(ctx context.Context, t *expand.Task, members []*member, at position, after *remainder) {
	if !b.lockstep() && concernsOthers(t) {
		defer b.run.keepToTurns()()
	}
	s, err := b.newStep(t, members, at)
	if err != nil {
		b.run.abort(err)
		return
	}
	for _, m := range members {
		m.block, m.passesOver = at.block, 0
	}
	defer b.run.Vars.ForgetRenderings(s.start)
	s.suppose()
	if t.Is(spec.Steers) {
		s.meta(ctx)
		return
	}
	if !b.run.confirmed(ctx, s.start.Name) {
		return
	}
	if !b.run.announce(ctx, s.start) {
		return
	}
	s.ahead = s.lookahead(ctx, after)
	s.execute(ctx)
	s.applyEffects(len(s.members))
	var inclusions []*inclusion
	if t.Is(spec.Includes) {
		inclusions = s.loadInclusions(ctx)
	}
	s.aftermath()
	s.runInclusions(ctx, inclusions)
}

func (b *batch) newStep(t *expand.Task, members []*member, at position) (*step, error) {
	scope, err := b.run.Vars.Scope(members[0].Host, &t.Context.Vars)
	if err != nil {
		return nil, err
	}
	s := &step{run: b.run, batch: b, at: at, members: members, scope: scope, width: b.run.Settings.Forks}
	k := rules.Keywords{Scope: scope}
	if t.Is(spec.Steers) {
		k.Scope = nil // it heeds no keyword but when
	}
	runners, err := s.decideRunOnce(t, &k)
	if err != nil {
		return nil, err
	}
	if throttle := k.Int(t.Keyword(expand.Throttle), 0); throttle > 0 {
		s.width = min(s.width, throttle)
	}
	s.fatal = s.errorsAreFatal(t)
	if k.Err != nil && jinja.Awaits(k.Err) == "" {
		return nil, &diag.Error{Kind: diag.Syntax, Msg: k.Err.Error(), Err: k.Err}
	}
	oncePerPlay := b.run.Router.RunsOncePerPlay(t.Module)
	entry := b.run.journalEntry(t)
	switch {
	case !b.lockstep() && oncePerPlay:
		return nil, diag.Errorf(t.At, "The '%s' module bypasses the host loop, which the %s strategy does not support", t.Action, b.play.strategy)
	case !b.lockstep() && (s.runOnce || s.fatal || b.play.maxFailed >= 0):
		b.run.Warn(diag.Errorf(t.At, "run_once, any_errors_fatal and max_fail_percentage have no effect under the %s strategy", b.play.strategy))
		s.runOnce, s.shared, s.fatal = false, false, false
	case oncePerPlay:
		s.members, s.fatal = s.runnersOf(entry, 1), true
	case s.runOnce:
		s.members, s.fatal = s.runnersOf(entry, runners), true
	}
	s.fatal = s.fatal && !isSet(t.Keyword(expand.IgnoreErrors))
	mark := scope.Mark()
	title := t.Title(rules.TaskName(t, scope))
	if scope.TaintSince(mark)&vars.Secret != 0 {
		b.run.Files.Secrets.Add(title)
	}
	s.start = &event.TaskStart{Task: t, Name: title, Lockstep: b.lockstep(), Check: k.Bool(t.Keyword(expand.CheckMode), b.run.Check)}
	s.start.Hosts = namesOf(s.members)
	s.approach(entry)
	s.haltWhen, err = s.haltVariableFor()
	return s, err
}

// execute runs a step's task on its hosts, in order, at most width at a time. The calling goroutine
// is the first worker, and another starts only when one is about to block. A task that is skipped or
// stays on the controller therefore costs no goroutine.
func (s *step) execute(ctx context.Context) {
	s.outcomes = make([]*executor.Outcome, len(s.members))
	gates := s.gates()
	var next, workers atomic.Int64
	var anyBlocked atomic.Bool
	var running sync.WaitGroup
	var work func()
	addWorker := func() {
		if int(next.Load()) < len(s.members) && int(workers.Add(1)) < s.width {
			running.Go(work)
		}
	}
	work = func() {
		for {
			i := int(next.Add(1)) - 1
			if i >= len(s.members) || s.run.isInterrupted(ctx) && !s.run.executor.IsAhead(s.members[i].Name) {
				return
			}
			for _, gate := range gates {
				gate <- struct{}{}
			}
			blocked := false
			outcome := s.run.executor.Run(ctx, s.start, s.members[i].Host, func() {
				if !blocked {
					blocked = true
					anyBlocked.Store(true)
					addWorker()
				}
			}, s.ahead)
			for _, gate := range gates {
				<-gate
			}
			s.run.mu.Lock()
			s.run.contain(func() { s.receive(ctx, i, outcome) })
			s.run.mu.Unlock()
		}
	}
	began := time.Now()
	defer func() {
		if len(s.members) > event.ManyHosts && s.width == s.run.Settings.Forks && anyBlocked.Load() {
			s.run.queued += time.Since(began)
		}
	}()
	s.run.unlocked(func() {
		for range min(runtime.GOMAXPROCS(0), len(s.members)/hostsWorthACore) - 1 {
			addWorker()
		}
		work()
		running.Wait()
	})
}

// gates returns the semaphores that hold throttle and forks across hosts that run independently.
func (s *step) gates() (gates []chan struct{}) {
	if s.batch.lockstep() {
		return nil
	}
	if written := s.start.Task.Task; s.width < s.run.Settings.Forks {
		if s.batch.throttles[written] == nil {
			s.batch.throttles[written] = make(chan struct{}, s.width)
		}
		gates = append(gates, s.batch.throttles[written])
	}
	if s.batch.slots != nil {
		gates = append(gates, s.batch.slots)
	}
	return gates
}
