package journal

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/host/remote"
)

// Stored is the journal of an unfinished run, locked until it or the journal that continues it is closed.
type Stored struct {
	Command
	// MayLackRecords says that the machine went down during the run, perhaps before the last records were on its disk.
	MayLackRecords bool
	// Overtaken lists the unfinished hosts on which another run of the playbooks has succeeded since.
	Overtaken []string

	log  *log
	past *history
}

// Close leaves the journal as it is.
func (s *Stored) Close() { s.log.release() }

// Place is where a host will carry on.
type Place struct {
	Host   string
	Task   *Task // nil for the top
	Reason Reason
	// Uncertain says that a call was in flight, and may have run wholly, in part or not at all.
	Uncertain bool
	// Ahead counts the later calls that had gone before their turn, of which the same is true.
	Ahead int

	key jobKey
}

func (p *Place) isTakenBack() bool {
	return p != nil && (p.Reason == Edited || p.Reason == Asked || p.Reason == Replaced)
}

// Rehearsal finds those places.
type Rehearsal struct {
	// Journal is for a run that must have no way to a host.
	Journal *Journal

	stored  *Stored
	isStart func(title string) bool
	// Knows reports whether a host is in the inventory. It is for the run to set.
	Knows func(host string) bool

	behind         atomic.Int64 // how many hosts have records ahead
	hasStoppedHost atomic.Bool  // where its records end

	mu      sync.Mutex
	places  map[string]*Place
	breaks  map[string]*Place
	targets map[string]remote.Target
	doubted []string
}

// Rehearse begins a rehearsal. A host is taken back to the first task for which isStart holds.
func (s *Stored) Rehearse(isStart func(title string) bool) *Rehearsal {
	r := &Rehearsal{stored: s, isStart: isStart, places: map[string]*Place{}, breaks: map[string]*Place{}, targets: map[string]remote.Target{}}
	r.Journal = newJournal(nil, s.past)
	r.Journal.rehearsal = r
	for _, past := range s.past.hosts {
		r.behind.Add(int64(min(past.lastRank, 1)))
	}
	return r
}

// MustGoOn reports whether the loss of a host must not stop the others. A rehearsal loses each where its
// records end, which for a new host is at once.
func (j *Journal) MustGoOn() bool {
	return j.Rehearses() && j.rehearsal.hasStoppedHost.Load() && j.rehearsal.behind.Load() > 0
}

func (r *Rehearsal) isTakenBack(host string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.places[host].isTakenBack()
}

// put gives a host its place, unless it has one. Within one job, to be taken back outweighs a failure.
func (r *Rehearsal) put(p *Page, reason Reason) (isNew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	place := &Place{Host: p.host.name, Task: p.task, Reason: reason, key: p.key}
	old := r.places[place.Host]
	if r.Journal.hasFinished(place.Host) || old != nil && (old.key != p.key || old.isTakenBack() || !place.isTakenBack()) {
		return false
	}
	r.places[place.Host] = place
	return true
}

func (r *Rehearsal) takeBack(p *Page, reason Reason) {
	if r.put(p, reason) && p.pastItem != nil {
		p.pastItem.kept = false
	}
}

func (r *Rehearsal) arrive(p *Page, wasBehind bool) {
	if wasBehind && !p.host.hasRecordsAhead() {
		r.behind.Add(-1)
	}
	if p.past != nil {
		p.past.isShared = p.task.Once
	}
	if r.isStart(p.task.Title) {
		r.takeBack(p, Asked)
	} else if p.past != nil && p.past.redo != 0 && !p.host.hasRecordsAhead() {
		r.put(p, p.past.redo)
	}
}

func (r *Rehearsal) meetUnrecorded(p *Page) {
	if p.host.hasRecordsAhead() {
		r.takeBack(p, Edited)
	} else {
		r.put(p, Stopped)
	}
}

func (r *Rehearsal) meetFailure(p *Page) {
	if p.past == nil && !p.host.hasRecordsAhead() { // it may never have come here, and lack only what is still to come
		r.put(p, Stopped)
		r.hasStoppedHost.Store(true)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.breaks[p.host.name] == nil {
		r.breaks[p.host.name] = &Place{Host: p.host.name, Task: p.task, Reason: Breaks, key: p.key}
	}
}

// Reaches says how a recalled call would now reach a host.
func (p *Page) Reaches(host string, to remote.Target) {
	if r := p.journal.rehearsal; r != nil && !to.Local {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.targets[host] = to
	}
}

// HasEnded reports whether every host has come to the end of its records, or to its place. A fault in the
// content after that point may be only for want of the results that are still to come.
func (r *Rehearsal) HasEnded() bool {
	for name, past := range r.stored.past.hosts {
		h := r.Journal.hosts[name]
		if past.lastRank > 0 && r.places[name] == nil && (h == nil || h.hasRecordsAhead()) {
			return false
		}
	}
	return true
}

// CheckMachines asks the hosts that have work left whether they are the machines that they were.
func (r *Rehearsal) CheckMachines(ctx context.Context, runner remote.Runner, level compat.Level, atOnce int) {
	var asking errgroup.Group
	asking.SetLimit(atOnce)
	for host, to := range r.targets {
		recorded := r.stored.past.machines[host]
		if recorded == "" || !r.stored.past.hasWorkLeft(host) {
			continue
		}
		asking.Go(func() error {
			identity := identify(ctx, runner, to, level)
			r.mu.Lock()
			defer r.mu.Unlock()
			if identity == "" {
				r.doubted = append(r.doubted, host)
			} else if identity != recorded {
				r.places[host] = &Place{Host: host, Reason: Replaced}
			}
			return nil
		})
	}
	_ = asking.Wait()
}

// Places returns where each host that it or an earlier session came to will carry on, and the hosts that have finished.
func (r *Rehearsal) Places() (places []Place, finished []string) {
	for name := range r.stored.past.hosts {
		if name != "" {
			r.Journal.host(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Journal.hosts)) {
		h, place := r.Journal.hosts[name], r.places[name]
		switch {
		case place != nil && h.past == nil && place.Reason == Stopped && h.ordinal == 1:
			place = &Place{Host: name, Reason: NotBegun}
		case place != nil:
		case r.breaks[name] != nil:
			place = r.breaks[name]
		case !r.stored.past.hasWorkLeft(name):
			finished = append(finished, name)
			continue
		case h.page.task != nil:
			place = &Place{Host: name, Task: h.page.task, Reason: AfterLast}
		case h.past == nil:
			place = &Place{Host: name, Reason: NotBegun}
		case r.Knows(name):
			place = &Place{Host: name, Reason: Stopped}
		default:
			place = &Place{Host: name, Reason: Missing}
		}
		place.Uncertain = place.Reason != Replaced && place.Reason != Missing && h.past != nil && h.past.isUncertain()
		if place.Uncertain {
			place.Ahead = len(h.past.ahead)
		}
		places = append(places, *place)
	}
	return places, finished
}

// Continue forgets what is to be done again, and returns the journal for the run that does it.
func (r *Rehearsal) Continue(o Options) (*Journal, error) {
	l, past := r.stored.log, r.stored.past
	l.seal, l.warn = o.Seal, o.Warn
	if err := l.file.Truncate(l.offset); err != nil { // a torn frame
		return nil, err
	}
	if !isInMemory(l.entry.ID) {
		keepInMemory(l.entry.ID, l.key)
	}
	records := append([]*record{{Kind: kindSession, Command: &o.Command}}, r.forgotten()...)
	for _, record := range records {
		past.apply(record)
	}
	past.settle()
	l.commit(records...)
	j := newJournal(l, past)
	j.resumes, j.command = true, past.first
	for name, place := range r.places {
		if h := j.host(name); place.Task != nil {
			h.place, h.isBehind = &place.key, true
		}
	}
	for _, name := range r.doubted {
		j.machine(name).isDoubted = true
	}
	return j, nil
}

func (r *Rehearsal) forgotten() (records []*record) {
	isReplaced := func(host string) bool { return r.places[host] != nil && r.places[host].Reason == Replaced }
	ranOnReplaced := func(call *Recorded) bool { return isReplaced(call.On) }
	for name, host := range r.stored.past.hosts {
		if isReplaced(name) {
			records = append(records, &record{Kind: kindFacts, Host: name}, &record{Kind: kindMachine, Host: name},
				&record{Kind: kindFinished, Hosts: []string{name}})
		}
		for _, job := range host.order {
			var items []*record
			for itemName, item := range job.items {
				if item.void || r.places[name].isTakenBack() && !item.kept || slices.ContainsFunc(item.calls, ranOnReplaced) {
					items = append(items, &record{Kind: kindForgetItem, Host: name, Job: job.key, Item: itemName})
				}
			}
			if isReplaced(name) && job.isShared && job.hasCallThatStands() && len(items) == 0 { // it ran elsewhere, for all hosts
				items = []*record{{Kind: kindCarried, Host: name, Job: job.key}}
			} else if job.void || isReplaced(name) || len(items) > 0 && len(items) == len(job.items) {
				items = []*record{{Kind: kindForgetJob, Host: name, Job: job.key}}
			} else if job.redo != 0 && len(items) == 0 && job.failed {
				items = []*record{{Kind: kindForgetItem, Host: name, Job: job.key, Item: noItem}}
			}
			records = append(records, items...)
		}
	}
	return records
}

// noItem is the name of none. To forget it clears only the job's own failure.
const noItem = "-"
