package scheduler

import (
	"context"
	"slices"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// remainder is the rest of a list of tasks, and what follows that.
type remainder struct {
	tasks []*expand.Task
	outer *remainder
}

// setByOthers holds the variables that change as other hosts go their own way.
var setByOthers = slices.Concat([]string{"hostvars"}, rules.RemainingHosts, rules.RoleNames)

// lookahead says what a step may send before its turn: the later items of its loop and, where no other host could
// tell, the tasks after it. It is nil if the user or a callback may step in between two calls.
func (s *step) lookahead(ctx context.Context, after *remainder) *executor.Lookahead {
	r, b := s.run, s.batch
	if r.Settings.SendAhead == config.SendAheadNever || r.options.Step || r.options.CatchUp != nil || r.foresees() || r.options.Journal.Replays() {
		return nil
	}
	ahead := &executor.Lookahead{}
	if !b.lockstep() {
		ahead.Awaited, ahead.HasCompany = setByOthers, len(b.members) > 1
	}
	sharesForks := b.slots != nil && len(b.members) > r.Settings.Forks
	if after != nil && !sharesForks && !b.tooManyFailed && r.halt.needsFailure() {
		ahead.Passable = r.isPassable
		ahead.Tasks = func(yield func(*expand.Task) bool) {
			m, rest := s.members[0], after
			r.mu.Lock()
			goesOn := m.Active() && b.mayStart(ctx, s.at) // the step may have taken long
			r.mu.Unlock()
			for goesOn && rest != nil {
				goesOn, rest = upcoming(rest.tasks, m, yield), rest.outer
			}
		}
	}
	return ahead
}

// upcoming yields the tasks of a list to which a host comes if none fails. It reports whether it got to the end.
func upcoming(list []*expand.Task, m *member, yield func(*expand.Task) bool) bool {
	for _, t := range list {
		switch {
		case t.Group:
			if !upcoming(t.Body, m, yield) || !upcoming(t.Always, m, yield) {
				return false
			}
		case t.Is(spec.EndsRole): // which may decide whether the next role runs
			return false
		case t.Deselected || m.progress.Passes(t):
		case concernsOthers(t) || !yield(t):
			return false
		}
	}
	return true
}

// isPassable reports whether the scheduler has nothing to decide at a task that succeeds.
func (r *Run) isPassable(t *expand.Task, scope *vars.Scope) bool {
	_, mayHalt := scope.Binding(haltVariable)
	runOnce := t.Keyword(expand.RunOnce)
	isPlainlyOnce := runOnce == nil || !expand.HasTemplate(expand.Innermost(runOnce.Value))
	return !mayHalt && isPlainlyOnce && !r.Router.RunsOncePerPlay(t.Module) && t.Keyword(expand.Throttle) == nil && t.Keyword(expand.Debugger) == nil
}

// concernsOthers reports whether a task may change another host's variables, or its way through the play.
func concernsOthers(t *expand.Task) bool {
	return t.Is(spec.Steers|spec.JoinsGroup|spec.AddsHost) || t.Keyword(expand.DelegateFacts) != nil ||
		t.Is(spec.OfRole) && t.Args.Has("public") || t.Module.Plugin != ""
}

// keepToTurns has nothing sent ahead until end is called, and waits for the turns of what has been.
func (r *Run) keepToTurns() (end func()) {
	r.unlocked(func() { end = r.executor.KeepToTurns() })
	return end
}
