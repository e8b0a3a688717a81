package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Handlers finds a play's handlers by what notifies them. It follows the roster as roles bring more.
type Handlers struct {
	Roster *expand.Roster
	Vars   *vars.Manager
	// Unusable is told of a handler that nothing can notify, as its name cannot be evaluated without a host.
	Unusable func(handler *expand.Task, err error)
	// Doubted counts the last files of the roster that a run may lack. Their handlers hide no others.
	Doubted int

	files   int
	byName  map[string]*expand.Task
	byTopic map[string][]*expand.Task
}

func (h *Handlers) refresh() {
	if h.byName != nil && h.files == len(h.Roster.Handlers) {
		return
	}
	h.files, h.byName, h.byTopic = len(h.Roster.Handlers), map[string]*expand.Task{}, map[string][]*expand.Task{}
	listening := map[[2]string]bool{}
	// A later file hides an earlier one's handler of the same name; within a file the first counts.
	for i, file := range slices.Backward(h.Roster.Handlers) {
		expand.Walk(file, func(t *expand.Task) {
			scope, err := h.Vars.Scope(nil, &t.Context.Vars)
			if err != nil {
				return
			}
			k := Keywords{Scope: scope}
			name := k.Text(t.Keywords.Entry("name"), "")
			byName, byTopic := t.Notifiers(name)
			if k.Err != nil && len(byTopic) == 0 {
				h.Unusable(t, k.Err)
			}
			if i >= h.files-h.Doubted {
				byName, byTopic, name = nil, slices.Concat(byName, byTopic), "" // as a listener with no name
			}
			for _, alias := range byName {
				h.byName[alias] = cmp.Or(h.byName[alias], t)
			}
			for _, alias := range byTopic {
				if key := [2]string{alias, name}; name == "" || !listening[key] {
					listening[key], h.byTopic[alias] = true, append(h.byTopic[alias], t)
				}
			}
		})
	}
}

// Find returns the handlers that answer a notification.
func (h *Handlers) Find(notification string) []*expand.Task {
	h.refresh()
	handlers := h.byTopic[notification]
	if named := h.byName[notification]; named != nil {
		handlers = append(slices.Clip(handlers), named)
	}
	return handlers
}

// Notifications lists all that some handler answers.
func (h *Handlers) Notifications() []string {
	h.refresh()
	return slices.AppendSeq(slices.Collect(maps.Keys(h.byName)), maps.Keys(h.byTopic))
}

// Owed returns the handlers that a host's next flush would run.
func (h *Handlers) Owed(p *Progress) []*expand.Task {
	if !p.OwesHandlers() {
		return nil
	}
	owed := maps.Clone(p.notified)
	for _, notification := range p.notifications {
		for _, handler := range h.Find(notification) {
			mark(&owed, handler)
		}
	}
	return slices.DeleteFunc(slices.Clone(h.Roster.AllHandlers()), func(handler *expand.Task) bool { return !owed[handler] })
}

// Notified is a host at a flush point: the end of a play's section, or meta: flush_handlers.
type Notified interface {
	Progress() *Progress
	Active() bool
}

// MakeDue turns a host's notifications into the handlers that answer them, and tells noted of each new one.
func MakeDue[H Notified](h *Handlers, host H, noted func(*expand.Task, H)) {
	p := host.Progress()
	for _, notification := range p.notifications {
		for _, handler := range h.Find(notification) {
			if !p.notified[handler] {
				noted(handler, host)
			}
			mark(&p.notified, handler)
		}
	}
	p.notifications = nil
}

// Flush calls run for each notified handler, in the order of their definition. One that a handler notifies
// runs in this flush if it comes later, and otherwise in the next. noted is told when one becomes due.
func Flush[H Notified](h *Handlers, hosts []H, noted func(*expand.Task, H), run func(handler *expand.Task, due []H)) {
	resolve := func() (pending bool) {
		for _, host := range hosts {
			MakeDue(h, host, noted)
			pending = pending || len(host.Progress().notified) > 0
		}
		return pending
	}
	if !resolve() {
		return
	}
	for _, handler := range h.Roster.AllHandlers() {
		var due []H
		for _, host := range hosts {
			if p := host.Progress(); p.notified[handler] && host.Active() {
				due = append(due, host)
				delete(p.notified, handler)
			}
		}
		if len(due) == 0 {
			continue
		}
		if run(handler, due); !resolve() {
			return
		}
	}
}
