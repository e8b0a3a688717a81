package jinja

import (
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Hole stands in a draft's output for what could not be worked out.
const Hole = "\U0010FFF8"

// Draft makes a render go on, statement by statement, past values that are not known yet and past failures.
// It serves one render, whose output is then always text.
type Draft struct {
	// UnknownReads grows whenever Variables gives something that a later, real render may find different.
	UnknownReads func() int
	// IsUnknown picks the errors that such a render would not have.
	IsUnknown func(error) bool
	// Guess is the truth of a condition that cannot be decided. If it is true, an unknown list has one item, and otherwise none.
	Guess bool

	// Failures holds what failed although it read only known values.
	Failures []Failure
	// Guessed says that the output rests on Guess.
	Guessed bool

	spans    []span
	unknowns int  // how often a variable was read that holds the unknown value
	guesses  int  // how many are in force around the statement at hand
	doubted  bool // something that was guessed or left out may have changed the template's own variables
	readsOwn bool // the statement at hand has read something that such a change may have touched
	isBusy   bool // with an expression, whose statements run as usual
}

// Failure is the error of one statement.
type Failure struct {
	Err error
	// Certain says that every render which does not fail sooner fails there.
	Certain bool
}

// A span is the output of one statement.
type span struct {
	offset int
	at     diag.Pos
	isText bool
}

var (
	errUnknown = errors.New("the value is not known")
	unknown    = &Undefined{Cause: errUnknown, Fatal: true}
)

// Origin returns the place in a template that wrote the start of a line of the output. Lines count from 1.
func (dr *Draft) Origin(output string, line int) diag.Pos {
	rest := output
	for range line - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	offset := len(output) - len(strings.TrimLeft(rest, " \t"))
	for _, s := range slices.Backward(dr.spans) {
		if s.offset > offset {
			continue
		} else if s.isText && s.at.Known() {
			s.at.Line += strings.Count(output[s.offset:offset], "\n")
		}
		return s.at
	}
	return diag.Pos{}
}

// Print is the output of one print tag.
type Print struct {
	Start, End int
	At         diag.Pos
}

// Prints lists those in the draft's output.
func (dr *Draft) Prints(output string) (prints []Print) {
	end := len(output)
	for _, s := range slices.Backward(dr.spans) {
		if !s.isText && s.offset < end {
			prints = append(prints, Print{s.offset, end, s.at})
		}
		end = min(end, s.offset)
	}
	return prints
}

func (dr *Draft) isUnknown(err error) bool {
	if u, isUndefined := errors.AsType[*Undefined](err); isUndefined && u.Cause != nil {
		return dr.isUnknown(u.Cause)
	}
	return err != nil && (errors.Is(err, errUnknown) || dr.IsUnknown(err))
}

// get is Variables.Get, which gives the unknown value for one that may be different.
func (dr *Draft) get(variables Variables, name string) (v any, found bool, err error) {
	before := dr.UnknownReads()
	if v, found, err = variables.Get(name); dr.UnknownReads() != before || dr.isUnknown(err) {
		return unknown, true, nil
	}
	return v, found, err
}

// noteRead is told of each variable that an expression reads.
func (s *state) noteRead(name string, v any) {
	dr := s.Draft
	switch v.(type) {
	case string, int, float64, bool, nil, absent:
		dr.readsOwn = dr.readsOwn || s.template.syntax.LoopControls // a break may have been guessed
	case *value.List, *value.Dict:
		dr.readsOwn = dr.readsOwn || s.mutable || s.template.syntax.LoopControls
	default:
		dr.readsOwn = true
	}
	for sc := s.scope; sc != nil; sc = sc.parent {
		dr.readsOwn = dr.readsOwn || findBinding(sc.bindings, name) != nil
	}
	if v == any(unknown) {
		dr.unknowns++
	}
}

// settles runs work, and reports whether it has succeeded on known values alone.
func (s *state) settles(line int, work func() error) bool {
	dr := s.Draft
	before := dr.UnknownReads() + dr.unknowns
	dr.isBusy, dr.readsOwn = true, false
	err := work()
	dr.isBusy = false
	isKnown := dr.UnknownReads()+dr.unknowns == before
	if isKnown && err != nil {
		s.noteFailure(err, line)
	}
	return isKnown && err == nil
}

func (s *state) noteFailure(err error, line int) {
	const enough = 100
	if dr := s.Draft; !dr.isUnknown(err) && len(dr.Failures) < enough {
		dr.Failures = append(dr.Failures, Failure{s.locate(err, line), dr.guesses == 0 && !(dr.doubted && dr.readsOwn)})
	}
}

// draft runs a statement. Its error is one that must end the render or a loop's pass.
func (s *state) draft(st statement) (err error) {
	dr, start := s.Draft, len(s.buffer)
	settles := func() bool { return s.settles(st.line, func() error { return st.exec(s) }) }
	switch st.executor.(type) {
	case *text:
		dr.spans = append(dr.spans, span{start, s.template.syntax.position(st.line), true})
		err = st.exec(s)
	case *printStatement:
		dr.spans = append(dr.spans, span{start, s.template.syntax.position(st.line), false})
		if !settles() {
			s.buffer = append(s.buffer[:start], Hole...)
			s.doubt(st)
		}
	case *assignment, *do, *importStatement:
		if !settles() {
			s.doubt(st)
		}
	case *ifStatement:
		err = s.draftIf(st)
	case *forStatement:
		err = s.draftFor(st)
	default:
		err = st.exec(s)
	}
	if err == nil || errors.Is(err, errBreak) || errors.Is(err, errContinue) || isLimit(err) || s.stopped() != nil {
		return err
	}
	dr.readsOwn = true
	s.noteFailure(err, st.line)
	s.buffer, dr.doubted = append(s.buffer, Hole+"\n"...), true
	return nil
}

// doubt allows for all that statements may have done in another render.
func (s *state) doubt(body ...statement) {
	dr := s.Draft
	for _, st := range body {
		dr.doubted = dr.doubted || s.mutable && st.calls
		switch action := st.executor.(type) {
		case *text, *printStatement, *do:
		case *assignment:
			s.forget(action.target)
		case *macroStatement:
			s.set(action.name, unknown)
		case *importStatement:
			for _, alias := range action.aliases {
				s.set(alias, unknown)
			}
		case *ifStatement:
			s.doubt(action.otherwise...)
			for _, b := range action.branches {
				s.doubt(b.body...)
			}
		case *forStatement: // whose own names end with it, unlike a namespace's attributes
			_ = s.enter(s.inner(), func() error { s.doubt(slices.Concat(action.body, action.otherwise)...); return nil })
		default:
			dr.doubted = true
		}
	}
}

func (s *state) forget(t target) {
	if t.attribute != "" {
		s.Draft.doubted = true
		_ = t.assign(s, unknown) // a render that gets there fails on it
	}
	for _, name := range t.names() {
		s.set(name, unknown)
	}
}

// guess notes that a statement's course is a guess until end is called.
func (s *state) guess(st statement) (end func()) {
	s.Draft.Guessed = true
	s.Draft.guesses++
	return func() {
		s.Draft.guesses--
		s.doubt(st)
	}
}

func (s *state) draftIf(whole statement) error {
	st := whole.executor.(*ifStatement)
	for _, b := range st.branches {
		var truth bool
		if !s.settles(b.line, func() (err error) { _, truth, err = s.test(b.test); return err }) {
			defer s.guess(whole)()
			truth = s.Draft.Guess
		}
		if truth {
			return s.run(b.body)
		}
	}
	return s.run(st.otherwise)
}

func (s *state) draftFor(whole statement) error {
	st, line := whole.executor.(*forStatement), whole.line
	var items []any
	loop := *st
	isKnown := s.settles(line, func() error {
		source, err := st.source.eval(s)
		if err == nil {
			items, err = Iterate(source)
		}
		return err
	})
	if isKnown {
		if st.filter != nil {
			loop.filter = &draftedFilter{st.filter, line}
			defer func(outer int) { s.Draft.guesses = outer }(s.Draft.guesses)
		}
		return loop.iterate(s, s.frame, value.NewList(items...), 0)
	}
	defer s.guess(whole)()
	if items = nil; s.Draft.Guess {
		items = []any{unknown}
	}
	loop.target, loop.filter = target{}, nil
	return s.enter(s.inner(), func() error {
		s.forget(st.target)
		return loop.iterate(s, s.frame, value.NewList(items...), 0)
	})
}

// draftedFilter is the condition on a loop's items.
type draftedFilter struct {
	test expr
	line int
}

func (e *draftedFilter) eval(s *state) (any, error) {
	dr := s.Draft
	if dr.isBusy { // the body has asked for the loop's length
		return e.test.eval(s)
	}
	var truth bool
	if !s.settles(e.line, func() (err error) { _, truth, err = s.test(e.test); return err }) {
		truth, dr.Guessed, dr.doubted = dr.Guess, true, true
		dr.guesses++ // until the loop ends
	}
	return truth, nil
}
