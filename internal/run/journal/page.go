package journal

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/host/wire"
)

var errRehearsing = errors.New("a rehearsal runs nothing")

// Page is one job's part of the journal. It is valid until its host begins the next.
type Page struct {
	journal *Journal
	host    *host
	task    *Task
	key     jobKey
	ordinal int
	past    *pastJob // nil if the job has no records

	unnamed  any // the present item, until something needs its name
	isNamed  bool
	item     string
	pastItem *pastItem
	attempt  int
	sent     *record // the latest

	mu    sync.Mutex     // for counts alone, which all hosts share outside tasks
	items map[string]int // how often each has come up
	reads map[string]int // the same for the present item's inputs

	called, isShown, isOver, hasFailed, isCutShort bool
}

// Begin starts a host's job at a task.
func (j *Journal) Begin(t *Task, on *inventory.Host) *Page {
	if j == nil {
		return nil
	}
	h := j.shortcuts.Get(on, j.host)
	h.ordinal++
	h.page = Page{journal: j, host: h, task: t, key: h.next(t), ordinal: h.ordinal}
	h.count(t)
	h.page.open()
	return &h.page
}

// Again starts a host's latest job anew, for the debugger.
func (j *Journal) Again(name string) *Page {
	if j == nil {
		return nil
	}
	h := j.host(name)
	h.page = Page{journal: j, host: h, task: h.page.task, key: h.page.key, ordinal: h.ordinal, isNamed: true, isShown: true}
	j.log.add(h.page.about(kindForgetJob))
	return &h.page
}

func (p *Page) open() {
	wasBehind := p.host.hasRecordsAhead()
	switch p.past = p.host.pastJob(p.key); {
	case p.past == nil:
	case p.task != nil && p.task.Handler && p.past.rank < p.host.rank: // that was for an earlier notification, which an edit has removed
		p.past = nil
		p.journal.log.add(p.about(kindForgetJob))
	default:
		p.host.rank = max(p.host.rank, p.past.rank)
		p.journal.log.add(p.about(kindVisit))
	}
	if r := p.journal.rehearsal; r != nil && p.task != nil {
		r.arrive(p, wasBehind)
	}
	p.turnTo("")
}

func (p *Page) about(k kind) *record {
	return &record{Kind: k, Host: p.host.name, Job: p.key, Ordinal: p.ordinal, Item: p.item, Attempt: p.attempt - 1}
}

// BeginItem starts an item of the job's loop. Items go by their value, so that a list can be mended.
func (p *Page) BeginItem(item any) { p.unnamed, p.isNamed = item, false }

// nameItem is put off, as most items of long loops are skipped or stay on the controller.
func (p *Page) nameItem() {
	if !p.isNamed {
		p.turnTo(numbered(&p.items, Digest(p.unnamed)))
	}
}

func (p *Page) turnTo(item string) {
	p.item, p.isNamed, p.pastItem, p.attempt, p.reads = item, true, nil, 0, nil
	if p.past != nil {
		p.pastItem = p.past.items[item]
	}
	if r := p.journal.rehearsal; r != nil && p.pastItem != nil && !r.isTakenBack(p.host.name) {
		p.pastItem.kept = true
	}
}

// numbered returns a name with the count of the times that it has come up.
func numbered(counts *map[string]int, name string) string {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[name]++
	return name + strconv.Itoa((*counts)[name])
}

// Record implements input.Recorder.
func (p *Page) Record(source input.Source) (any, error) {
	if p.isOver {
		return source.Read()
	}
	p.nameItem()
	p.mu.Lock()
	name := numbered(&p.reads, Digest(source.Name))
	p.mu.Unlock()
	var past *record
	if p.pastItem != nil {
		past = p.pastItem.inputs[name]
	}
	if past != nil && source.IsMended == nil {
		return past.input()
	}
	if r := p.journal.rehearsal; r != nil && source.Acts && p.task != nil {
		r.meetUnrecorded(p)
		return nil, errRehearsing
	}
	fresh, err := source.Read()
	now := p.about(kindInput)
	now.Name, now.Time = name, time.Now().UnixNano()
	if err != nil {
		now.Error = err.Error()
	} else {
		now.Value, _ = wire.Marshal(fresh)
	}
	switch {
	case err == nil && now.Value == nil, err != nil && source.IsMended == nil: // it is read anew each time
	case past != nil && bytes.Equal(past.Value, now.Value):
	case past != nil && (err != nil || !source.IsMended(fresh, func(path string) bool { return p.journal.past.wasEdited(path, past.Time) })):
		return past.input()
	default:
		p.journal.log.write(source.Acts, now)
	}
	return fresh, err
}

func (r *record) input() (any, error) {
	if r.Value == nil {
		return nil, errors.New(r.Error)
	}
	return wire.Unmarshal(r.Value)
}

// Recall begins an attempt, and returns its record if that is to answer for the host.
func (p *Page) Recall() *Recorded {
	p.nameItem()
	p.attempt++
	p.called = true
	// What this pass has changed may have notified a handler that had run already.
	if p.pastItem == nil || p.attempt > len(p.pastItem.calls) || p.task.Handler && p.host.changed {
		return nil
	}
	call := p.pastItem.calls[p.attempt-1]
	if call.Answer == nil {
		return nil
	}
	if r := p.journal.rehearsal; r != nil && p.isVoid() {
		r.meetUnrecorded(p)
	}
	return call
}

func (p *Page) isVoid() bool { return p.past.void || p.pastItem.void }

// Differs says that an attempt which was recalled would now be another call, with these files.
func (p *Page) Differs(past *Recorded, call Call, files string) {
	if r := p.journal.rehearsal; r != nil {
		if !p.isVoid() {
			r.takeBack(p, Edited)
		}
		return
	}
	// No edit has made it differ, but a host that is back in the play. The user has agreed to no repeat.
	p.journal.noteStray(p.task, p.host.name)
	answer := *past.Answer
	answer.Files = files
	amended := p.about(kindAnswered)
	amended.Call, amended.Answer = &call, &answer
	p.journal.log.add(amended)
}

// Verdict says what becomes of an attempt that has no record.
type Verdict int

// The verdicts.
const (
	Run      Verdict = iota
	LeaveOut         // as if it were skipped
	Stop             // as if the host could not be reached
)

// Admit decides on an attempt that has no record.
func (p *Page) Admit(call Call) Verdict {
	j, h := p.journal, p.host
	isOwed := call.On != h.name && j.past.hosts[call.On] != nil && !j.hasFinished(call.On)
	if j.hasFinished(h.name) && (!isOwed || j.rehearsal != nil) {
		if h.leftOut = true; !call.ReadOnly {
			j.noteStray(p.task, h.name)
		}
		return LeaveOut
	}
	if j.rehearsal == nil {
		p.isShown = true
		return Run
	}
	if j.rehearsal.meetUnrecorded(p); h.hasRecordsAhead() {
		return LeaveOut // the other hosts still need to see it in the play
	}
	j.rehearsal.hasStoppedHost.Store(true)
	return Stop
}

// Sent must come before a call can reach a host.
func (p *Page) Sent(call Call) {
	p.sent = p.about(kindSent)
	p.sent.Call, p.sent.Time = &call, cmp.Or(p.host.aheadSince, time.Now().UnixNano())
	p.journal.log.write(!call.ReadOnly, p.sent)
}

// Answered follows Sent. The records of a quick read can wait for a later call's, as it is harmless to repeat.
func (p *Page) Answered(answer *Answer) {
	answered := p.about(kindAnswered)
	answered.Answer, answered.Time = answer, time.Now().UnixNano()
	if answer.Local {
		p.journal.lastLocal.Store(answered.Time)
	}
	isQuickRead := p.sent.Call.ReadOnly && answered.Time-p.sent.Time < int64(time.Millisecond)
	p.journal.log.write(!isQuickRead, answered)
}

// ItemFailed says that the present item has failed, or the job if it has no loop.
func (p *Page) ItemFailed() {
	p.nameItem()
	p.journal.log.add(p.about(kindItemFailed))
}

// MustFail reports whether a job has to fail as it did before, although it is mended. A rehearsal must show the
// other hosts the play that they saw.
func (p *Page) MustFail() bool {
	return p.journal.rehearsal != nil && p.past != nil && p.past.failed && p.past.redo != 0 && !p.host.hasRecordsAhead()
}

// MustNotFail reports whether a failure may be only for want of a result that a finished host was not asked for.
func (p *Page) MustNotFail() bool { return p.host.leftOut && (p.past == nil || !p.past.failed) }

// Ending is how a job has ended.
type Ending struct {
	Skipped, Changed, Failed, Ignored bool
	// CutShort says that it failed as the run was being ended. To a resume that is as if the run had been killed.
	CutShort bool
}

// End closes the page.
func (p *Page) End(e Ending) {
	j, h := p.journal, p.host
	p.isOver, p.hasFailed, p.isCutShort = true, e.Failed, e.CutShort
	if e.CutShort {
		j.isEnding.Store(true)
	}
	if e.Failed && !e.CutShort {
		j.log.add(p.about(kindJobFailed))
	} else if p.task.Once && !e.Skipped {
		j.log.add(p.about(kindVisit))
	}
	if e.Changed && p.called {
		h.changed = h.changed || p.isShown
		j.noteChange(h)
	}
	if isNew := p.past == nil || !p.past.failed; e.Failed && !e.Ignored && isNew {
		p.isShown = true
		if j.rehearsal != nil {
			j.rehearsal.meetFailure(p)
		}
	}
}

// IsPast reports whether the job's outcome is one that an earlier session has dealt with.
func (j *Journal) IsPast(host string) bool {
	return j.Rehearses() || j.Replays() && j.IsInThePast(host)
}
