package vars

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Foresight is what variables need in a plan, where some values are unforeseen: see jinja.Unforeseen.
type Foresight struct {
	// File returns the unknown on which a file on the controller depends, if earlier tasks may have changed it.
	// Its path may be relative to any folder. missing says that it is not there now.
	File func(path string, missing bool) string
	// Source does the same for the paths at which one of a project's files was looked for.
	Source func(project string, tried []string) string
	// Admits reports whether a lookup that may have side effects is to be run for a host, which may be none.
	Admits func(host, lookup string) bool
	// Named holds the values that were read under the name of a secret.
	Named secret.Registry

	searched sync.Map // the containers that those have been taken from

	mu              sync.Mutex
	doubtedGroups   map[string]*jinja.Undefined
	groups, doubted *value.Dict // the inventory's latest, and the same with those
}

// DoubtGroup makes the hosts of a group unforeseen in the variable groups.
func (f *Foresight) DoubtGroup(name, what string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.groups = nil; f.doubtedGroups == nil {
		f.doubtedGroups = map[string]*jinja.Undefined{}
	}
	f.doubtedGroups[name] = jinja.Unforeseen(what)
}

func (f *Foresight) withDoubts(groups *value.Dict) *value.Dict {
	if f == nil {
		return groups
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.doubtedGroups) == 0 {
		return groups
	}
	if f.groups != groups {
		f.groups, f.doubted = groups, groups.Clone()
		for _, name := range groups.Names() {
			if doubt := f.doubtedGroups[name]; doubt != nil {
				f.doubted.Set(name, doubt)
			}
		}
	}
	return f.doubted
}

// LoseTrack says that a host may have any variable from now on, so that one which seems undefined is unforeseen.
func (m *Manager) LoseTrack(host, what string) {
	m.change(host, func(h *hostState) { h.untracked.CompareAndSwap(nil, jinja.Unforeseen(what)) })
}

// awaitVarsFile loses track if a file of vars_files, which is missing now, may be written by an earlier task.
func (s *Scope) awaitVarsFile(path string) {
	if what := jinja.Awaits(s.AwaitedSource(path)); what != "" && s.state != nil && s.state.untracked.Load() == nil {
		s.manager.LoseTrack(value.Str(s.hostname), what)
	}
}

// untracked returns the value of a name that nothing binds, if track has been lost.
func (s *Scope) untracked(name string) *jinja.Undefined {
	if s.manager.Foresight == nil || s.state == nil {
		return nil
	}
	isSpecial := MayBeFact(name) || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "gplay_") || name == "item"
	if isSpecial || s.manager.Engine.HasGlobal(name) {
		return nil
	}
	return s.state.untracked.Load()
}

// Foresees implements jinja.Foreseeing.
func (s *Scope) Foresees() bool { return s.manager.Foresight != nil }

// AwaitedFile returns an unforeseen value if a plan cannot go by a file on the controller, and else nil.
func (s *Scope) AwaitedFile(path string, missing bool) error {
	if s.Foresees() {
		if what := s.manager.Foresight.File(path, missing); what != "" {
			return jinja.Unforeseen(what)
		}
	}
	return nil
}

// AwaitedSource is AwaitedFile for a search among the project's files. tried ends with the path that was found, if any.
func (s *Scope) AwaitedSource(tried ...string) error {
	if trial := s.reads.trial; trial != nil {
		if trial.sources = append(trial.sources, tried...); slices.ContainsFunc(tried, isSpecial) {
			s.SpoilTrial()
			return ErrInTrial
		}
	}
	if s.Foresees() {
		if what := s.manager.Foresight.Source(s.place.Play.BaseDir, tried); what != "" {
			return jinja.Unforeseen(what)
		}
	}
	return nil
}

// Suppose says that it depends on an unknown whether the run evaluates anything more in this scope.
func (s *Scope) Suppose() { s.reads.supposed = true }

// NoteIfSecret has a plan mask what a name, such as that of a variable or of a lookup, says to be a secret.
func (s *Scope) NoteIfSecret(name string, v any) {
	if !s.Foresees() {
		return
	}
	f := s.manager.Foresight
	switch v.(type) {
	case *value.Dict, *value.List: // a loop may read a large one for each item
		if _, seen := f.searched.LoadOrStore([2]any{name, v}, true); seen {
			return
		}
	}
	f.Named.AddNamed(name, v)
}

// AdmitsLookup reports whether a plan runs a lookup that may have side effects: only where check mode would.
func (s *Scope) AdmitsLookup(name string) bool {
	host, _ := s.hostname.(string)
	return !s.reads.supposed && s.TaintSince(Mark{})&Foreseen == 0 && s.manager.Foresight.Admits(host, name)
}

// ValueAsFarAsKnown is Value, except that unforeseen values stay in their places. The whole may be one.
func (s *Scope) ValueAsFarAsKnown(raw any) (any, error) {
	v, err := s.Value(raw)
	what := jinja.Awaits(err)
	if what == "" {
		return v, err
	}
	if v, err = s.manager.Engine.Resolve(raw, s); err == nil {
		v, err = s.manager.Engine.FinalizeAsFarAsKnown(v)
	}
	if err != nil { // it may have come from what the unknown decides
		return jinja.Unforeseen(cmp.Or(jinja.Awaits(err), what)), nil
	}
	return v, nil
}
