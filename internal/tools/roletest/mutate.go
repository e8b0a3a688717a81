package roletest

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/parallel"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/run/event"
)

// Mutation says how many planted faults the tests caught.
type Mutation struct {
	Planted int
	Missed  []Note
}

// mutant is the content with one fault in it. No file is changed: the fault goes in as a session reads the file.
type mutant struct {
	Note
	// A test can catch it only if it gets to needs, which is a task or just a file, and past the task's conditions if needsRun.
	needs    diag.Pos
	needsRun bool

	document func(raw any) // changes a file of tasks or variables
	template []byte        // or is a template's whole text
}

func (m *mutant) isIn(path string) bool {
	return m != nil && (path == m.At.File || filepath.Ext(path) == filepath.Ext(m.At.File) && sys.RealPath(path) == m.needs.File)
}

func (m *mutant) reviseDocument(path string, raw any) {
	if m != nil && m.document != nil && m.isIn(path) {
		m.document(raw)
	}
}

func (t *trial) reviseTemplate(path string, content []byte) []byte {
	if t.mutant != nil && t.mutant.document == nil && t.mutant.isIn(path) {
		return t.mutant.template
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reached[diag.Pos{File: path}] = true
	return content
}

// noteReach keeps what a run has read and run, so that a mutant is tried only on the tests that can catch it.
func (t *trial) noteReach() {
	if !t.options.Mutate || t.mutant != nil {
		return
	}
	for _, path := range t.project.Files.Paths() {
		t.reached[diag.Pos{File: path}] = true
	}
	for _, s := range t.steps {
		t.reached[s.Task.Task.At] = t.reached[s.Task.Task.At] || !s.wasFalse || s.Status != event.Skipped
	}
}

// mutate plants each fault in turn in what some tests, which have all passed, are about.
func mutate(ctx context.Context, trials, leftOut []*trial) *Mutation {
	paths := realPaths{}
	for _, t := range trials {
		reached := map[diag.Pos]bool{}
		for at, ran := range t.reached {
			reached[paths.of(at)] = reached[paths.of(at)] || ran
		}
		t.reached = reached
	}
	var mutants []*mutant
	planted := map[Note]bool{}
	for _, part := range testedContent(trials, nil) {
		for _, m := range part.mutants() {
			if note := (Note{paths.of(m.At), m.Text}); !planted[note] {
				planted[note], m.needs, mutants = true, paths.of(m.needs), append(mutants, m)
			}
		}
	}
	stored := &goldens{}
	caught := parallel.Map(runtime.GOMAXPROCS(0), mutants, func(m *mutant) bool { return m.isCaught(ctx, trials, leftOut, stored) })
	mutation := &Mutation{Planted: len(mutants)}
	for i, m := range mutants {
		if !caught[i] {
			mutation.Missed = append(mutation.Missed, m.Note)
		}
	}
	slices.SortFunc(mutation.Missed, compareNotes)
	return mutation
}

// isCaught runs the tests on the mutant until one fails.
func (m *mutant) isCaught(ctx context.Context, trials, leftOut []*trial, stored *goldens) bool {
	const moreSteps = 1000
	all := slices.Concat(trials, leftOut)
	for i, passed := range trials {
		if ran, reached := passed.reached[m.needs]; !reached || m.needsRun && !ran {
			continue
		}
		t := newTrial(passed.scenario, passed.options, stored)
		t.mutant, t.budget = m, 2*passed.taken+moreSteps
		if t.run(ctx); t.result.Problems != nil {
			return true
		}
		all[i] = t
	}
	return len(unusedMocks(all)) > 0
}
