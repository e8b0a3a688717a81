package executor

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/event"
	"github.com/gplay-project/gplay/internal/routing"
	"github.com/gplay-project/gplay/internal/value"
)

// activity is a kind of task that may go on having effects after it ends, or be hurt by those of another.
type activity int

const (
	noActivity activity = iota
	runsProgram
	changesPackages
	checksService // or stops it
	startsService
	restartsService
	activityCount
)

// ansibleStep is about the least that Ansible takes to get from one task to the next.
const ansibleStep = time.Second / 4

// gaps lists the activities that Ansible is too slow to run in quick succession, on any hosts.
// Playbooks count on that without saying so. A gap is about as long as Ansible would have made
// it, up to what the effect needs. A fixed one would slow every batch of a rolling restart.
var gaps = []struct {
	after, before []activity
	longest       time.Duration
}{
	// kubectl returns before a pod starts, and restarting the kubelet would cancel that start.
	{[]activity{runsProgram}, []activity{restartsService}, 3 * time.Second},
	// A daemon counts as started before it listens, or before it finds that it must exit.
	{[]activity{startsService, restartsService, changesPackages}, []activity{runsProgram}, time.Second / 2},
	{[]activity{changesPackages}, []activity{checksService, startsService, restartsService}, time.Second / 2},
}

func activityOf(module routing.Module, args *value.Dict) activity {
	switch module.Name {
	case "command", "shell", "script", "raw", "uri", "get_url", "helm":
		return runsProgram
	case "apt", "package": // other package managers start no services
		return changesPackages
	case "service", "systemd", "systemd_service", "sysvinit", "service_facts":
		switch args.Text("state") {
		case "started", "reloaded":
			return startsService
		case "restarted":
			return restartsService
		}
		return checksService
	}
	if module.Kind == routing.Foreign {
		return runsProgram
	}
	return noActivity
}

// pacer knows when each activity last ended. It is safe for concurrent use.
type pacer struct {
	current atomic.Pointer[event.TaskStart]
	tasks   atomic.Int64 // how many have begun

	mu    sync.Mutex
	ended [activityCount]moment
}

type moment struct {
	time  time.Time
	tasks int64
}

// begin counts a task once, however many hosts run it together.
func (p *pacer) begin(task *event.TaskStart) {
	if p.current.Load() != task && p.current.Swap(task) != task {
		p.tasks.Add(1)
	}
}

// note records the end of an activity, if it can have set something going. A program always can:
// many modules that run one never report a change.
func (p *pacer) note(done activity, changed bool) {
	if done == runsProgram || done != noActivity && changed {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ended[done] = moment{time.Now(), p.tasks.Load()}
	}
}

// remaining returns how long an activity has yet to wait, with every gap stretched by factor.
func (p *pacer) remaining(next activity, factor float64) (wait time.Duration) {
	for _, gap := range gaps {
		if !slices.Contains(gap.before, next) {
			continue
		}
		for _, earlier := range gap.after {
			p.mu.Lock()
			last := p.ended[earlier]
			p.mu.Unlock()
			if !last.time.IsZero() {
				length := min(ansibleStep*time.Duration(p.tasks.Load()-last.tasks+1), gap.longest)
				wait = max(wait, time.Duration(factor*float64(length))-time.Since(last.time))
			}
		}
	}
	return wait
}

// pacedAttempt is attempt, with the gap before it. That does not count towards the task's timeout.
func (p *pass) pacedAttempt(ctx context.Context, timeout int) error {
	if p.check {
		return p.attempt(ctx, timeout)
	}
	activity := activityOf(p.Module, p.Args)
	if wait := p.pacer.remaining(activity, p.Settings.Pacing); wait > 0 {
		if err := p.waitToStart(ctx, p.Scope, wait); err != nil {
			return err
		}
	}
	err := p.attempt(ctx, timeout)
	p.pacer.note(activity, p.Data.Flag("changed"))
	return err
}
