package vars

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Below this many reads, an evaluation is as quickly checked in full.
const worthVetting = 16

// A vetting says that an evaluation has served one host at a place. Most of what it read, such as a role's defaults,
// is the same there for every host, so the next has only the rest to check.
type vetting struct {
	surroundings
	varsFiles []*value.Dict
	rest      []read
	taint     Taint // of the others
}

// surroundings is all but vars_files that decides what a name means which no host has of its own.
type surroundings struct {
	place      *Place
	play       *playLayers
	addedExtra *value.Dict
	hostNames  int64
}

func (s *Scope) surroundings() surroundings {
	return surroundings{s.place, s.play, s.manager.addedExtra.Load(), s.manager.hostNames.size.Load()}
}

// mayVet reports whether names are bound in this scope as they are for any host at a task of a run.
func (s *Scope) mayVet(e *evaluation) bool {
	m := s.manager
	return len(e.reads) >= worthVetting && s.host != nil && !s.ofHostvars && !m.Preview && m.Foresight == nil && s.reads.inquiry == nil
}

// agreesWith reports whether all that an evaluation read is bound the same in this scope, and returns its taint.
func (s *Scope) agreesWith(e *evaluation) (taint Taint, agrees bool) {
	if !s.mayVet(e) {
		return s.agreesOn(e.reads)
	}
	around := s.surroundings()
	if v := e.vetting.Load(); v != nil && v.surroundings == around && slices.Equal(v.varsFiles, s.varsFiles) && v.coversLocals(s, e) {
		taint, agrees = s.agreesOn(v.rest)
		return taint | v.taint, agrees
	}
	v := &vetting{surroundings: around, varsFiles: s.varsFiles}
	for _, r := range e.reads {
		b, found := s.Binding(r.name)
		if !r.isOf(b, found) {
			return 0, false
		}
		own := s.taintOf(r.name, b)
		if taint |= own; s.mayDifferByHost(r.name, b) {
			v.rest = append(v.rest, r)
		} else {
			v.taint |= own
		}
	}
	e.vetting.Store(v)
	return taint, true
}

func (s *Scope) agreesOn(reads []read) (taint Taint, agrees bool) {
	for _, r := range reads {
		b, found := s.Binding(r.name)
		if !r.isOf(b, found) {
			return 0, false
		}
		taint |= s.taintOf(r.name, b)
	}
	return taint, true
}

func (s *Scope) mayDifferByHost(name string, b Binding) bool {
	mayBeImplied := strings.HasPrefix(name, "ansible_")
	return b.Source == sourceLocal || b.Source == SourceMagic || mayBeImplied || s.manager.hostNames.has(value.NameOf(name))
}

// coversLocals reports whether each name that the scope's overlays bind, and that was read, is among the rest.
func (v *vetting) coversLocals(s *Scope, e *evaluation) bool {
	for _, local := range s.locals {
		count := func(reads []read) (n int) {
			for _, r := range reads {
				if local.Vars.Has(r.name) {
					n++
				}
			}
			return n
		}
		if count(e.reads) != count(v.rest) {
			return false
		}
	}
	return true
}
