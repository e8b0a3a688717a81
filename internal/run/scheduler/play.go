package scheduler

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// playRun is a play, over all of its batches.
type playRun struct {
	*Run
	plan        *expand.Play
	name        string
	all         []*inventory.Host // in the order of running
	listed      []string          // the same, in the order of the inventory, which the magic variables keep
	strategy    string
	badStrategy error // which counts only if the play has hosts
	check       bool

	gathers       any // gather_facts: true, false, or nil to follow the setting
	forceHandlers bool
	maxFailed     float64 // max_fail_percentage; negative if there is none
	ended         bool    // by meta: end_play
	listIsCurrent bool    // ansible_play_hosts, which is too long to make anew for each batch
}

// batch is the hosts of a play that run together: all of them, unless serial says otherwise.
type batch struct {
	*playRun
	members []*member
	added   []string        // by add_host; Ansible lists them among the play's hosts, though they run nothing
	gone    map[string]bool // by meta: end_host
	// err is a fault in the content that ends the run.
	err error
	// aborted is set when failures end the play for every host.
	aborted       string
	tooManyFailed bool // by max_fail_percentage

	slots     chan struct{} // the forks, under the free strategies
	throttles map[*playbook.Task]chan struct{}
	handlers  handlerIndex
}

// member is a host within a batch.
type member struct {
	*inventory.Host
	*hostRecord
	failing bool // a task has failed, and no rescue has taken over yet
	ended   bool // by a meta action
	excused bool // and so from the failure that was being rescued
	// writtenOff is what max_fail_percentage counts: the host has failed in this batch, with nothing left to run.
	writtenOff bool
	passesOver *expand.Task // the block whose next section the host leaves out
	// suspended counts the failures that are set aside while always sections or forced handlers run.
	suspended int

	notifications []string
	notified      map[*expand.Task]bool
	roleRan       map[*expand.RoleID]bool
	roleDone      map[*expand.RoleID]bool
	leavingRole   *expand.RoleUse // by meta: end_role
}

func (m *member) active() bool { return !m.failing && !m.ended && !m.unreachable }

func (r *Run) play(ctx context.Context, play *expand.Play) error {
	if err := r.prompt(ctx, play); err != nil {
		return err
	}
	p := &playRun{Run: r, plan: play}
	sizes, err := p.evaluate()
	if err != nil {
		return err
	}
	for _, host := range p.all { // so that a total counts the batches still to come
		r.record(host.Name)
	}
	if len(p.all) == 0 {
		r.emit(&event.PlayStart{Play: play, Name: p.name, Check: p.check, Lockstep: true})
	}
	forgetIncludes := play.Checkpoint()
	for rest := p.all; len(rest) > 0 && !p.ended && !r.isStopped(ctx); sizes = sizes[min(1, len(sizes)-1):] {
		size := sizes[0]
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		if err := p.runBatch(ctx, rest[:size]); err != nil {
			return err
		}
		if rest = rest[size:]; len(rest) > 0 {
			forgetIncludes() // the next batch starts from the play as it was written
		}
	}
	return nil
}

// evaluate works out the play's own keywords, and returns the sizes of its batches.
func (p *playRun) evaluate() (sizes []int, err error) {
	listed, _, err := p.PlayHosts(p.plan)
	if err != nil {
		return nil, err
	}
	if p.all, err = p.InPlayOrder(p.plan, listed); err != nil {
		return nil, err
	}
	p.listed = inventory.Names(listed)
	scope, err := p.Vars.Scope(nil, p.plan.Place())
	if err != nil {
		return nil, err
	}
	mark := scope.Mark()
	name, err := scope.Value(p.plan.Name())
	scope.HideIfSecret(mark, name)
	if err != nil {
		name = p.plan.Name()
	}
	p.name = strings.TrimSpace(value.Str(name))
	p.warnOfReservedNames()
	p.plan.Place().Play.SetMagic(value.DictOf("ansible_play_name", p.name, "ansible_play_hosts_all", p.listed))
	lenient := executor.Keywords{Scope: scope}
	p.check = lenient.Bool(p.plan.Keyword(expand.CheckMode), p.Check)
	k, own := executor.Keywords{Scope: scope}, p.plan.Keywords
	if k.Value(own.Entry("gather_facts")) != nil {
		p.gathers = k.Bool(own.Entry("gather_facts"), true)
	}
	p.forceHandlers = k.Bool(own.Entry("force_handlers"), p.Settings.ForceHandlers)
	if p.maxFailed = -1; own.Get("max_fail_percentage") != nil {
		percent := value.Entry{Key: "max_fail_percentage", Value: strings.TrimSuffix(k.Text(own.Entry("max_fail_percentage"), "-1"), "%")}
		p.maxFailed = k.Float(&percent, -1)
	}
	if sizes, err = p.batchSizes(k.Value(own.Entry("serial"))); err != nil {
		return nil, err
	}
	p.strategy, p.badStrategy = expand.Strategy(k.Text(own.Entry("strategy"), p.Settings.Strategy), own.Pos("strategy"))
	if k.Err != nil {
		return nil, &diag.Error{Kind: diag.Syntax, Msg: k.Err.Error(), Err: k.Err}
	}
	return sizes, nil
}

// batchSizes reads serial. The last size repeats, and 0 means all the hosts that are left.
func (p *playRun) batchSizes(serial any) (sizes []int, err error) {
	for _, size := range value.Strings(serial) {
		number, isPercent := strings.CutSuffix(strings.TrimSpace(size), "%")
		f, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return nil, diag.Syntaxf(p.plan.Keywords.Pos("serial"), "serial must be a number, a percentage or a list of those, not '%s'", size)
		} else if isPercent {
			f = max(f/100*float64(len(p.all)), 1)
		}
		sizes = append(sizes, int(f))
	}
	if sizes == nil {
		return []int{0}, nil
	}
	return sizes, nil
}

func (p *playRun) runBatch(ctx context.Context, hosts []*inventory.Host) error {
	b := &batch{playRun: p, gone: map[string]bool{}, throttles: map[*playbook.Task]chan struct{}{}}
	for _, host := range hosts {
		record := p.record(host.Name)
		b.members = append(b.members, &member{Host: host, hostRecord: record, failing: record.failed})
	}
	starters := activeOf(b.members)
	if p.listIsCurrent {
		b.publishBatch()
	} else {
		b.publishHosts()
	}
	p.emit(&event.PlayStart{Play: p.plan, Name: p.name, Hosts: inventory.Names(hosts), Check: p.check, Lockstep: b.lockstep()})
	if p.badStrategy != nil {
		return p.badStrategy
	}
	if b.lockstep() {
		b.sections(ctx, starters)
	} else {
		b.independently(ctx, starters)
	}
	lost := 0
	for _, m := range starters {
		if m.failed = m.failed || m.failing; m.failed || m.unreachable {
			lost++
		}
	}
	p.listIsCurrent = lost+len(b.gone)+len(b.added) == 0
	if p.stopped == "" && b.aborted != "" {
		p.stopped = b.aborted
	} else if p.stopped == "" && lost == len(hosts) && !p.ended {
		p.stopped = "every host of the play '" + p.name + "' was lost"
		if len(hosts) < len(p.all) {
			p.stopped = "every host of a batch of '" + p.name + "' was lost"
		}
	}
	return b.err
}

func (b *batch) lockstep() bool { return b.strategy == "linear" || b.strategy == expand.DebugStrategy }

// independently lets each host go through the play at its own pace.
func (b *batch) independently(ctx context.Context, members []*member) {
	forks := make(chan struct{}, b.Settings.Forks)
	pinned := b.strategy == "host_pinned"
	if !pinned {
		b.slots = forks
	}
	b.unlocked(func() {
		var running sync.WaitGroup
		for _, m := range members {
			if pinned {
				forks <- struct{}{}
			}
			b.mu.Lock() // handed to the goroutine, so that hosts start in order
			running.Go(func() {
				b.contain(func() { b.sections(ctx, []*member{m}) })
				b.mu.Unlock()
				if pinned {
					<-forks
				}
			})
		}
		running.Wait()
	})
}

// contain ends the run with an error if work panics, since no caller can recover for another
// goroutine. The run's lock must be held.
func (b *batch) contain(work func()) {
	defer func() {
		if fault := recover(); fault != nil {
			b.err = fmt.Errorf("internal error in gplay: %v", fault)
		}
	}()
	work()
}

func (r *Run) unlocked(work func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	work()
}

// sections takes hosts through the whole play.
func (b *batch) sections(ctx context.Context, members []*member) {
	b.tasks(ctx, []*expand.Task{b.plan.Gather}, slices.DeleteFunc(slices.Clone(members), b.skipsGathering), position{})
	for _, section := range b.plan.Sections {
		entered := activeOf(members)
		b.tasks(ctx, section, entered, position{})
		if b.forceHandlers {
			b.regardless(entered, func(hosts []*member) { b.flush(ctx, hosts, position{}) })
		} else {
			b.flush(ctx, entered, position{})
		}
	}
}

func (b *batch) skipsGathering(m *member) bool {
	switch mode := b.Settings.Gathering; {
	case b.gathers == false:
		return true
	case mode == "explicit":
		return b.gathers == nil
	case mode == "smart":
		return b.Vars.Facts(m.Name).Flag(action.FactsGathered)
	}
	return false
}

func activeOf(members []*member) []*member {
	if !slices.ContainsFunc(members, func(m *member) bool { return !m.active() }) {
		return members
	}
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.active() })
}

// publishHosts updates the magic variables that list the hosts still in the play.
func (b *batch) publishHosts() {
	all := slices.Concat(b.listed, b.added)
	magic := value.DictOf("ansible_play_hosts_all", value.NewNameList(all))
	magic.Set("ansible_play_hosts", b.remaining(all))
	b.plan.Place().Play.SetMagic(magic)
	b.publishBatch()
}

func (b *batch) publishBatch() {
	names := make([]string, len(b.members))
	for i, m := range b.members {
		names[i] = m.Name
	}
	remaining := b.remaining(names)
	b.plan.Place().Play.SetMagic(value.DictOf("ansible_play_batch", remaining, "play_hosts", remaining))
}

func (b *batch) remaining(names []string) *value.List {
	return value.NewNameList(slices.DeleteFunc(names, func(name string) bool {
		record := b.hosts[name]
		return b.gone[name] || record != nil && (record.failed || record.unreachable)
	}))
}
