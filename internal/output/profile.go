package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/config"
	"github.com/gplay-project/gplay/internal/event"
	"github.com/gplay-project/gplay/internal/plan"
)

// profileTasks is ansible.posix.profile_tasks: the time before each task, and the slowest at the end.
type profileTasks struct {
	console  *Console
	settings *config.Settings

	started, last time.Time
	current       *taskTime
	times         []*taskTime
	byTask        map[*plan.Task]*taskTime
}

type taskTime struct {
	start   *event.TaskStart
	elapsed time.Duration
}

func newProfileTasks(console *Console, s *config.Settings) *profileTasks {
	now := time.Now()
	return &profileTasks{console: console, settings: s, started: now, last: now, byTask: map[*plan.Task]*taskTime{}}
}

func (p *profileTasks) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.TaskStart:
		if stamp := p.lap(); !p.settings.ProfileSummaryOnly {
			p.console.Println(Plain, stamp)
		}
		if p.current = p.byTask[e.Task]; p.current == nil {
			p.current = &taskTime{start: e}
			p.byTask[e.Task], p.times = p.current, append(p.times, p.current)
		}
	case *event.Recap:
		p.summary()
	}
}

// lap charges the time since the last lap to the current task, and returns the line that says so.
func (p *profileTasks) lap() string {
	now := time.Now()
	elapsed := now.Sub(p.last)
	if p.last = now; p.current != nil {
		p.current.elapsed += elapsed
	}
	stamp := fmt.Sprintf("%s (%s)       %s ", now.Format("Monday 02 January 2006  15:04:05 -0700"), clock(elapsed), clock(now.Sub(p.started)))
	return stamp + strings.Repeat("*", max(minColumns-len(stamp), 3)) + " "
}

func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d:%02d.%03d", int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60, d.Milliseconds()%1000)
}

func (p *profileTasks) summary() {
	p.console.Banner("TASKS RECAP")
	p.console.Println(Plain, p.lap()+"\n"+strings.Repeat("=", minColumns)+" ")
	p.current = nil
	times := slices.Clone(p.times)
	if order := p.settings.ProfileOrder; order != "none" {
		slices.SortStableFunc(times, func(a, b *taskTime) int { return cmp.Compare(a.elapsed, b.elapsed) })
		if order == "descending" {
			slices.Reverse(times)
		}
	}
	if limit, err := strconv.Atoi(p.settings.ProfileLimit); err == nil && limit >= 0 {
		times = times[:min(limit, len(times))]
	}
	for _, t := range times {
		name, seconds := t.start.Name+" ", fmt.Sprintf(" %.2fs", t.elapsed.Seconds())
		line := name + strings.Repeat("-", max(p.console.Columns-9-len([]rune(name)), 0)+max(9-len(seconds), 0)) + seconds
		if p.settings.Verbosity > 1 {
			line += "\n" + t.start.Task.At.String()
		}
		p.console.Println(Plain, line)
	}
}
