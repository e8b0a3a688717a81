package scheduler

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/failure"
)

// receive counts and announces a host's outcome as soon as it arrives.
func (b *batch) receive(ctx context.Context, s *step, i int, o *executor.Outcome) {
	m, t := s.members[i], s.start.Task
	o, shown := b.debug(ctx, s, m, o)
	s.outcomes[i] = o
	if t.Role != nil && !t.LeftOut && (o.Status == event.OK || o.Status == event.Failed) {
		mark(&m.roleRan, t.Role.ID)
		b.tellOfTeardown(t.Teardown, m)
	}
	// Ansible learns that add_host or group_by changed something only after it has notified.
	early := len(o.Passes) > 0 && o.Passes[0].Membership != nil && !t.Keywords.Has("changed_when")
	if early && o.Status != event.OK {
		o.Changed = false
	} else if early && !o.Looped {
		b.creditNestingOnce(s, o)
	}
	if o.Status == event.OK && o.Changed && !early && !b.notify(s, m, o) {
		return
	}
	b.count(s, m, o)
	if !shown {
		b.emit(&o.Result)
	}
	if o.Status == event.Skipped && !t.Keywords.Has("register") {
		s.outcomes[i] = nil // nothing more is needed of it, and a long loop on many hosts is large
	}
	// Effects wait for the end of the step, so that every host sees the same hostvars and can share
	// what is computed from them. Hosts that take turns see each other's, as content relies on.
	if s.width == 1 {
		b.applyEffects(s, i, i+1)
	}
}

func (b *batch) count(s *step, m *member, o *executor.Outcome) {
	m.counted = true
	switch {
	case o.Status == event.Skipped:
		m.Skipped++
	case o.Status == event.OK && s.start.Task.Is(spec.Includes): // counted for each file that it brings
	case o.Status == event.OK || o.Ignored:
		m.OK++
		if o.Ignored {
			m.Ignored++
		}
		if o.Changed && o.Status != event.Unreachable {
			m.Changed++
		}
	default:
		b.lose(s, m, o)
	}
}

// lose handles a failure that is not ignored.
func (b *batch) lose(s *step, m *member, o *executor.Outcome) {
	m.failures = append(m.failures, failure.Explain(o, &b.Files.Secrets))
	switch {
	case o.Status == event.Unreachable:
		m.Unreachable++
		m.unreachable = true
	case s.at.rescuable:
		t := s.start.Task
		// Ansible's recap counts these as failed although the rescue runs.
		if o.Passes[0].Inclusion != nil || t.Handler && !b.Level.HandlerFailureRescued {
			m.Failed++
		} else {
			m.Rescued++
		}
		m.failing = true
		failedTask := value.DictOf("name", taskName(t, s.scope), "action", t.Action, "args", o.Passes[len(o.Passes)-1].Args.Clone(), "tags", t.Tags)
		failedTask.Update(value.DictOf("when", writtenConditions(t), "register", t.Keywords.Get("register")))
		b.Vars.Set(m.Name, "ansible_failed_task", registered(failedTask, o, t))
		b.Vars.Set(m.Name, "ansible_failed_result", registered(o.FailedResult(), o, t))
	default:
		m.Failed++
		m.failing, m.failed = true, true
		owesHandlers := b.forceHandlers && len(m.notifications)+len(m.notified) > 0
		m.writtenOff = !s.at.owesAlways && !owesHandlers || o.Passes[0].Inclusion != nil
	}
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
		binding.Taint |= p.Taint & vars.Secret
	}
	if o.NoLog {
		binding.Taint |= vars.Secret
	}
	return binding
}

// audience lists the hosts that get a task's variables: under run_once, the whole batch.
func (b *batch) audience(s *step, m *member) []string {
	if !s.shared || m != s.members[len(s.members)-1] {
		return []string{m.Name}
	}
	var names []string
	for _, other := range b.members {
		if !other.unreachable {
			names = append(names, other.Name)
		}
	}
	return names
}

// tellOfTeardown says which dependencies a teardown entry point left out, once it really runs.
func (b *batch) tellOfTeardown(teardown *expand.Teardown, m *member) {
	if teardown == nil || b.told[teardown] {
		return
	}
	var names []string
	for _, role := range teardown.LeftOut {
		if (role.AllowDuplicates || !m.roleDone[role.ID]) && !slices.Contains(names, role.FullName()) {
			names = append(names, role.FullName())
		}
	}
	if b.told[teardown] = len(names) > 0; len(names) > 0 {
		b.Warn(diag.Errorf(teardown.At, "'%s' tears the role %s down, so these dependencies were not installed: %s",
			teardown.EntryPoint, teardown.Role, strings.Join(names, ", ")).WithHint("Use --role-deps=always to run them."))
	}
}
