package executor

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/event"
	"github.com/gplay-project/gplay/internal/routing"
	"github.com/gplay-project/gplay/internal/value"
)

func TestGaps(t *testing.T) {
	of := func(kind routing.Kind, name, state string) activity {
		return activityOf(routing.Module{Kind: kind, Name: name}, value.DictOf("state", state))
	}
	var (
		command, file, apt = of(routing.Native, "command", ""), of(routing.Native, "file", ""), of(routing.Native, "apt", "")
		start, stop        = of(routing.Native, "sysvinit", "started"), of(routing.Action, "service", "stopped")
		restart, plugin    = of(routing.Foreign, "systemd_service", "restarted"), of(routing.Foreign, "kube", "latest")
	)
	const half = time.Second / 2
	for name, c := range map[string]struct {
		first        activity
		changed      bool
		tasksBetween int
		next         activity
		wait         time.Duration
	}{
		"a restart after a command":        {command, true, 0, restart, half},
		"a restart a little later":         {command, true, 2, restart, time.Second},
		"a restart much later":             {command, true, 99, restart, 3 * time.Second},
		"a restart after a quiet plugin":   {plugin, false, 0, restart, half},
		"a restart after a file":           {file, true, 0, restart, 0},
		"a start after a command":          {command, true, 0, start, 0},
		"a command after a start":          {start, true, 0, command, half},
		"a command long after a restart":   {restart, true, 99, command, half},
		"a command after a needless start": {start, false, 0, command, 0},
		"a command after a stop":           {stop, true, 0, command, 0},
		"a file after a start":             {start, true, 0, file, 0},
		"a service after an install":       {apt, true, 0, start, half},
		"a service after a needless one":   {apt, false, 0, start, 0},
	} {
		for _, factor := range []float64{0, 1, 4} {
			synctest.Test(t, func(t *testing.T) {
				var p pacer
				p.note(c.first, c.changed)
				for range c.tasksBetween + 1 {
					task := &event.TaskStart{}
					p.begin(task)
					p.begin(task) // on a second host
				}
				time.Sleep(time.Millisecond)
				assert.Equal(t, max(time.Duration(factor)*c.wait-time.Millisecond, 0), p.remaining(c.next, factor), name)
			})
		}
	}
}

// With few forks, a task's first hosts end before its last begin.
func TestNoActivityWaitsForItself(t *testing.T) {
	for a := range activityCount {
		var p pacer
		p.note(a, true)
		assert.Zero(t, p.remaining(a, 1), a)
	}
}
