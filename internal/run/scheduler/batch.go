package scheduler

import (
	"context"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/state"
)

// batch is the hosts of a play that run together: all of them, unless serial says otherwise.
type batch struct {
	run         *Run
	play        *playRun
	members     []*member
	addedBefore int      // how many hosts add_host had made when it began
	gone        []string // from ansible_play_hosts: by meta: end_host, or by a failure that has been cleared
	// aborted is set when failures end the play for every host.
	aborted       string
	lostTogether  string // why one failure took every host, which stops the run only as any loss of a batch does
	tooManyFailed bool   // by max_fail_percentage

	slots     chan struct{} // the forks, under the free strategies
	throttles map[*playbook.Task]chan struct{}
	handlers  rules.Handlers
	comebacks []*comeback
}

// member is a host within a batch.
type member struct {
	*inventory.Host
	record   *state.Host
	progress rules.Progress
	failing  bool // a task has failed, and no rescue has taken over yet
	ended    bool // by a meta action
	excused  bool // and so from the failure that was being rescued
	isHalted bool // the run's end has kept it from a task
	// isPardoned says that it was written off in the run that is being resumed, which is to take it further.
	isPardoned bool
	// writtenOff is what max_fail_percentage counts: the host has failed in this batch, with nothing left to run.
	writtenOff bool
	block      *expand.Task // the one that directly holds the last task that the host came to
	passesOver int          // how many of that block's next sections the host leaves out
	// suspended counts the failures that are set aside while always sections or forced handlers run.
	suspended int
	outlook   outlook // in a plan

	section   int       // of the play
	comeback  *comeback // where it could not be reached
	isWaiting bool      // for its comeback
}

// Active and Progress implement rules.Notified.
func (m *member) Active() bool              { return !m.failing && !m.ended && !m.isWaiting && !m.isUnreachable() }
func (m *member) Progress() *rules.Progress { return &m.progress }

// failForAnother fails a host where it stands. If it is failing already, Ansible fails it in the section
// that it is waiting for.
func (m *member) failForAnother() {
	if m.failing {
		m.passesOver++
	}
	m.failing = true
}

func (m *member) isUnreachable() bool { return m.record.Is(state.Unreachable) }

func namesOf(members []*member) []string {
	return value.Map(members, func(m *member) string { return m.Name })
}

func (p *playRun) runBatch(ctx context.Context, hosts []*inventory.Host, earlier int) error {
	b := &batch{run: p.run, play: p, addedBefore: len(p.run.state.Added()), throttles: map[*playbook.Task]chan struct{}{}}
	b.handlers = rules.Handlers{Roster: p.plan.Roster.Begin(p.live), Vars: p.run.Vars, Unusable: p.run.warnOfUnusable}
	p.run.apply(state.Spare{})
	for _, host := range hosts {
		if record := p.run.state.Hosts()[host.Name]; !p.dropped[host.Name] {
			b.members = append(b.members, &member{Host: host, record: record, section: gathering, failing: record.Is(state.Failed)})
		}
	}
	starters := activeOf(b.members)
	if p.listIsCurrent {
		b.publishBatch()
	} else {
		b.publishHosts()
	}
	if !p.run.announce(ctx, &event.PlayStart{Play: p.plan, Name: p.name, Terms: p.terms, Hosts: inventory.Names(hosts), Earlier: earlier, Total: len(p.all), Check: p.check}) {
		return p.run.state.Fault()
	}
	if p.badStrategy != nil {
		return p.badStrategy
	}
	if b.lockstep() {
		b.sections(ctx, starters)
	} else {
		b.independently(ctx, starters)
	}
	b.runComebacks(ctx)
	lost, stopped := 0, p.run.isStopped(ctx)
	var spared []*state.Host
	for _, m := range starters {
		p.run.executor.Abandon(m.Name)
		if m.failing && stopped { // to a resume it is not lost, if only its rescue was not started
			p.run.apply(state.Mark{Host: m.record, Standing: state.Failed})
		} else if m.failing {
			p.run.fail(m)
		} else if m.isPardoned && p.run.options.Journal.GoesOn(m.Name) {
			p.run.apply(state.Forgive{Host: m.record, Standing: state.Failed})
			p.run.options.Journal.Cleared(m.Name)
		} else if m.record.Is(state.Failed) {
			spared = append(spared, m.record)
		}
		if m.record.Is(state.Lost) {
			lost++
		}
		if m.record.Is(state.Lost) || stopped || p.run.state.Fault() != nil {
			b.notePendingHandlers(m)
		}
	}
	p.run.apply(state.Spare{Hosts: spared})
	p.listIsCurrent = lost+len(b.gone)+len(b.added()) == 0
	p.run.allSpared = !stopped && b.aborted == "" && lost == len(hosts) && len(spared) == lost
	switch {
	case stopped:
	case b.aborted != "":
		p.run.apply(state.Stop{Reason: b.aborted})
	case lost < len(hosts) || p.ended || p.run.options.Journal.MustGoOn():
	case b.lostTogether != "":
		p.run.apply(state.Stop{Reason: b.lostTogether})
	case len(hosts) < len(p.all):
		p.run.apply(state.Stop{Reason: "every host of a batch of '" + p.name + "' was lost"})
	default:
		p.run.apply(state.Stop{Reason: "every host of the play '" + p.name + "' was lost"})
	}
	return p.run.state.Fault()
}

func (b *batch) lockstep() bool {
	return expand.IsLockstep(b.play.strategy)
}

// independently lets each host go through the play at its own pace.
func (b *batch) independently(ctx context.Context, members []*member) {
	forks := make(chan struct{}, b.run.Settings.Forks)
	pinned := b.play.strategy == "host_pinned"
	if !pinned {
		b.slots = forks
	}
	b.run.unlocked(func() {
		var running sync.WaitGroup
		for _, m := range members {
			if pinned {
				forks <- struct{}{}
			}
			b.run.mu.Lock() // handed to the goroutine, so that hosts start in order
			running.Go(func() {
				b.run.contain(func() { b.sections(ctx, []*member{m}) })
				b.run.mu.Unlock()
				if pinned {
					<-forks
				}
			})
		}
		running.Wait()
	})
	if !slices.ContainsFunc(b.members, func(m *member) bool { return !m.isUnreachable() }) {
		b.run.emit(&event.NoHostsLeft{})
	}
}

// sections takes hosts through the whole play.
func (b *batch) sections(ctx context.Context, members []*member) {
	b.tasks(ctx, []*expand.Task{b.play.plan.Gather}, slices.DeleteFunc(slices.Clone(members), b.skipsGathering), position{})
	b.sectionsFrom(ctx, 0, members)
}

// gathering stands for the section of a host that has not come to the play's first.
const gathering = -1

func (b *batch) sectionsFrom(ctx context.Context, first int, members []*member) {
	for i := first; i < len(b.play.plan.Sections); i++ {
		for _, m := range members {
			m.section = i
		}
		b.section(ctx, b.play.plan.Sections[i], members)
	}
}

// section takes hosts through a section's tasks, and then through their handlers.
func (b *batch) section(ctx context.Context, tasks []*expand.Task, members []*member) {
	entered := activeOf(members)
	b.tasks(ctx, tasks, entered, position{nested: b.play.forceHandlers}) // Ansible forces them with a block
	if b.play.forceHandlers {
		b.regardless(entered, func(hosts []*member) { b.forceHandlers(ctx, hosts) })
	} else {
		b.flush(ctx, entered, position{})
	}
}

func (b *batch) skipsGathering(m *member) bool {
	switch mode := b.run.Settings.Gathering; {
	case b.play.gathers == false:
		return true
	case mode == "explicit":
		return b.play.gathers == nil
	case mode == "smart":
		return b.run.Vars.Facts(m.Name).Flag(action.FactsGathered)
	}
	return false
}

func activeOf(members []*member) []*member {
	if !slices.ContainsFunc(members, func(m *member) bool { return !m.Active() }) {
		return members
	}
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.Active() })
}

// added lists the hosts that add_host has made in this batch. Ansible counts them among the play's, though they run nothing.
func (b *batch) added() []string { return b.run.state.Added()[b.addedBefore:] }

// publishHosts updates the magic variables that list the hosts still in the play. Every host may cause that, so it
// only notes how things stand.
func (b *batch) publishHosts() {
	listed, added := b.play.listed, b.added()
	all := func() []string { return append(inventory.Names(listed()), added...) }
	rules.SetPlayHosts(b.play.live, all, b.remaining(all))
	b.publishBatch()
}

func (b *batch) publishBatch() {
	rules.SetBatchHosts(b.play.live, b.remaining(func() []string { return namesOf(b.members) }))
}

// remaining leaves out of a list the hosts that are lost or gone by now.
func (b *batch) remaining(list rules.HostList) rules.HostList {
	losses, gone := b.run.state.Losses(), b.gone
	return func() []string {
		isOut := losses.Set()
		for _, name := range gone {
			isOut[name] = true
		}
		return slices.DeleteFunc(list(), func(name string) bool { return isOut[name] })
	}
}
