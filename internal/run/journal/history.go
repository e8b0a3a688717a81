package journal

import (
	"cmp"
	"slices"
)

// history is what the records of all earlier sessions add up to.
type history struct {
	first, command *Command // of the run, and of its latest session
	overtaken      []string // the hosts that another run has been through since
	ended          bool     // the last session wrote its last record
	hosts          map[string]*pastHost
	facts          map[string][]byte
	// machines holds what identifies each host, and finished how many playbooks each had nothing left to do in.
	machines map[string]string
	finished map[string]int
	windows  []window
}

type pastHost struct {
	jobs    map[jobKey]*pastJob
	order   []*pastJob // as the host came to them
	visited []*pastJob // by the session that is being read
	cut     record     // that session's latest
	// lastRank is that of the last job with a call that stands.
	lastRank int
	// unserved holds the jobs that may have changed something, with no handlers run since. It outlasts their records.
	unserved map[jobKey]bool
	// ahead holds a job for each call that may have changed the host before its turn, and has no record of its own.
	ahead []jobKey
}

type pastJob struct {
	key       jobKey
	ordinal   int // in the last session that came to it; zero if that was not the latest
	rank      int // in its host's order, from 1
	failed    bool
	notifies  bool
	isShared  bool // a rehearsal has found that the host ran it for all
	isCarried bool // over from the machine that the host has replaced, and not yet come to
	items     map[string]*pastItem
	// redo says why the job, or a part of it, is to be done again. void is set if all of it is.
	redo Reason
	void bool
}

// pastItem is one item of a loop, or what a job did outside any.
type pastItem struct {
	inputs map[string]*record
	calls  []*Recorded
	failed bool
	void   bool
	kept   bool // a rehearsal came to it before anything took its host back
}

// Recorded is an attempt from an earlier session.
type Recorded struct {
	Call
	*Answer // nil if none came
	sent    int64
}

// mayHaveActed reports whether nobody knows if the call has changed its host.
func (r *Recorded) mayHaveActed() bool { return !r.ReadOnly && (r.Answer == nil || r.Unknown) }

func newHistory() *history {
	return &history{hosts: map[string]*pastHost{}, facts: map[string][]byte{}, machines: map[string]string{}, finished: map[string]int{}}
}

// hasWorkLeft reports whether a host is not done with all of the run's playbooks.
func (h *history) hasWorkLeft(host string) bool { return h.finished[host] < len(h.command.Playbooks) }

func (h *history) host(name string) *pastHost {
	if h.hosts[name] == nil {
		h.hosts[name] = &pastHost{jobs: map[jobKey]*pastJob{}, unserved: map[jobKey]bool{}}
	}
	return h.hosts[name]
}

// visit returns the job that a record is about, and notes that the session came to it.
func (h *pastHost) visit(r *record) *pastJob {
	job := h.jobs[r.Job]
	if job == nil {
		job = &pastJob{key: r.Job, items: map[string]*pastItem{}}
		h.jobs[r.Job] = job
	}
	if job.ordinal == 0 {
		h.visited = append(h.visited, job)
	}
	job.ordinal, job.isCarried = r.Ordinal, false
	return job
}

func (j *pastJob) item(name string) *pastItem {
	if j.items[name] == nil {
		j.items[name] = &pastItem{inputs: map[string]*record{}}
	}
	return j.items[name]
}

func (h *history) apply(r *record) {
	switch r.Kind {
	case kindSession:
		h.first, h.command, h.ended, h.overtaken = cmp.Or(h.first, r.Command), r.Command, false, nil
		for _, host := range h.hosts {
			host.beginSession()
		}
	case kindFinished:
		h.ended = r.Ordinal > 0
		for _, name := range r.Hosts {
			h.finished[name] = r.Ordinal
		}
	case kindFacts:
		h.facts[r.Host] = r.Value
	case kindMachine:
		h.machines[r.Host] = r.Name
	case kindCut:
		h.host(r.Host).cut = *r
	case kindOvertaken:
		h.overtaken = slices.Compact(slices.Sorted(slices.Values(append(h.overtaken, r.Hosts...))))
	case kindAhead:
		h.host(r.Host).ahead = r.Ahead
	case kindServed:
		delete(h.host(r.Host).unserved, r.Job)
	case kindCarried:
		if job := h.host(r.Host).jobs[r.Job]; job != nil {
			job.isCarried = true
		}
	case kindForgetJob:
		delete(h.host(r.Host).jobs, r.Job)
	case kindForgetItem:
		if job := h.host(r.Host).jobs[r.Job]; job != nil {
			job.failed = false
			delete(job.items, r.Item)
		}
	default:
		h.applyToJob(h.host(r.Host).visit(r), r)
	}
}

func (h *history) applyToJob(job *pastJob, r *record) {
	switch r.Kind {
	case kindJobFailed:
		job.failed = true
	case kindNotifies:
		job.notifies, h.host(r.Host).unserved[job.key] = true, true
	case kindItemFailed:
		job.item(r.Item).failed = true
	case kindInput:
		job.item(r.Item).inputs[r.Name] = r
	case kindSent:
		if host := h.host(r.Host); !r.Call.ReadOnly && len(host.ahead) > 0 && host.ahead[0] == job.key {
			host.ahead = host.ahead[1:]
		}
		item := job.item(r.Item)
		item.calls = append(item.calls[:min(r.Attempt, len(item.calls))], &Recorded{Call: *r.Call, sent: r.Time})
	case kindAnswered:
		calls := job.item(r.Item).calls
		if r.Attempt >= len(calls) {
			return
		}
		if r.Call != nil { // a resume has found that the call would now be another, and let the answer stand
			calls[r.Attempt].Call = *r.Call
		} else if r.Answer.Local {
			h.windows = append(h.windows, window{calls[r.Attempt].sent, r.Time})
		}
		if calls[r.Attempt].Answer = r.Answer; calls[r.Attempt].mayHaveActed() {
			h.host(r.Host).unserved[job.key] = true
		}
	}
}

func (h *pastHost) beginSession() {
	h.putInOrder()
	for _, key := range h.ahead {
		h.unserved[key] = true
	}
	h.cut, h.ahead = record{}, nil
	for _, job := range h.order {
		job.ordinal, job.redo, job.void = 0, 0, false
		for _, item := range job.items { // the user has agreed that what was in flight is run again
			if slices.ContainsFunc(item.calls, func(call *Recorded) bool { return call.Answer == nil && call.mayHaveActed() }) {
				h.unserved[job.key] = true
			}
			item.calls = slices.DeleteFunc(item.calls, func(call *Recorded) bool { return call.Answer == nil })
		}
	}
}

// putInOrder makes the order that of the last session, and then of what an earlier one did beyond that.
// A job that the last session passed by is no longer in the playbook's way, and is dropped.
func (h *pastHost) putInOrder() {
	reached := 0
	for _, job := range h.visited {
		reached = max(reached, job.rank)
	}
	order := slices.Concat(h.visited, h.order[reached:])
	order = slices.DeleteFunc(order, func(job *pastJob) bool { return h.jobs[job.key] != job })
	clear(h.jobs)
	for i, job := range order {
		h.jobs[job.key], job.rank = job, i+1
	}
	h.order, h.visited = order, nil
}

// settle works out what is to be done again.
func (h *history) settle() {
	for _, host := range h.hosts {
		host.putInOrder()
		host.lastRank = 0
		for _, job := range host.order {
			if job.settle(&host.cut); job.hasCallThatStands() && !job.isCarried {
				host.lastRank = job.rank
			}
		}
	}
}

func (j *pastJob) settle(cut *record) {
	isCut := cut.Ordinal > 0 && j.ordinal >= cut.Ordinal
	if isCut {
		j.redo = cut.Reason
		j.void = j.ordinal > cut.Ordinal || cut.Reason != Failed
	}
	for _, item := range j.items {
		// A failure that the run went on from, as under ignore_errors, is a part of its history.
		item.void = j.void || item.failed && (isCut || !j.failed)
		if !isCut && item.void {
			j.redo = Failed
		} else if j.redo == 0 && len(item.calls) > 0 && item.calls[len(item.calls)-1].Answer == nil {
			j.redo = Stopped
		}
	}
	j.void = j.void || isCut && !j.hasCallThatStands()
}

func (j *pastJob) hasCallThatStands() bool {
	for _, item := range j.items {
		if !j.void && !item.void && len(item.calls) > 0 && item.calls[0].Answer != nil {
			return true
		}
	}
	return false
}

// isUncertain reports whether a call that is to be made again may have changed its host already.
func (h *pastHost) isUncertain() bool {
	for _, job := range h.order {
		for _, item := range job.items {
			for _, call := range item.calls {
				if call.mayHaveActed() && (call.Answer == nil || job.void || item.void) {
					return true
				}
			}
		}
	}
	return len(h.ahead) > 0
}
