package scheduler

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/state"
)

// receive counts and announces a host's outcome as soon as it arrives.
func (s *step) receive(ctx context.Context, i int, o *executor.Outcome) {
	m, t := s.members[i], s.start.Task
	o, shown := s.debug(ctx, m, o)
	s.outcomes[i] = o
	s.foresee(m, o)
	// Ansible never reads the run_once of a skipped task as a boolean, so even "no" shares its result.
	s.shared = s.shared || s.runOnce && i == len(s.members)-1 && isPassedBy(o)
	if !t.LeftOut && (o.Status == event.OK || o.Status == event.Failed) {
		m.progress.Ran(t)
		s.run.tellOfTeardown(t.Teardown, m)
	}
	hasMembership := slices.ContainsFunc(o.Passes, func(p *executor.Pass) bool { return p.Membership != nil })
	early := hasMembership && !t.Keywords.Has("changed_when")
	if early && o.Status != event.OK {
		o.Changed = false
	} else if early {
		s.creditNestingOnce(o)
	}
	for _, item := range o.Unshown {
		s.run.emit(&item.Result)
	}
	if o.Status == event.OK && o.Changed && (!hasMembership || isChangedInTime(o)) && !s.notify(m, o) {
		return
	}
	for _, notification := range o.Owed {
		m.progress.Notify(notification)
	}
	s.tally(m, o)
	if !shown {
		s.run.emit(&o.Result)
	}
	if o.Status == event.Skipped && !t.Keywords.Has("register") {
		s.outcomes[i] = nil // nothing more is needed of it, and a long loop on many hosts is large
	}
	// Effects wait for the end of the step, so that every host sees the same hostvars and can share
	// what is computed from them. Hosts that take turns see those of all but the one just before,
	// as Ansible starts a host before it has read the last result.
	if s.width == 1 {
		s.applyEffects(i)
	}
}

// isChangedInTime reports whether add_host or group_by notifies. Ansible learns that an item has
// changed the inventory only after it has notified for that item, so it takes a later one.
func isChangedInTime(o *executor.Outcome) bool {
	hasChanged := false
	for _, p := range o.Passes {
		if p.Changed && !p.ChangedLate || hasChanged && p.Membership != nil {
			return true
		}
		hasChanged = hasChanged || p.Changed
	}
	return false
}

// isPassedBy reports whether a task, or its last item, was skipped before its arguments were evaluated.
func isPassedBy(o *executor.Outcome) bool {
	if len(o.Passes) == 0 {
		return o.Status == event.Skipped
	}
	last := o.Passes[len(o.Passes)-1]
	return last.Status == event.Skipped && last.Args == nil
}

func (s *step) tally(m *member, o *executor.Outcome) {
	var counts event.Counts
	switch {
	case o.Status == event.Skipped:
		counts.Skipped++
		s.run.explainer.NoteSkipped(o)
	case o.Status == event.OK && s.start.Task.Is(spec.Includes): // counted for each file that it brings
	case o.Status == event.OK || o.Ignored:
		counts.OK++
		if o.Ignored {
			counts.Ignored++
		}
		if o.Changed && o.Status != event.Unreachable {
			counts.Changed++
		}
	default:
		s.lose(m, o)
	}
	s.run.count(m, counts)
}

// lose handles a failure that is not ignored.
func (s *step) lose(m *member, o *executor.Outcome) {
	s.run.apply(state.Mark{Host: m.record, Failure: s.run.explainer.Explain(o)})
	s.run.options.Journal.Fails(m.Name)
	if o.Status == event.Unreachable {
		s.run.count(m, event.Counts{Unreachable: 1})
		s.run.apply(state.Mark{Host: m.record, Standing: state.Unreachable})
		s.run.options.Journal.Lost(m.Name)
		s.noteComeback(m)
		return
	}
	isUnloadable := o.Passes[0].Inclusion != nil // which writes the host off even if a rescue follows
	countsRescued := s.at.rescuable
	if s.start.Task.Handler {
		countsRescued = s.at.countsRescued
	}
	m.failing = true
	switch {
	case countsRescued && !isUnloadable:
		s.run.count(m, event.Counts{Rescued: 1})
		s.bindFailure(m, o)
	case s.at.rescuable && !isUnloadable:
		s.run.count(m, event.Counts{Failed: 1})
		s.batch.gone = append(s.batch.gone, m.Name)
	default:
		s.run.count(m, event.Counts{Failed: 1})
		s.run.writeOff(m)
	}
	owesHandlers := s.batch.play.forceHandlers && !s.at.forced && m.progress.OwesHandlers()
	m.writtenOff = m.writtenOff || isUnloadable || !s.at.rescuable && !s.at.owesAlways && !owesHandlers
}

// bindFailure sets the variables that tell a rescue what has failed.
func (s *step) bindFailure(m *member, o *executor.Outcome) {
	t := s.start.Task
	failedTask := value.DictOf("name", rules.TaskName(t, s.scope), "action", t.Action, "args", o.Passes[len(o.Passes)-1].Args.Clone(), "tags", t.Tags)
	failedTask.Update(value.DictOf("when", writtenConditions(t), "register", t.Keywords.Get("register")))
	s.run.apply(state.Bind{Hosts: []string{m.Name}, Name: "ansible_failed_task", Binding: registered(failedTask, o, t)})
	s.run.apply(state.Bind{Hosts: []string{m.Name}, Name: "ansible_failed_result", Binding: registered(o.FailedResult(), o, t)})
}

func writtenConditions(t *expand.Task) *value.List {
	conditions := make([]any, len(t.When))
	for i, condition := range t.When {
		if conditions[i] = condition.Value; expand.HasTemplate(condition.Value) {
			conditions[i] = value.Str(condition.Value)
		}
	}
	return value.NewList(conditions...)
}

func registered(v any, o *executor.Outcome, t *expand.Task) vars.Binding {
	binding := vars.Binding{Raw: v, At: &t.At, Source: vars.SourceRegistered, Taint: vars.Untrusted}
	for _, p := range o.Passes {
		binding.Taint |= p.Taint & (vars.Secret | vars.Foreseen)
	}
	if o.NoLog {
		binding.Taint |= vars.Secret
	}
	return binding
}

// audience lists the hosts that get a task's variables: under run_once, the whole batch.
func (s *step) audience(m *member) []string {
	if !s.shared || m != s.members[len(s.members)-1] {
		return []string{m.Name}
	}
	var names []string
	for _, other := range s.batch.members {
		if !other.isUnreachable() {
			names = append(names, other.Name)
		}
	}
	return names
}

// tellOfTeardown says which dependencies a teardown entry point left out, once it really runs.
func (r *Run) tellOfTeardown(teardown *expand.Teardown, m *member) {
	if teardown == nil || r.told[teardown] {
		return
	}
	var names []string
	for _, role := range teardown.LeftOut {
		if !m.progress.Repeats(role) && !slices.Contains(names, role.FullName()) {
			names = append(names, role.FullName())
		}
	}
	if r.told[teardown] = len(names) > 0; len(names) > 0 {
		r.Warn(diag.Errorf(teardown.At, "'%s' tears the role %s down, so these dependencies were not installed: %s",
			teardown.EntryPoint, teardown.Role, strings.Join(names, ", ")).WithHint("Use --role-deps=always to run them."))
	}
}
