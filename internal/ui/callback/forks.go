package callback

import (
	"fmt"
	"time"

	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// forksAdvice says, when the run is over, what more forks would have saved.
type forksAdvice struct {
	console *console.Console
	forks   int
	queued  time.Duration
}

// AdviseOnForks is for a run whose user has not chosen the count of forks.
func (v *View) AdviseOnForks(forks int) {
	v.callbacks = append(v.callbacks, &forksAdvice{console: v.console, forks: forks})
}

func (a *forksAdvice) Observe(e event.Event) {
	if recap, isRecap := e.(*event.Recap); isRecap {
		a.queued = recap.Queued
	}
}

func (a *forksAdvice) Close() error {
	const precision = 100 * time.Millisecond
	if saving := (a.queued * time.Duration(event.ManyHosts-a.forks) / event.ManyHosts).Truncate(precision); saving > 0 {
		a.console.Errorln(console.Cyan, fmt.Sprintf("Hosts took turns for the default %d forks. With -f %d, this run could have been up to %s shorter.",
			a.forks, event.ManyHosts, saving))
	}
	return nil
}
