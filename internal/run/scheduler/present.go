package scheduler

import (
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/journal"
)

// present keeps from the observer of a resume what an earlier session has shown. The start of a task
// waits until there is something to show under it.
type present struct {
	next    event.Observer
	journal *journal.Journal

	mu    sync.Mutex
	shown map[*event.TaskStart]bool
}

func newPresent(next event.Observer, j *journal.Journal) *present {
	return &present{next: next, journal: j, shown: map[*event.TaskStart]bool{}}
}

func (p *present) Observe(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := e.(type) {
	case *event.PlayStart:
		clear(p.shown)
		p.next.Observe(e)
	case *event.TaskStart:
		if delete(p.shown, e); p.anyIsPresent(e.Hosts...) {
			p.announce(e)
		}
	case *event.Included:
		p.pass(e, e.Task, e.Hosts...)
	case *event.Result:
		if !e.Replayed || !e.IsItem {
			p.pass(e, e.Task, e.Host)
		}
	case *event.Retry:
		if !e.Replayed {
			p.pass(e, e.Task, e.Host)
		}
	case *event.AsyncPoll:
		p.pass(e, e.Task, e.Host)
	case *event.HostStart:
		p.pass(e, e.Task, e.Host)
	case *event.Output:
		p.pass(e, e.Task, e.Host)
	case *event.Transfer:
		p.pass(e, e.Task, e.Host)
	case *event.Call:
		p.pass(e, e.Task, e.Host)
	default:
		p.next.Observe(e)
	}
}

func (p *present) anyIsPresent(hosts ...string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool { return !p.journal.IsInThePast(host) })
}

func (p *present) pass(e event.Event, task *event.TaskStart, hosts ...string) {
	if p.anyIsPresent(hosts...) {
		p.announce(task)
		p.next.Observe(e)
	}
}

func (p *present) announce(task *event.TaskStart) {
	if !p.shown[task] {
		p.shown[task] = true
		p.next.Observe(task)
	}
}
