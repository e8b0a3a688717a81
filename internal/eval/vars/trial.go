package vars

import (
	"errors"
	"os"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Trial evaluates tasks before their turn, with no side effects, and tells whether their turn must come out the same.
// The zero value is ready. It belongs to one goroutine.
type Trial struct {
	awaited  *value.Dict
	sources  []string
	isSpoilt bool
}

// awaitedValue is what a variable holds in a trial if it may change before the task's turn.
type awaitedValue struct{}

// ErrInTrial is the error for what cannot be done before its turn.
var ErrInTrial = errors.New("it must wait for its turn")

// Await says that variables may change before the turn of what is evaluated from now on.
func (t *Trial) Await(names ...string) {
	if len(names) == 0 {
		return
	}
	t.awaited = t.awaited.Clone()
	for _, name := range slices.Concat(names, []string{"hostvars", "vars"}) {
		t.awaited.Set(name, awaitedValue{})
	}
}

// IsSpoilt reports whether anything was read that may be different at its turn, or has had a warning.
func (t *Trial) IsSpoilt() bool { return t.isSpoilt }

// TakeSources returns the paths at which the controller's files were looked for since it was last called.
func (t *Trial) TakeSources() []string {
	sources := t.sources
	t.sources = nil
	return sources
}

// isSpecial reports whether there is something else than a plain file at a path: a folder, or a pipe that reading drains.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// Awaiting returns a TrialScope in which the variables that are awaited by now cannot be read.
func (s *Scope) Awaiting() *Scope {
	t := s.reads.trial
	if slices.Contains(s.varsFiles, nil) { // an earlier task may make the file
		t.isSpoilt = true
	}
	if t.awaited == nil {
		return s
	}
	return s.Overlay(t.awaited, 0)
}

// SpoilTrial comes before what must wait for its turn, and reports whether this is a trial, which then has to leave it out.
func (s *Scope) SpoilTrial() bool {
	if s.reads.trial == nil {
		return false
	}
	s.reads.trial.isSpoilt = true
	s.reads.impure++
	return true
}
