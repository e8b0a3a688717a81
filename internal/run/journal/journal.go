// Package journal records a run so that it can be resumed, and answers for hosts from those records.
//
// Resuming is replaying. The real scheduler runs the current files, and each attempt at a module that the journal
// holds gets its recorded answer. A resume does that twice. The first time, a rehearsal, reaches no host: it replays
// the run as it went, failures included, to find the place where each host will carry on. What comes after that
// place is forgotten, and the second time whatever has no record is run.
package journal

import (
	"crypto/sha256"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Journal follows one pass through a run's playbooks. It is safe for concurrent use, if each host is with one
// goroutine at a time. A nil one does nothing.
type Journal struct {
	log       *log     // nil in a rehearsal
	past      *history // empty in a fresh run
	command   *Command // that began the run
	resumes   bool
	rehearsal *Rehearsal // nil unless this is one

	outside   *Page // for what is read outside any task
	playbook  int
	isEnding  atomic.Bool  // a job has been cut short
	lastLocal atomic.Int64 // when a call last ended on the controller

	mu        sync.RWMutex
	hosts     map[string]*host
	shortcuts inventory.Shortcuts[host]
	tasks     map[string]taskID
	machines  map[string]*machine
	strays    []*Stray
}

// host is how far a host has come in this pass.
type host struct {
	name string
	past *pastHost // nil if it has none
	turns
	ordinal int
	page    Page // of its latest job
	// aheadSince is when the calls went that are out before their turn, or zero.
	aheadSince int64

	notifiers []jobKey // the jobs whose handlers are still to run

	setbacks []setback
	isLost   bool
	written  setback // the cut that the log has

	rank     int     // of the furthest recorded job that it has come to
	place    *jobKey // where it carries on, if a rehearsal could tell
	isBehind bool    // it has not come there yet
	changed  bool    // a call of this pass has changed it
	leftOut  bool    // it has finished, and a call has been left out for that reason
}

// Options is what a journal needs for writing.
type Options struct {
	Command Command
	// Seal encrypts with the vault password. It is nil if there is none.
	Seal func([]byte) ([]byte, error)
	// Warn is told, once, why the journal cannot be written.
	Warn func(error)
}

// Begin returns the journal of a new run that was started from a folder.
func (s *Store) Begin(folder string, o Options) *Journal {
	entry := Entry{Folder: folder, Playbooks: o.Command.Playbooks, Started: time.Now()}
	j := newJournal(&log{store: s, entry: entry, seal: o.Seal, warn: o.Warn}, newHistory())
	j.command = &o.Command
	j.log.add(&record{Kind: kindSession, Command: &o.Command})
	return j
}

func newJournal(l *log, past *history) *Journal {
	j := &Journal{log: l, past: past, hosts: map[string]*host{}, tasks: map[string]taskID{}, machines: map[string]*machine{}}
	j.outside = &Page{journal: j, host: &host{past: past.hosts[""]}, ordinal: 1}
	j.outside.open()
	return j
}

func (j *Journal) host(name string) *host {
	j.mu.RLock()
	h := j.hosts[name]
	j.mu.RUnlock()
	if h != nil {
		return h
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.hosts[name] == nil {
		past := j.past.hosts[name]
		j.hosts[name] = &host{name: name, past: past, isBehind: past != nil && past.lastRank > 0}
	}
	return j.hosts[name]
}

func (h *host) pastJob(key jobKey) *pastJob {
	if h.past == nil {
		return nil
	}
	return h.past.jobs[key]
}

// hasRecordsAhead reports whether the host did more in an earlier session than it has come to.
func (h *host) hasRecordsAhead() bool { return h.past != nil && h.rank < h.past.lastRank }

func (j *Journal) hasFinished(host string) bool { return j.playbook < j.past.finished[host] }

// Replays reports whether there was an earlier session.
func (j *Journal) Replays() bool { return j != nil && (j.resumes || j.rehearsal != nil) }

// Rehearses reports whether nothing at all may be done.
func (j *Journal) Rehearses() bool { return j != nil && j.rehearsal != nil }

// BeginPlaybook must come before the run's playbook of that index.
func (j *Journal) BeginPlaybook(index int) {
	if j != nil {
		j.playbook = index
	}
}

// BeginPlay keeps what a play reads outside its tasks apart, so that a change in an earlier one does not shift it.
func (j *Journal) BeginPlay(name string) {
	if j != nil {
		j.outside.BeginItem(name)
		j.outside.nameItem()
	}
}

// Runner returns which of some hosts is to run a task for all of them: the one that did, or else the first
// that has not finished. A host that was lost must not do again what another has done in its place.
func (j *Journal) Runner(t *Task, hosts []string) int {
	if i := slices.IndexFunc(hosts, func(name string) bool { h := j.host(name); return h.pastJob(h.next(t)) != nil }); i >= 0 {
		return i
	}
	return max(0, slices.IndexFunc(hosts, func(name string) bool { return !j.hasFinished(name) }))
}

// Approach says that hosts are about to begin a task.
func (j *Journal) Approach(t *Task, hosts []string) {
	for _, name := range hosts {
		h := j.host(name)
		if h.page.isShown = false; h.place != nil && *h.place == h.next(t) || h.place == nil && !h.hasRecordsAhead() {
			h.isBehind = false
		}
	}
}

// IsInThePast reports whether a host is only going through what an earlier session has shown.
func (j *Journal) IsInThePast(name string) bool {
	h := j.host(name)
	return (h.isBehind || j.hasFinished(name)) && !h.page.isShown
}

// Record implements input.Recorder, for what is read outside any task, such as the answer to a play's prompt.
func (j *Journal) Record(source input.Source) (any, error) {
	if source.IsMended != nil { // these are read for every scope
		return source.Read()
	}
	return j.outside.Record(source)
}

// CachedFacts returns what the fact cache held for a host when the run first read it. The run has added to it since.
func (j *Journal) CachedFacts(host string, load func() *value.Dict) *value.Dict {
	if encoded, known := j.past.facts[host]; known {
		return DecodeDict(encoded)
	}
	facts := load()
	j.log.add(&record{Kind: kindFacts, Host: host, Value: EncodeDict(facts)})
	return facts
}

// EncodeDict gives nothing for nil, and for a value that could not have come from a host.
func EncodeDict(d *value.Dict) []byte {
	if d == nil {
		return nil
	}
	encoded, _ := wire.Marshal(d)
	return encoded
}

// DecodeDict undoes EncodeDict.
func DecodeDict(encoded []byte) *value.Dict {
	decoded, _ := wire.Unmarshal(encoded)
	d, _ := decoded.(*value.Dict)
	return d
}

// Digest stands for a value.
func Digest(v any) string {
	const enough = 16
	encoded, err := wire.Marshal(v)
	if err != nil {
		encoded = []byte(value.Repr(v))
	}
	sum := sha256.Sum256(encoded)
	return string(sum[:enough])
}

// Stray is a task that would now do something else on hosts, and that a resume has left as it was.
type Stray struct {
	*Task
	Hosts []string
}

func (j *Journal) noteStray(t *Task, host string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	i := slices.IndexFunc(j.strays, func(s *Stray) bool { return s.hash == t.hash })
	if i < 0 {
		i, j.strays = len(j.strays), append(j.strays, &Stray{Task: t})
	}
	if hosts := j.strays[i].Hosts; len(hosts) == 0 || hosts[len(hosts)-1] != host {
		j.strays[i].Hosts = append(hosts, host)
	}
}

// Strays returns those so far, each with its hosts sorted.
func (j *Journal) Strays() []*Stray {
	for _, stray := range j.strays {
		slices.Sort(stray.Hosts)
		stray.Hosts = slices.Compact(stray.Hosts)
	}
	return j.strays
}

// Unfinished records that the run ends with work left, and which hosts have none. It returns the ID to resume
// by, or nothing if that cannot be done.
func (j *Journal) Unfinished(finished []string) (id string) {
	if j == nil {
		return ""
	}
	j.mu.RLock()
	began := len(j.hosts) > 0
	j.mu.RUnlock()
	if began {
		j.log.commit(&record{Kind: kindFinished, Hosts: finished, Ordinal: j.playbook + 1})
	}
	return j.log.id()
}

// Close removes the journal of a run that has succeeded, and keeps any other.
func (j *Journal) Close(succeeded bool) {
	if j == nil {
		return
	}
	j.log.close(!succeeded)
	switch store, entry := j.log.store, j.log.entry; {
	case succeeded && len(j.hosts) > 0: // a run that found no host has done nothing in another's place
		store.supersede(entry, j.command, slices.Collect(maps.Keys(j.hosts)))
	case !succeeded && entry.ID != "":
		renewKey(entry.ID)
		store.prune(entry.Folder)
		// An edit that follows at once must not pass for the run's own work.
		time.Sleep(time.Until(time.Unix(0, j.lastLocal.Load()).Add(clockTick)))
	}
}
