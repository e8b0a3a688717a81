package console

import (
	"fmt"

	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
)

// progress tells how far through a playbook the run is, by the tasks that are known before it starts.
// A dynamic include counts as one, and handlers as none.
type progress struct {
	plays  map[*expand.Play]playExtent
	places map[*expand.Task]int // within their play
	total  int

	batch *event.PlayStart
	place int
}

type playExtent struct{ number, before, tasks int }

func (p *progress) observe(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		*p = progress{plays: map[*expand.Play]playExtent{}, places: map[*expand.Task]int{}}
		for i, play := range e.Playbook.Plays {
			extent := playExtent{number: i + 1, before: p.total}
			play.Walk(func(t *expand.Task) {
				if !t.Deselected && !t.Implicit {
					p.places[t] = extent.tasks
					extent.tasks++
				}
			})
			p.plays[play] = extent
			p.total += extent.tasks
		}
	case *event.PlayStart:
		p.batch, p.place = e, 0
	case *event.TaskStart:
		p.place = max(p.place, p.places[e.Task])
	}
}

// text is empty if there is nothing to tell.
func (p *progress) text() string {
	if p.batch == nil || p.batch.Total == 0 || p.total == 0 {
		return ""
	}
	play := p.plays[p.batch.Play]
	done := play.before*p.batch.Total + play.tasks*p.batch.Earlier + p.place*len(p.batch.Hosts)
	text := fmt.Sprintf("%d%% of the playbook", 100*done/(p.total*p.batch.Total))
	if len(p.plays) > 1 {
		text += fmt.Sprintf(", play %d of %d", play.number, len(p.plays))
	}
	return text
}
