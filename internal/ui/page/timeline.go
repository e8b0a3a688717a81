package page

import (
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Timeline gathers the spans of a run from its events, which must include each host's start. Skipped tasks have none.
type Timeline struct {
	origin  time.Time
	started map[string]time.Duration // by host
	indexes map[Task]int32
	tasks   []Task
	latest  struct {
		start *event.TaskStart
		index int32
	}
	spans map[string][]Span
}

// NewTimeline returns one that begins now.
func NewTimeline() *Timeline {
	return &Timeline{origin: time.Now(), started: map[string]time.Duration{}, indexes: map[Task]int32{}, spans: map[string][]Span{}}
}

// Start notes that a host has got its turn.
func (t *Timeline) Start(host string) { t.started[host] = time.Since(t.origin) }

// End adds the span of a result that is no item's.
func (t *Timeline) End(r *event.Result, shade int32) {
	now := time.Since(t.origin)
	start, hasStarted := t.started[r.Host]
	if delete(t.started, r.Host); !hasStarted {
		start = now
	}
	if r.Status != event.Skipped {
		t.spans[r.Host] = append(t.spans[r.Host], Span{t.index(r.Task), shade, start, now - start})
	}
}

// index gives a task that several batches or includes come to only one.
func (t *Timeline) index(start *event.TaskStart) int32 {
	if start != t.latest.start {
		task := Task{start.Name, console.Place(start.Task.At)}
		index, known := t.indexes[task]
		if !known {
			index = int32(len(t.tasks))
			t.indexes[task], t.tasks = index, append(t.tasks, task)
		}
		t.latest.start, t.latest.index = start, index
	}
	return t.latest.index
}

// Fill puts the timeline on a page, with the secrets in tasks' names hidden.
func (t *Timeline) Fill(p *Page, hide func(string) string) {
	p.Spans, p.Elapsed = t.spans, time.Since(t.origin)
	p.Tasks = value.Map(t.tasks, func(task Task) Task { return Task{hide(task.Name), task.Place} })
}

// Began returns when the timeline did.
func (t *Timeline) Began() time.Time { return t.origin }
