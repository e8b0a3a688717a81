package preview

import (
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
)

// Handlers returns those of the play that is being walked. complete is false if one has a name that only a run can tell.
func (w *Walker) Handlers() (handlers *rules.Handlers, complete bool) {
	w.handlers.Notifications()
	return &w.handlers, !w.unnamedHandler
}

// Progress and Active implement rules.Notified. Whether a task changes anything is never known, so
// every notification is one that the host may get.
func (a actor) Progress() *rules.Progress { return &a.course.possible }
func (a actor) Active() bool              { return a.reach != Never }

func (w *Walker) notify(v *Visit, actors []actor) {
	notify := v.Task.Keyword(expand.Notify)
	if notify == nil {
		return
	}
	for _, a := range actors {
		for _, c := range v.casesOf(a.Host) {
			outcome := c.Keyword(notify)
			names := value.Strings(outcome.Value)
			if !outcome.Settled() {
				names = w.handlers.Notifications()
			}
			for _, name := range names {
				if a.Progress().Notify(name) {
					a.course.notifications = append(a.course.notifications, name)
				}
			}
		}
	}
}

// flush walks the handlers that may run here.
func (w *Walker) flush(actors []actor) {
	rules.Flush(&w.handlers, actors, func(*expand.Task, actor) {}, func(handler *expand.Task, due []actor) {
		w.visited[handler] = true
		w.task(handler, limited(due, Maybe))
	})
	for _, a := range actors {
		if a.reach == Sure {
			a.course.notifications = nil
		}
		for _, name := range a.course.notifications { // still owed if this flush does not happen
			a.Progress().Notify(name)
		}
	}
}

// idleHandlers walks the handlers that nothing has notified. One of them may bring more.
func (w *Walker) idleHandlers() {
	for i := 0; i < len(w.handlers.Roster.Handlers); i++ {
		expand.Walk(w.handlers.Roster.Handlers[i], func(handler *expand.Task) {
			if !w.visited[handler] {
				w.task(handler, limited(w.cast, Never))
			}
		})
	}
}
