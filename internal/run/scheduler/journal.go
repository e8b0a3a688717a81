package scheduler

import (
	"context"
	"errors"
	"slices"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/run/state"
)

// journalEntry returns nil if the run keeps no journal.
func (r *Run) journalEntry(t *expand.Task) *journal.Task {
	if r.options.Journal == nil {
		return nil
	}
	return r.options.Journal.Task(t.Identity())
}

// runnersOf returns the step's hosts that run its task for all. They are the first, unless an earlier session had others.
func (s *step) runnersOf(entry *journal.Task, count int) []*member {
	if entry == nil {
		return s.members[:count]
	}
	entry.Once = true
	j, names, first := s.run.options.Journal, namesOf(s.members), 0
	if j.Replays() && count == 1 {
		first = j.Runner(entry, names)
	}
	j.PassBy(entry, slices.Delete(names, first, first+count))
	return s.members[first : first+count]
}

func (s *step) approach(entry *journal.Task) {
	if entry == nil {
		return
	}
	entry.Title, entry.At, entry.Handler = s.start.Name, s.start.Task.At, s.start.Task.Handler
	if s.start.Entry = entry; s.run.options.Journal.Replays() {
		s.run.options.Journal.Approach(entry, s.start.Hosts)
	}
}

// blockEntry is where in the journal each host entered a block that can recover. Without one it does nothing.
type blockEntry struct {
	journal *journal.Journal
	marks   map[*member]journal.Mark
}

func (r *Run) enter(block *expand.Task, members []*member) blockEntry {
	if r.options.Journal == nil || len(block.Rescue)+len(block.Always) == 0 {
		return blockEntry{}
	}
	entry := blockEntry{r.options.Journal, make(map[*member]journal.Mark, len(members))}
	for _, m := range members {
		entry.marks[m] = entry.journal.Mark(m.Name)
	}
	return entry
}

// halt says that the members enter the block's always only because the run is ending, unless they have been through its body.
func (e blockEntry) halt(members []*member) {
	for _, m := range members {
		if m.failing || m.isHalted {
			e.journal.Lost(m.Name)
		}
	}
}

// recover says that those of the members that are failing or halted enter the block's rescue or always, until end is called.
func (e blockEntry) recover(members []*member) (end func()) {
	var ends []func()
	for _, m := range members {
		if e.journal != nil && (m.failing || m.isHalted) {
			ends = append(ends, e.journal.Recovers(m.Name, e.marks[m]))
		}
	}
	return func() {
		for _, end := range ends {
			end()
		}
	}
}

func (e blockEntry) rescued(m *member) {
	if e.journal != nil {
		e.journal.Rescued(m.Name, e.marks[m])
	}
}

// runItem is runIncluded, with the hosts within their item of the include's loop, if it has one.
func (s *step) runItem(ctx context.Context, inc *inclusion, at position) {
	for m, item := range inc.items {
		defer s.run.options.Journal.Enter(m.Name, item)()
	}
	s.runIncluded(ctx, inc, at)
}

// finishedHosts lists those that have nothing left to do in the present playbook. That cannot be told if a
// play was never started, as its hosts may depend on what is still to come.
func (r *Run) finishedHosts() (names []string) {
	for name, host := range r.state.Hosts() {
		if !r.leftPlays && !host.Is(state.Lost|state.Unfinished) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

var errNotAnswered = errors.New("nobody is there to answer")

// askOnce puts a question outside any task, unless the run that is being resumed has had it answered.
func (r *Run) askOnce(ctx context.Context, prompt string, echo bool) (answer string, answered bool, err error) {
	if r.options.Journal == nil {
		return r.executor.Ask(ctx, prompt, echo)
	}
	typed, err := r.options.Journal.Record(input.Source{Name: prompt, Acts: true, Read: func() (any, error) {
		typed, answered, err := r.executor.Ask(ctx, prompt, echo)
		if !answered && err == nil {
			err = errNotAnswered
		}
		return typed, err
	}})
	if errors.Is(err, errNotAnswered) {
		return "", false, nil
	}
	answer, _ = typed.(string)
	return answer, true, err
}
