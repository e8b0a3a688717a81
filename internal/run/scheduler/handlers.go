package scheduler

import (
	"context"
	"maps"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// handlerIndex finds handlers by what notifies them. It is rebuilt when a role brings more.
type handlerIndex struct {
	files    int
	inOrder  []*expand.Task
	byName   map[string]*expand.Task
	byListen map[string][]*expand.Task
}

func (b *batch) handlerIndex() *handlerIndex {
	index := &b.handlers
	if index.byName != nil && index.files == len(b.plan.Handlers) {
		return index
	}
	*index = handlerIndex{files: len(b.plan.Handlers), byName: map[string]*expand.Task{}, byListen: map[string][]*expand.Task{}}
	expand.Walk(slices.Concat(b.plan.Handlers...), func(t *expand.Task) { index.inOrder = append(index.inOrder, t) })
	listening := map[[2]string]bool{}
	// A later file hides an earlier one's handler of the same name; within a file the first counts.
	for _, file := range slices.Backward(b.plan.Handlers) {
		expand.Walk(file, func(t *expand.Task) {
			name, topics := b.handlerNames(t)
			for _, alias := range t.HandlerAliases(name) {
				if index.byName[alias] == nil {
					index.byName[alias] = t
				}
			}
			for _, topic := range topics {
				for _, alias := range t.HandlerAliases(topic) {
					if key := [2]string{alias, name}; name == "" || !listening[key] {
						listening[key], index.byListen[alias] = true, append(index.byListen[alias], t)
					}
				}
			}
		})
	}
	return index
}

// handlerNames evaluates a handler's name, with no host. Its topics are never templates.
func (b *batch) handlerNames(t *expand.Task) (name string, topics []string) {
	scope, err := b.Vars.Scope(nil, &t.Context.Vars)
	if err != nil {
		return "", nil
	}
	k := executor.Keywords{Scope: scope}
	name = k.Text(t.Keywords.Entry("name"), "")
	if topics = value.Strings(t.Keywords.Get("listen")); k.Err != nil && len(topics) == 0 {
		b.Warn(diag.Errorf(diag.Pos{}, "Handler '%s' is unusable because it has no listen topics and its name cannot be evaluated without a host: %s",
			t.Keywords.Text("name"), k.Err))
	}
	return name, topics
}

func (index *handlerIndex) find(notification string) []*expand.Task {
	handlers := index.byListen[notification]
	if named := index.byName[notification]; named != nil {
		handlers = append(slices.Clip(handlers), named)
	}
	return handlers
}

// notify records a changed task's notifications. It returns false if one ends the run.
func (b *batch) notify(s *step, m *member, o *executor.Outcome) bool {
	for _, p := range o.Passes {
		if p.Status != event.OK {
			continue
		}
		for _, notification := range p.Notify {
			if index := b.handlerIndex(); len(index.find(notification)) == 0 {
				missing := diag.Errorf(*s.start.Task.Keyword(expand.Notify).At,
					"The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", notification).
					WithHint(diag.DidYouMean(notification, slices.AppendSeq(slices.Collect(maps.Keys(index.byName)), maps.Keys(index.byListen))))
				if b.Settings.MissingHandler {
					b.err = missing
					return false
				}
				b.Warn(missing)
			} else if !slices.Contains(m.notifications, notification) {
				m.notifications = append(m.notifications, notification)
				b.detail("Notification for handler", notification, "has been saved.")
			}
		}
	}
	return true
}

// flush runs the notified handlers in the order of their definition. One that a handler notifies
// runs in this flush if it comes later, and otherwise in the next.
func (b *batch) flush(ctx context.Context, members []*member, at position) {
	resolve := func() (pending bool) {
		for _, m := range members {
			for _, notification := range m.notifications {
				for _, handler := range b.handlerIndex().find(notification) {
					if !m.notified[handler] {
						b.detail("NOTIFIED HANDLER", handler.Title(handler.Keywords.Text("name")), "for", m.Name)
					}
					mark(&m.notified, handler)
				}
			}
			m.notifications = nil
			pending = pending || len(m.notified) > 0
		}
		return pending
	}
	if !resolve() {
		return
	}
	for _, handler := range b.handlerIndex().inOrder {
		var due []*member
		for _, m := range members {
			if m.notified[handler] && m.active() {
				due = append(due, m)
				delete(m.notified, handler)
			}
		}
		if len(due) == 0 {
			continue
		}
		b.tasks(ctx, []*expand.Task{handler}, due, at)
		if !resolve() {
			return
		}
	}
}
