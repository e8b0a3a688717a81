package scheduler

import (
	"context"
	"slices"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/run/state"
)

// position says what encloses the tasks that are being walked.
type position struct {
	block     *expand.Task // the one whose body or rescue holds the tasks directly
	rescuable bool         // a failure here leads to a rescue
	// countsRescued says that a handler's failure here is counted as rescued, which is not always so where it is.
	countsRescued bool
	cleaning      bool       // inside an always, which a halt lets finish
	rescuing      bool       // directly in a rescue section
	owesAlways    bool       // an always section runs before a failure here is the host's end
	forced        bool       // among the handlers that force_handlers runs at the end of a section
	nested        bool       // inside a block, an import or an include
	after         *remainder // what follows the list, if that is known
	trail         *trail
}

func (b *batch) mayStart(ctx context.Context, at position) bool {
	return b.run.state.Fault() == nil && (!b.run.isStopped(ctx) || at.cleaning && !b.run.isInterrupted(ctx))
}

// tasks takes hosts through a list, all of them finishing one task before any starts the next.
func (b *batch) tasks(ctx context.Context, list []*expand.Task, members []*member, at position) {
	outer := at.after
	at.after, at.trail = nil, &trail{outer: at.trail}
	for i, t := range list {
		at.trail.rest = list[i+1:]
		if members = activeOf(members); len(members) == 0 || !b.mayStart(ctx, at) && !b.run.executor.IsAhead(members[0].Name) {
			for _, m := range members {
				m.isHalted = true
			}
			return
		}
		var after *remainder
		if len(members) == 1 {
			after = &remainder{list[i+1:], outer}
		}
		switch {
		case t.Group:
			b.block(ctx, t, members, at, after)
		case t.Is(spec.EndsRole):
			for _, m := range members {
				m.progress.Finish(t.Role)
			}
		case t.Deselected || b.beforeStart(t):
		default:
			if due := dueFor(t, members); len(due) > 0 {
				b.step(ctx, t, due, at, after)
			}
		}
	}
}

// dueFor leaves out the hosts on which the task's role has already run, or has been ended.
func dueFor(t *expand.Task, members []*member) []*member {
	passes := func(m *member) bool { return m.progress.Passes(t) }
	if !slices.ContainsFunc(members, passes) {
		return members
	}
	return slices.DeleteFunc(slices.Clone(members), passes)
}

// beforeStart reports whether a task comes before the one that --start-at-task names.
func (b *batch) beforeStart(t *expand.Task) bool {
	if b.run.waitingFor == "" {
		return false
	}
	if t == b.play.plan.Gather {
		startsHere := false
		b.play.plan.Walk(func(t *expand.Task) { startsHere = startsHere || b.isStart(t) })
		return !startsHere
	}
	if b.isStart(t) {
		b.run.waitingFor = ""
	}
	return b.run.waitingFor != ""
}

func (b *batch) isStart(t *expand.Task) bool {
	name, _ := value.Text(t.RawName())
	return !t.Deselected && !t.Is(spec.EndsRole) && slices.ContainsFunc([]string{name, t.Title(name)}, func(candidate string) bool {
		return candidate == b.run.waitingFor || re.Fnmatch(candidate, b.run.waitingFor)
	})
}

func (b *batch) block(ctx context.Context, t *expand.Task, members []*member, at position, after *remainder) {
	outermost := !at.nested
	at.nested, at.block, at.rescuing = true, t, false
	body := at
	hasRescue := anySelected(t.Rescue)
	body.rescuable = at.rescuable || hasRescue
	if hasRescue && outermost {
		at.countsRescued = b.run.Level.HandlerFailureRescued // in all three sections
	}
	body.countsRescued = at.countsRescued || hasRescue && !outermost
	var earlier map[*member]int // failures from outside the block, which its rescue does not mend
	for _, m := range members {
		if hasRescue && len(m.record.Failures()) > 0 {
			if earlier == nil {
				earlier = map[*member]int{}
			}
			earlier[m] = len(m.record.Failures())
		}
	}
	rescue := at
	rescue.owesAlways = at.owesAlways || anySelected(t.Always)
	body.owesAlways, rescue.rescuing = rescue.owesAlways, true
	if body.after = after; after != nil && len(t.Always) > 0 {
		body.after = &remainder{t.Always, after}
	}
	if len(t.Rescue)+len(t.Always) > 0 {
		body, rescue = body.within(t, t.Rescue, t.Always), rescue.within(t, nil, t.Always)
	}
	entered := b.run.enter(t, members)
	b.foreseeBody(t, members, func() { b.tasks(ctx, t.Body, members, body) }, func(hosts []*member) { b.tasks(ctx, t.Rescue, hosts, rescue) })
	if hasRescue && b.mayStart(ctx, at) {
		b.rescue(ctx, t, members, earlier, entered, rescue, outermost)
	}
	if len(t.Always) > 0 {
		at.cleaning, at.block = true, nil
		cleaning := entering(t, members)
		if b.run.isStopped(ctx) && b.mayStart(ctx, at) {
			entered.halt(cleaning)
		}
		defer entered.recover(cleaning)()
		b.regardless(cleaning, func(hosts []*member) { b.tasks(ctx, t.Always, hosts, at) })
	}
}

// entering returns a new list of the hosts that go on to a block's next section.
func entering(block *expand.Task, members []*member) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool {
		passes := m.block == block && m.passesOver > 0
		if passes {
			m.passesOver--
		}
		return passes
	})
}

func anySelected(tasks []*expand.Task) (selected bool) {
	expand.Walk(tasks, func(t *expand.Task) { selected = selected || !t.Deselected })
	return selected
}

func (b *batch) rescue(ctx context.Context, t *expand.Task, members []*member, earlier map[*member]int, entered blockEntry, at position, outermost bool) {
	passed := activeOf(members)
	failing := slices.DeleteFunc(entering(t, members), func(m *member) bool { return !m.failing || m.isUnreachable() })
	recovered := entered.recover(failing)
	for _, m := range failing {
		m.failing = false
	}
	b.tasks(ctx, t.Rescue, failing, at)
	recovered()
	if len(failing) > 0 {
		entering(t, passed) // those that have been failed meanwhile were still before the rescue
	}
	for _, m := range failing {
		if m.ended && outermost && !m.excused {
			m.failing = true // it never reached the end of the rescue
		} else if !m.failing && !m.isUnreachable() {
			b.run.apply(state.Forgive{Host: m.record, Keep: earlier[m]})
			entered.rescued(m)
		}
	}
}

// regardless runs work on hosts whether or not they have failed. Those that had, still have afterwards.
func (b *batch) regardless(members []*member, work func([]*member)) {
	var failing []*member
	for _, m := range members {
		if m.failing {
			m.failing, failing = false, append(failing, m)
			m.suspended++
		}
	}
	work(members)
	for _, m := range failing {
		if m.suspended > 0 { // unless clear_host_errors has run
			m.suspended--
			m.failing = true
		}
	}
}
