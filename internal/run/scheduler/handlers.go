package scheduler

import (
	"context"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/state"
)

// notify records a changed task's notifications. It returns false if one ends the run.
func (s *step) notify(m *member, o *executor.Outcome) bool {
	for _, p := range o.Passes {
		if p.Status != event.OK {
			continue
		}
		for _, notification := range p.Notify {
			if len(s.batch.handlers.Find(notification)) == 0 {
				missing := diag.Errorf(*s.start.Task.Keyword(expand.Notify).At,
					"The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", notification).
					WithHint(diag.DidYouMean(notification, s.batch.handlers.Notifications()))
				if s.run.Settings.MissingHandler {
					s.run.abort(missing)
					return false
				}
				s.run.Warn(missing)
			} else if m.progress.Notify(notification) {
				s.run.detail("Notification for handler", notification, "has been saved.")
			}
		}
	}
	return true
}

func (b *batch) flush(ctx context.Context, members []*member, at position) {
	rules.Flush(&b.handlers, members, b.noteDue, func(handler *expand.Task, due []*member) {
		if !b.mayStart(ctx, at) {
			for _, m := range due {
				b.notePending(handler, m)
			}
		}
		b.runHandler(ctx, handler, due, at)
	})
	for _, m := range members {
		if j := b.run.options.Journal; j != nil && m.Active() && !m.isHalted && !m.progress.OwesHandlers() {
			j.Served(m.Name)
		}
	}
}

// forceHandlers ends a section under force_handlers.
func (b *batch) forceHandlers(ctx context.Context, members []*member) {
	if slices.ContainsFunc(members, func(m *member) bool { return m.Active() && m.progress.OwesHandlers() }) {
		b.recheckMaxFailed() // to Ansible the flush is a task
	}
	b.flush(ctx, members, position{forced: true})
}

func (b *batch) noteDue(handler *expand.Task, m *member) {
	name := handler.Title(handler.Keywords.Text("name"))
	b.run.emit(&event.Notified{Handler: handler, Name: name, Host: m.Name})
	b.run.detail("NOTIFIED HANDLER", name, "for", m.Name)
}

func (r *Run) warnOfUnusable(handler *expand.Task, err error) {
	r.Warn(diag.Errorf(diag.Pos{}, "Handler '%s' is unusable because it has no listen topics and its name cannot be evaluated without a host: %s",
		handler.Keywords.Text("name"), err))
}

// notePendingHandlers is for a host that leaves its play early, and so takes its notifications with it.
func (b *batch) notePendingHandlers(m *member) {
	for _, handler := range b.handlers.Owed(&m.progress) {
		b.notePending(handler, m)
	}
}

func (b *batch) notePending(handler *expand.Task, m *member) {
	b.run.apply(state.OweHandler{Host: m.Name, Name: handler.Title(handler.Keywords.Text("name"))})
}
