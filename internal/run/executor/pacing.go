package executor

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/run/event"
)

// Playbooks count on Ansible's slowness without saying so. These are about the least that it takes,
// pipelined and on an idle network; docs/performance.md has the method.
const (
	ansibleHostStep       = 150 * time.Millisecond // a task, an item or a retry that runs a module
	ansibleServiceStep    = 300 * time.Millisecond // the same, for a module that manages a service
	ansibleControllerStep = 8 * time.Millisecond   // a task that is skipped or needs no host, for each host
)

// ansibleStep is what one attempt costs Ansible beyond its work.
func (a activity) ansibleStep() time.Duration {
	switch {
	case a.service:
		return ansibleServiceStep
	case a.onHost:
		return ansibleHostStep
	}
	return time.Millisecond
}

// effect is something that a task may have left going on.
type effect int

const (
	daemonStarting effect = iota // a daemon counts as started before it listens, or finds that it must exit
	daemonWorking                // a client returns before the daemon has done what it asked, and a restart would cut that short
	podsStarting                 // restarting the kubelet cancels a pod's start, which may leak its processes
	effectCount
)

// settlesIn is the longest that each effect is waited for.
var settlesIn = [effectCount]time.Duration{daemonStarting: time.Second, daemonWorking: time.Second, podsStarting: 3 * time.Second}

// Load slows a daemon, and Ansible with it, but not the model. So a task that only looks waits a little
// longer. That does not add up, as it does not move the clock.
const readersMargin = 50 * time.Millisecond

// In a cluster's large playbooks Ansible takes about twice its least, and pods need all of that.
const clusterStretch = 2

// moment is a point in the run, by the real clock and by the model of Ansible's.
type moment struct {
	real    time.Time
	ansible time.Duration
}

// history holds when an effect began, oldest first, for as long as that can make a task wait.
type history []moment

func (h history) with(m moment, settles time.Duration) history {
	// Of two effects that Ansible would have waited out, or that it sees at once, the later decides.
	for len(h) > 1 && m.ansible-h[1].ansible >= settles {
		h = h[1:]
	}
	h = slices.DeleteFunc(h, func(old moment) bool { return old.ansible >= m.ansible })
	return append(h, m)
}

// remaining returns how long a task that Ansible would reach at now has yet to wait.
func (h history) remaining(now, settles time.Duration, factor float64) (wait time.Duration) {
	for _, m := range h {
		if owed := min(now-m.ansible, settles); owed > 0 {
			wait = max(wait, time.Duration(factor*float64(owed))-time.Since(m.real))
		}
	}
	return wait
}

// pacer keeps the model of Ansible's clock, and the effects that may be going on. It is safe for concurrent use.
type pacer struct {
	mu          sync.Mutex
	step        *event.TaskStart // the latest that hosts began in lockstep
	stepBegan   time.Duration
	furthest    time.Duration
	everywhere  [effectCount]history
	byHost      map[string]*hostPace
	shortcuts   inventory.Shortcuts[hostPace]
	startingFor map[remote.Login]history // by machine, which several hosts may share
}

// hostPace is one host's share of that. Hosts that are not in lockstep have no order, so each goes by its own.
type hostPace struct {
	clock   time.Duration
	effects [effectCount]history
}

// begin sets a host's clock for a task.
func (p *pacer) begin(task *event.TaskStart, host *inventory.Host) *hostPace {
	p.mu.Lock()
	defer p.mu.Unlock()
	own := p.shortcuts.Get(host, p.of)
	if task.Lockstep {
		if p.step != task {
			p.step, p.stepBegan = task, p.furthest
		}
		own.clock = p.stepBegan + ansibleControllerStep*time.Duration(len(task.Hosts))
	} else {
		own.clock += ansibleControllerStep
	}
	p.furthest = max(p.furthest, own.clock)
	return own
}

func (p *pacer) of(host string) *hostPace {
	if p.byHost == nil {
		p.byHost, p.startingFor = map[string]*hostPace{}, map[remote.Login]history{}
	}
	own := p.byHost[host]
	if own == nil {
		own = &hostPace{}
		p.byHost[host] = own
	}
	return own
}

// call moves a host's clock to where Ansible's module would act, and returns how long the task has to wait.
func (p *pacer) call(own *hostPace, lockstep bool, machine remote.Login, a activity, factor float64) (wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	own.clock += a.ansibleStep()
	p.furthest = max(p.furthest, own.clock)
	if a.waits {
		return 0
	}
	seen := p.seenBy(own, lockstep)
	starting, now := p.startingFor[machine], own.clock
	if a.program || !lockstep {
		starting = seen[daemonStarting]
	}
	if a.inert || a.fetches {
		now += readersMargin
	}
	wait = starting.remaining(now, settlesIn[daemonStarting], factor)
	if a.restarts {
		wait = max(wait, seen[daemonWorking].remaining(own.clock, settlesIn[daemonWorking], factor))
		wait = max(wait, seen[podsStarting].remaining(own.clock, settlesIn[podsStarting]/clusterStretch, factor*clusterStretch))
	}
	return wait
}

// stillWorking returns how much longer Ansible would have given the daemons that earlier tasks may have set to work.
func (p *pacer) stillWorking(own *hostPace, lockstep bool, factor float64) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seenBy(own, lockstep)[daemonWorking].remaining(own.clock, settlesIn[daemonWorking], factor)
}

// isSettled reports whether no daemon that has been started can make a task wait any more.
func (p *pacer) isSettled(own *hostPace, lockstep bool, factor float64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seenBy(own, lockstep)[daemonStarting].remaining(math.MaxInt64, settlesIn[daemonStarting], factor) == 0
}

func (p *pacer) seenBy(own *hostPace, lockstep bool) *[effectCount]history {
	if lockstep {
		return &p.everywhere
	}
	return &own.effects
}

// noteEnd records what a task which has just ended may have left going on. Its work takes Ansible as long.
func (p *pacer) noteEnd(own *hostPace, machine remote.Login, a activity, work time.Duration, startedDaemon bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	own.clock += work
	p.furthest = max(p.furthest, own.clock)
	now := moment{time.Now(), own.clock}
	note := func(e effect) {
		own.effects[e] = own.effects[e].with(now, settlesIn[e])
		p.everywhere[e] = p.everywhere[e].with(now, settlesIn[e])
	}
	if startedDaemon {
		note(daemonStarting)
		p.startingFor[machine] = p.startingFor[machine].with(now, settlesIn[daemonStarting])
	}
	if a.program { // whatever it reports: many modules that run one never report a change
		note(daemonWorking)
	}
	if a.cluster {
		note(podsStarting)
	}
}

// paces reports whether tasks wait for daemons. A mock host has none.
func (x *Executor) paces() bool { return x.Settings.Pacing > 0 && x.Double == nil }

// pacedAttempt is attempt, after any wait that is due. That does not count towards the task's timeout.
func (p *pass) pacedAttempt(ctx context.Context, timeout int) error {
	a := activityOf(p.Module, p.Args)
	if p.link.check || !a.onHost || !p.x.paces() {
		return p.attempt(ctx, timeout)
	}
	_, target, _ := p.link.Connection() // the attempt reports a failure
	machine := remote.Login{Local: true}
	if !target.Local {
		machine = remote.Login{Address: target.Address, Port: target.Port, Container: transport.Container{Kind: target.Container.Kind}}
	}
	if wait := p.x.pacer.call(p.job.pace, p.Task.Lockstep, machine, a, p.x.Settings.Pacing); wait > 0 {
		if err := p.job.waitToStart(ctx, p.Scope, wait); err != nil {
			return err
		}
	}
	p.link.startedDaemon, p.link.leftAtRest, p.link.inert = false, false, a.inert
	began := time.Now()
	err := p.attempt(ctx, timeout)
	// Waiting before every read that follows a program would slow the many that find their file.
	if err == nil && a.fetches && p.Data.Flag("failed") {
		if wait := p.x.pacer.stillWorking(p.job.pace, p.Task.Lockstep, p.x.Settings.Pacing); wait > 0 && p.job.waitToStart(ctx, p.Scope, wait) == nil {
			began = time.Now()
			err = p.attempt(ctx, timeout)
		}
	}
	if p.link.leftAtRest { // but like any program, it may have set an older daemon to work
		a.starts, a.program = false, true
	}
	leftAJob := p.link.async > 0 && !p.Data.Flag("finished")
	p.x.pacer.noteEnd(p.job.pace, machine, a, time.Since(began), p.link.startedDaemon || leftAJob || a.starts && p.Data.Flag("changed"))
	return err
}

// retryWaits stretches a task's retries to last as long in all as Ansible's, whose overhead adds to each delay.
type retryWaits struct {
	delay, overhead time.Duration
	owed            time.Duration
}

func (p *pass) newRetryWaits(delay time.Duration) *retryWaits {
	overhead := activityOf(p.Module, p.Args).ansibleStep()
	return &retryWaits{delay: delay, overhead: time.Duration(p.x.Settings.Pacing * float64(overhead))}
}

// next returns the wait before a retry. The overhead comes late, so that an early success does not pay it.
func (r *retryWaits) next(retry, retries int) time.Duration {
	const firstPause, doublings = 5 * time.Millisecond, 10
	r.owed += r.overhead
	extra := r.owed
	if retry < retries {
		extra = min(extra, max(min(firstPause<<min(retry, doublings), r.overhead)-r.delay, 0))
	}
	r.owed -= extra
	return r.delay + extra
}
