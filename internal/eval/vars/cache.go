package vars

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

// How deep variables may refer to variables.
const maxNesting = 200

// A value cannot be cached by its variable's name, because any name that it reads may be bound
// anew at the next task. So an evaluation records the raw binding of each name that it read,
// directly or not, and serves any scope in which all of them are the same, on whichever host.
type evaluation struct {
	value any
	reads []read
	taint Taint
	pure  bool
	turn  any // see sharing

	vetting atomic.Pointer[vetting] // the latest
}

// sharing says who else may use an evaluation.
type sharing struct {
	key any
	// turn, if not nil, keeps it to one task's turn, as it depends on files too. A later turn's
	// evaluation replaces it.
	turn any
	// walksOnly keeps it only if it read hostvars, which for all hosts takes quadratic time.
	walksOnly bool
}

type read struct {
	name  string
	raw   any
	found bool
}

// reads records what a scope's templates have read. The counts only grow.
type reads struct {
	log       []read
	recording int
	impure    int
	tainted   Mark
	// rendering receives the next overlay, while a file starts to render.
	rendering **value.Dict
	peeking   bool
	trial     *Trial
	inquiry   *inquiry // see PremisesOf
	supposed  bool     // in a plan, the run may never evaluate what comes now
	noLog     bool     // the task has no_log
	storing   bool     // the arguments of set_fact are being evaluated
	// failedOnSecret is set once an evaluation has failed after it read a secret.
	failedOnSecret bool
	// blocking is called before something that may take long, such as a lookup.
	blocking func()
	inputs   input.Recorder // nil means the manager's
	turn     any
	absent   func(*templating.UndefinedError) bool // see SupposeNothing
	clock    *clock                                // nil if the task has no timeout
}

func (r *reads) note(what read) {
	if r.recording > 0 {
		r.log = append(r.log, what)
	}
}

func (r *reads) taint(t Taint) {
	for i := 0; t != 0; i, t = i+1, t>>1 {
		r.tainted[i] += int(t & 1)
	}
}

func (r *reads) replay(e *evaluation) {
	r.taint(e.taint)
	if r.recording > 0 {
		r.log = append(r.log, e.reads...)
	}
}

// MarkImpure keeps what is being evaluated out of the cache. To a preview it is unknown too.
func (s *Scope) MarkImpure() {
	s.SpoilTrial()
	if s.reads.impure++; s.manager.Preview {
		s.MarkUntrusted()
	}
}

// MarkUntrusted records that data from outside the user's content was read.
func (s *Scope) MarkUntrusted() { s.reads.taint(Untrusted) }

// MarkLookedUp records that a lookup was called.
func (s *Scope) MarkLookedUp() { s.reads.taint(LookedUp) }

// UntrustedReads grows whenever data from a host or a lookup, or unsafe text, is read.
func (s *Scope) UntrustedReads() int {
	return s.reads.tainted.of(Untrusted) + s.reads.tainted.of(Unsafe)
}

// Mark is a point in a scope's reading: how often it has met each taint, from the lowest bit.
type Mark [5]int

func (m Mark) of(t Taint) int { return m[bits.TrailingZeros8(uint8(t))] }

// Mark returns the present point, for TaintSince.
func (s *Scope) Mark() Mark { return s.reads.tainted }

// TaintSince returns the taint of everything that was read after a mark.
func (s *Scope) TaintSince(mark Mark) (taint Taint) {
	for i, count := range s.reads.tainted {
		if count > mark[i] {
			taint |= 1 << i
		}
	}
	return taint
}

// MarkSecret records that a secret was read.
func (s *Scope) MarkSecret() { s.reads.taint(Secret) }

// AddSecret records that a template has opened a secret by itself.
func (s *Scope) AddSecret(text string) {
	s.MarkSecret()
	s.manager.Files.Secrets.AddKnown(text)
}

// Secrets returns those of the run.
func (s *Scope) Secrets() *secret.Registry { return &s.manager.Files.Secrets }

// HideIfSecret keeps v out of gplay's own messages if a secret was read after a mark.
func (s *Scope) HideIfSecret(mark Mark, v any) {
	if s.TaintSince(mark)&Secret != 0 {
		s.manager.Files.Secrets.AddDerived(v)
	}
}

// NoteFailure records that the evaluation which began at a mark has failed.
func (s *Scope) NoteFailure(mark Mark) {
	s.reads.failedOnSecret = s.reads.failedOnSecret || s.TaintSince(mark)&Secret != 0
}

// FailedOnSecret reports whether an error of this scope may quote something made from a secret.
func (s *Scope) FailedOnSecret() bool { return s.reads.failedOnSecret }

// SupposeNothing makes the missing fields that absent picks read as nothing, until end is called.
// What is evaluated meanwhile neither comes from the cache nor goes into it.
func (s *Scope) SupposeNothing(absent func(*templating.UndefinedError) bool) (end func()) {
	s.reads.absent, s.memo = absent, nil
	return func() { s.reads.absent = nil }
}

// Absent implements templating.SupposingEnv.
func (s *Scope) Absent() func(*templating.UndefinedError) bool { return s.reads.absent }

// OnBlocking names a function that Blocking calls.
func (s *Scope) OnBlocking(f func()) { s.reads.blocking = f }

// SetTurn gives a comparable value that all hosts share during one task's turn, and no longer.
func (s *Scope) SetTurn(turn any) { s.reads.turn = turn }

// Blocking announces something that may take long, so that other hosts can go on meanwhile.
func (s *Scope) Blocking() {
	if s.reads.blocking != nil {
		s.reads.blocking()
	}
}

// evaluate returns a cached result for key if there is one for this host or, failing that, the
// latest of any host. Otherwise it runs compute.
func (s *Scope) evaluate(key any, compute func() (any, error)) (*evaluation, error) {
	h := s.state
	if _, isTask := key.(finalized); h == nil || isTask { // a host rarely comes to a task twice
		return s.evaluateShared(sharing{key: key}, compute)
	}
	h.mu.RLock()
	known := h.evaluations[key]
	h.mu.RUnlock()
	if s.serves(known) {
		return known, nil
	}
	result, err := s.evaluateShared(sharing{key: key}, compute)
	if result.pure && len(result.reads) > 0 {
		h.mu.Lock()
		h.evaluations[key] = result
		h.mu.Unlock()
	}
	return result, err
}

func (s *Scope) evaluateShared(with sharing, compute func() (any, error)) (*evaluation, error) {
	if known, ok := s.manager.shared.Load(with.key); ok && known.(*evaluation).turn == with.turn && s.serves(known.(*evaluation)) {
		return known.(*evaluation), nil
	}
	defer s.Timed()()
	r := s.reads
	start, impure, mark := len(r.log), r.impure, s.Mark()
	r.recording++
	v, err := compute()
	r.recording--
	if r.inquiry != nil && r.impure != impure { // this may be a delegate's scope, which has a count of its own
		r.inquiry.isSpoilt = true
	}
	if ctx := s.Context(); ctx.Err() != nil { // a failure that was put off, or passed over, must not be kept
		v, err = nil, context.Cause(ctx)
	}
	result := &evaluation{value: v, taint: s.TaintSince(mark), turn: with.turn}
	r.log = r.log[:start+len(distinct(r.log[start:]))]
	walks := slices.ContainsFunc(r.log[start:], func(r read) bool { return r.name == "hostvars" })
	worthKeeping := s.manager.Settings.VariableCache && r.absent == nil && (walks || !with.walksOnly)
	if err == nil && r.impure == impure && worthKeeping && (!walks || !holdsMapping(v)) {
		result.pure, result.reads = true, slices.Clone(r.log[start:])
		s.manager.shared.Store(with.key, result)
	}
	if r.recording == 0 {
		r.log = r.log[:0]
	}
	return result, err
}

// serves reports whether e holds in this scope, and if so counts its reads as made.
func (s *Scope) serves(e *evaluation) bool {
	if e == nil || s.reads.absent != nil {
		return false
	}
	taint, agrees := s.agreesWith(e)
	if agrees {
		s.reads.replay(e)
		s.reads.taint(taint)
	}
	return agrees
}

func (r read) isOf(b Binding, found bool) bool { return found == r.found && identical(b.Raw, r.raw) }

func identical(a, b any) bool {
	if x, isTuple := a.(value.Tuple); isTuple {
		y, alsoTuple := b.(value.Tuple)
		return alsoTuple && slices.EqualFunc(x, y, identical)
	}
	return a == b
}

// distinct drops repeated names, in place.
func distinct(log []read) []read {
	const scanLimit = 16
	kept := log[:0]
	if len(log) <= scanLimit {
		for _, r := range log {
			if !slices.ContainsFunc(kept, func(k read) bool { return k.name == r.name }) {
				kept = append(kept, r)
			}
		}
		return kept
	}
	seen := make(map[string]bool, len(log))
	for _, r := range log {
		if !seen[r.name] {
			seen[r.name], kept = true, append(kept, r)
		}
	}
	return kept
}

// holdsMapping reports whether v still has a view of hostvars in it, which belongs to one scope.
func holdsMapping(v any) bool { return value.Holds(v, value.Is[value.Mapping]) }

// Forget frees what is cached of values that no variable will hold again.
func (m *Manager) Forget(values *value.Dict) {
	for _, e := range values.Entries() {
		switch e.Value.(type) {
		case *value.Dict, *value.List:
			m.shared.Delete(e.Value)
		}
	}
}
