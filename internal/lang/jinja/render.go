package jinja

import (
	"context"
	"errors"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Variables supplies the free variables of a render. It is asked for each name at most once.
type Variables interface {
	Get(name string) (v any, found bool, err error)
}

// Dialect holds the choices that a host program makes for all its renders.
// It must not change after the first.
type Dialect struct {
	Library *Library
	// Print turns an output value into text. If nil, Text does.
	Print func(v any) (string, error)
	// Capture gives the value of a macro or a set block from its output. If nil, that is its text.
	Capture func(out Output) (any, error)
	// Embedded evaluates a template in a string literal: see Syntax.Embedding.
	Embedded func(t *value.Template, vars Variables) (any, error)
	// Awaken, if set, may replace a string that is put in a list or a dictionary: by a literal, or by adding it to a variable's list.
	Awaken func(text any, vars Variables) (any, error)
	// Derived, if set, has the last word on what a filter, a method, an operator or a slice made from in.
	Derived func(operation string, in, result any) any
	// TestedUndefined, if set, lets a test of a value's type see an undefined one in spite of
	// PropagateUndefined, and is told when that happens.
	TestedUndefined func(u *Undefined, test string, vars Variables)

	// Lasting, if set, picks the strings whose filter Output.Filter names although many are made after them.
	Lasting func(filter, text string) bool

	// Structural names the functions that may be given a container with an unforeseen value inside.
	Structural []string

	DropNone bool // printing None outputs nothing at all, and so does omit beside other output
	// PropagateUndefined makes a filter, test or call that cannot accept an undefined value return
	// that value instead of failing.
	PropagateUndefined bool
	// EagerVariables reads the variables of a template, a loop, a macro or a set block as that is entered,
	// so that one that fails does so even in a branch that is not taken.
	EagerVariables  bool
	EagerNames      bool // an unknown filter or test fails even in a branch that is not taken
	EagerRanges     bool // range gives a list
	HidePrivate     bool // attributes that begin with two underscores are undefined, the bitwise methods aside
	SetViews        bool // keys(), values() and items() are Python's views, not lists
	StrictItems     bool // a filter that goes through a list fails on an undefined item or key
	StrictDefault   bool // the second argument of default must be a boolean
	WrapKeepsSpace  bool // wordwrap keeps the space that fills a line before an overlong word, as older Pythons do
	SumsIntsExactly bool // sum also makes up for rounding when it adds an integer to a float, as newer Pythons do
	FreshOperands   bool // what a template has set or added up shares nothing with other values
}

// Runtime is what one render runs against.
type Runtime struct {
	*Dialect
	Variables Variables
	// Load finds the template for include, import and extends. For one that does not exist, its
	// error wraps ErrNotFound. If Load is nil, none exists.
	Load func(name string) (*Template, error)
	// Unknown, if set, picks the undefined values that mean "not known". Using one fails as usual,
	// except that `unknown or true` is true and `unknown and false` is false, and that any other
	// failure in the same operation is the one reported.
	Unknown func(*Undefined) bool
	// Absent, if set, picks the missing keys that read as nothing instead of failing.
	Absent func(*Undefined) bool
	// Sketches prints a Placeholder for each statement that needs an unforeseen value, instead of failing.
	Sketches bool
	Draft    *Draft // nil in a real render
}

// ErrNotFound reports a template that does not exist.
var ErrNotFound = errors.New("template not found")

// Output is the result of a render.
type Output struct {
	Parts int // how many pieces of text and printed values make it up
	// Value is the only part, with its type; or the text of several; or nil if there are none.
	Value any
	// Filter names the filter, method or operator that made Value, if that is a lone string which came from one.
	Filter string
}

// state is all that changes during a render.
type state struct {
	Runtime
	frame
	ctx      context.Context
	stored   value.Budget // what methods have put into lists and dictionaries
	out      output
	buffer   []byte
	read     []binding      // the free variables read so far
	moreRead map[string]any // those after the first maxScanned
	calls    []*Call        // spare ones
	depth    int
	mutable  bool // values may be changed in place, so shared ones are copied as they are read
	foresees bool // some may be unforeseen

	keepsRange bool           // the range that is being made must not become a list
	copies     map[string]any // by variable; nil except in the input of a filter that shows sharing

	makers

	unprintable error // why the last value had no text
}

// Up to this many names, a scan is faster than a map.
const maxScanned = 16

// A frame says where evaluation is.
type frame struct {
	template *Template
	scope    *scope
	family   *family // nil unless the template has blocks or extends another
}

// A scope holds the names that one template, loop or macro sets.
type scope struct {
	parent   *scope
	bindings []binding
	isolated bool // on the outermost scope: free variables are hidden
}

type binding struct {
	name  string
	value any
}

func findBinding(bindings []binding, name string) *binding {
	for i := range bindings {
		if bindings[i].name == name {
			return &bindings[i]
		}
	}
	return nil
}

func (s *scope) set(name string, v any) {
	if b := findBinding(s.bindings, name); b != nil {
		b.value = v
		return
	}
	s.bindings = append(s.bindings, binding{name, v})
}

// output collects what a template or block prints. The first part is held back as a value,
// and is written to the state's buffer only when a second follows.
type output struct {
	Output
	start int // in the buffer
}

var states = sync.Pool{New: func() any { return new(state) }}

func (t *Template) start(r Runtime) *state {
	s := states.Get().(*state)
	s.Runtime, s.template, s.mutable = r, t, t.mutates
	s.ctx = ContextOf(r.Variables)
	if variables, mayForesee := r.Variables.(Foreseeing); mayForesee {
		s.foresees = variables.Foresees()
	}
	return s
}

func (s *state) release() {
	const keptBuffer = 64 << 10
	if cap(s.buffer) > keptBuffer {
		s.buffer = nil
	}
	clear(s.read)
	*s = state{buffer: s.buffer[:0], read: s.read[:0], calls: s.calls}
	states.Put(s)
}

// Render runs a template. If it fails for an undefined value, the error is that *Undefined.
func (t *Template) Render(r Runtime) (Output, error) {
	s := t.start(r)
	defer s.release()
	return s.collect(func() error {
		if s.Draft != nil {
			s.out.Parts = 2 // so that no part is held back
		}
		return s.runTemplate(t, nil)
	})
}

// Evaluate computes a bare expression. The value may be an *Undefined.
func (t *Template) Evaluate(r Runtime) (any, error) {
	s := t.start(r)
	defer s.release()
	if err := s.prepare(t); err != nil {
		return nil, err
	}
	return t.expr.eval(s)
}

func (s *state) prepare(t *Template) error {
	if s.EagerVariables {
		for _, name := range t.topNames {
			if _, err := s.lookup(name); err != nil {
				return err
			}
		}
	}
	return t.checkUses(s.Dialect)
}

// readAhead is the EagerVariables of a block that is entered. A render that only looks ahead reads what it needs.
func (s *state) readAhead(names []string) (err error) {
	for i := 0; i < len(names) && err == nil && s.EagerVariables && s.Draft == nil && !s.foresees; i++ {
		_, err = s.lookup(names[i])
	}
	return err
}

// absent is what lookup gives for a name that has no value.
type absent struct{}

func (s *state) lookup(name string) (any, error) {
	isolated := false
	for sc := s.scope; sc != nil; sc = sc.parent {
		if b := findBinding(sc.bindings, name); b != nil {
			return b.value, nil
		}
		isolated = sc.isolated
	}
	if isolated {
		return s.global(name), nil
	}
	if b := findBinding(s.read, name); b != nil {
		return b.value, nil
	}
	if v, known := s.moreRead[name]; known {
		return v, nil
	}
	v, found, err := s.get(name)
	if err != nil {
		return nil, err
	}
	if v = s.own(v); !found {
		v = s.global(name)
	}
	switch {
	case len(s.read) < maxScanned:
		s.read = append(s.read, binding{name, v})
	case s.moreRead == nil:
		s.moreRead = map[string]any{name: v}
	default:
		s.moreRead[name] = v
	}
	return v, nil
}

func (s *state) get(name string) (v any, found bool, err error) {
	if s.Draft != nil {
		return s.Draft.get(s.Variables, name)
	}
	return s.Variables.Get(name)
}

func (s *state) global(name string) any {
	if v, ok := s.Library.globals[name]; ok {
		return v
	}
	return absent{}
}

func (s *state) own(v any) any {
	if !s.mutable && s.copies == nil {
		return v
	}
	return ownCopy(v)
}

func ownCopy(v any) any {
	return value.MapLeavesOf(v, func(m value.Mapping) any { return copyingMapping{m} })
}

// A copyingMapping hands out copies, which a template may change.
type copyingMapping struct{ value.Mapping }

func (m copyingMapping) Lookup(key string) (any, bool, error) {
	v, found, err := m.Mapping.Lookup(key)
	return ownCopy(v), found, err
}

// collect returns what run prints.
func (s *state) collect(run func() error) (Output, error) {
	outer := s.out
	s.out = output{start: len(s.buffer)}
	err := run()
	out := s.out
	if out.Parts > 1 && err == nil {
		out.Value, out.Filter = string(s.buffer[out.start:]), ""
	}
	if set, isSet := out.Value.(view); isSet {
		out.Value = set.items
	}
	s.out, s.buffer = outer, s.buffer[:out.start]
	return out.Output, err
}

// capture returns what run prints as the value of a macro or block.
func (s *state) capture(run func() error) (any, error) {
	out, err := s.collect(run)
	switch {
	case err != nil:
		return nil, err
	case value.Is[Range](out.Value):
		return ordinary(out.Value)
	case s.Capture != nil:
		return s.Capture(out)
	case out.Parts == 0:
		return "", nil
	}
	return s.text(out.Value)
}

func (s *state) text(v any) (string, error) {
	if text, ok := v.(string); ok {
		return text, nil
	}
	if s.Print != nil {
		return s.Print(v)
	}
	return Text(v)
}

func (s *state) emit(v any) error {
	if v == nil && s.DropNone {
		return nil
	}
	if u := asUndefined(v); u != nil && !u.blank {
		s.unprintable = u
		return u
	}
	switch s.out.Parts++; s.out.Parts {
	case 1:
		s.out.Value = v
		if text, ok := v.(string); ok {
			s.out.Filter = s.makerOf(text)
		}
		return nil
	case 2:
		if err := s.write(s.out.Value); err != nil {
			return err
		}
	}
	return s.write(v)
}

func (s *state) write(v any) error {
	if text, _ := v.(string); s.DropNone && text == value.Omit {
		return nil
	}
	text, err := s.text(v)
	if len(s.buffer)+len(text) > maxTextSize {
		return errTooLong
	}
	s.buffer, s.unprintable = append(s.buffer, text...), err
	return err
}

// enter runs run in another frame, one level deeper.
func (s *state) enter(f frame, run func() error) error {
	if s.depth >= maxCallDepth {
		return errCallDepth
	}
	if err := s.stopped(); err != nil {
		return err
	}
	outer := s.frame
	s.frame = f
	s.depth++
	err := run()
	s.depth--
	s.frame = outer
	return err
}

// inner returns the frame of a new scope inside f's.
func (f frame) inner() frame {
	f.scope = &scope{parent: f.scope}
	return f
}

// locate gives err the position of a line of the current template, unless it has one.
func (s *state) locate(err error, line int) error {
	at := s.template.syntax.position(line)
	if !at.Known() || errors.Is(err, errBreak) || errors.Is(err, errContinue) {
		return err
	}
	if u, ok := errors.AsType[*Undefined](err); ok {
		if u.At.File == at.File || u.UsedAt.Known() {
			return u
		}
		placed := *u
		if u.At.Known() {
			placed.UsedAt = at
		} else {
			placed.At = at
		}
		return &placed
	}
	return diag.Locate(err, at)
}
