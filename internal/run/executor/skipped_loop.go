package executor

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
)

// A loop with an item for each host, which most hosts skip, costs the square of their count. So a host takes over
// the outcome of another that has skipped every item, if all that it went by is the same.

const (
	fewestSharedItems = 4
	mostSkippedLoops  = 4 // of one task, for hosts of as many kinds
)

// skippedLoop is such an outcome. It never changes.
type skippedLoop struct {
	premises   *vars.Premises
	result     event.Result
	passes     []*Pass
	registered func() *value.Dict
}

// skippedLoops holds those of the latest task at which a host has skipped a loop. It is safe for concurrent use.
type skippedLoops struct {
	mu    sync.Mutex
	task  *event.TaskStart
	known []*skippedLoop // the newest first
}

// at returns those of a task, and whether any host has skipped its loop yet.
func (s *skippedLoops) at(task *event.TaskStart) (known []*skippedLoop, isSkipped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.task != task {
		return nil, false
	}
	return s.known, true
}

// add notes that a host has skipped a task's loop. loop is nil if it cannot be shared.
func (s *skippedLoops) add(task *event.TaskStart, loop *skippedLoop) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.task != task {
		s.task, s.known = task, nil
	}
	if loop != nil {
		s.known = append([]*skippedLoop{loop}, s.known[:min(len(s.known), mostSkippedLoops-1)]...)
	}
}

// loopOrFollow is loop, unless another host's outcome serves. Premises are noted only once a host has skipped the loop.
func (j *job) loopOrFollow(ctx context.Context, scope *vars.Scope) (outcome *Outcome) {
	if len(j.start.Hosts) < 2 || j.edits != nil || j.task.Projections != nil || j.x.Foresight != nil {
		return j.loop(ctx, scope)
	}
	known, isSkipped := j.x.skippedLoops.at(j.start)
	for _, loop := range known {
		if scope.Meets(loop.premises) {
			return j.follow(loop, scope)
		}
	}
	var premises *vars.Premises
	if isSkipped {
		premises = scope.PremisesOf(func() { outcome = j.loop(ctx, scope) })
	} else {
		outcome = j.loop(ctx, scope)
	}
	if !j.isPlainlySkipped(outcome) {
		return outcome
	}
	if premises != nil && j.hasPlainItems(outcome) {
		own := *outcome
		outcome.skipped = &skippedLoop{premises, own.Result, own.Passes, sync.OnceValue(own.Registered)}
	}
	j.x.skippedLoops.add(j.start, outcome.skipped)
	return outcome
}

// isPlainlySkipped reports whether a loop has done nothing but find a false condition for each of its items.
func (j *job) isPlainlySkipped(o *Outcome) bool {
	isMore := func(p *Pass) bool {
		return p.Status != event.Skipped || p.Args != nil || p.Undecided != nil
	}
	return len(o.Passes) >= fewestSharedItems && j.looping.control.Pause == 0 && !slices.ContainsFunc(o.Passes, isMore)
}

// hasPlainItems reports whether a loop's items and labels mean the same in any scope.
func (j *job) hasPlainItems(o *Outcome) bool {
	shown := value.Tuple(slices.Concat(j.looping.items, value.Map(o.Passes, func(p *Pass) any { return p.Label })))
	return !j.x.Vars.Engine.HoldsLatent(shown) && !value.Holds(shown, value.Is[value.Mapping])
}

// follow makes another host's skipped loop the job's.
func (j *job) follow(loop *skippedLoop, scope *vars.Scope) *Outcome {
	outcome := &Outcome{Result: loop.result, skipped: loop}
	outcome.Host = j.host.Name
	for _, p := range []*Pass{loop.passes[0], loop.passes[len(loop.passes)-1]} {
		outcome.Passes = append(outcome.Passes, p.copyFor(j.host.Name, scope))
	}
	for i := 0; i < len(loop.passes) && !j.x.Watch.NoSkippedItems; i++ {
		item := loop.passes[i].Result
		item.Host = j.host.Name
		j.x.Emit(&item)
	}
	return outcome
}

func (p *Pass) copyFor(host string, scope *vars.Scope) *Pass {
	copied := *p
	copied.Host, copied.Scope = host, scope.Overlay(p.Loop.Vars, p.Loop.Taint)
	return &copied
}

// PassCount is the length of AllPasses.
func (o *Outcome) PassCount() int {
	if o.skipped != nil {
		return len(o.skipped.passes)
	}
	return len(o.Passes)
}

// AllPasses yields Passes, with the skipped items that those may leave out.
func (o *Outcome) AllPasses() iter.Seq2[int, *Pass] {
	if o.PassCount() == len(o.Passes) {
		return slices.All(o.Passes)
	}
	return func(yield func(int, *Pass) bool) {
		for i, p := range o.skipped.passes {
			if !yield(i, p.copyFor(o.Host, o.Passes[0].Scope)) {
				return
			}
		}
	}
}
