package re

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/gplay-project/gplay/internal/base/abandon"
)

// The limits of a guarded use.
const (
	maxMatches           = 2_000_000
	maxBacktrackedText   = 32 << 20 // bytes; the engine needs twelve for each
	maxBacktrackingStack = 32 << 20 // entries
)

const (
	// Go's engine is through a subject of this many bytes in a moment.
	quickSubject = 64 << 10
	// firstSlice is how long the backtracking engine runs before it asks whether it should go on.
	firstSlice = time.Second
)

var (
	errTooManyMatches = fmt.Errorf("a regular expression may not match more than %d times", maxMatches)
	errSubjectTooLong = fmt.Errorf("a regular expression that needs backtracking may not search more than %d MiB", maxBacktrackedText>>20)
	errTooDeep        = fmt.Errorf("a regular expression may not keep more than %d places to backtrack to", maxBacktrackingStack)
)

// A guard belongs to one use of a pattern.
type guard struct {
	ctx context.Context
	err error // why matching was given up
}

// Guarded calls use with re, for matching on subject. It fails once ctx ends, or if matching goes
// past a limit. use must change nothing outside itself, as it may be left running for a while.
func Guarded[T any](ctx context.Context, re *Regexp, subject string, use func(re *Regexp) (T, error)) (T, error) {
	run := func() (T, error) {
		own := &Regexp{re.compiled, &guard{ctx: ctx}}
		result, err := use(own)
		if own.guard.err != nil {
			err = own.guard.err
		}
		return result, err
	}
	// FindAll backtracks for a pattern that can match nothing, which is slow only where something repeats.
	mayBacktrack := re.linearFor(subject, anywhere) == nil || re.matchesEmpty && strings.ContainsAny(re.source, "*+{")
	if len(subject) <= quickSubject && !mayBacktrack {
		return run()
	}
	return abandon.Run(ctx, run)
}

// refuses reports whether matching is given up, as it is from the first problem on. A nil guard never refuses.
func (g *guard) refuses(problem error, applies bool) bool {
	if g == nil {
		return false
	}
	if g.err == nil && applies {
		g.err = problem
	} else if g.err == nil && g.ctx.Err() != nil {
		g.err = context.Cause(g.ctx)
	}
	return g.err != nil
}

func compileSliced(source string, slice time.Duration) (*regexp2.Regexp, error) {
	engine, err := regexp2.Compile(source, regexp2.OptionMaxBacktrackingStackSize(maxBacktrackingStack))
	if err == nil {
		engine.MatchTimeout = slice
	}
	return engine, err
}

// findGuarded runs the backtracking engine, which takes a time limit but cannot be interrupted. So it
// starts over with four times as long, for as long as the answer is still wanted.
func (re *Regexp) findGuarded(text []rune, how anchoring, from int) *regexp2.Match {
	engine, err := re.sliced[how]()
	for slice := firstSlice; err == nil; {
		var found *regexp2.Match
		if found, err = engine.FindRunesMatchStartingAt(text, from); err == nil {
			return found
		}
		if re.guard.refuses(errTooDeep, !errors.Is(err, regexp2.ErrMatchTimeout)) {
			break
		}
		slice *= 4
		engine, err = compileSliced(engine.String(), slice)
	}
	return nil
}
