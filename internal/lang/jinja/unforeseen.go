package jinja

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// In a plan some values are unforeseen: only the real run can tell them. Such a value is a fatal Undefined,
// so it can be passed on, but any use of it fails, and neither default nor defined can look at it.

// Placeholder stands for an unforeseen part of a text.
const Placeholder = "(known after the run)"

// Foreseeing is Variables among which some may be unforeseen.
type Foreseeing interface{ Foresees() bool }

type unforeseen struct{ what string }

func (u *unforeseen) Error() string { return u.what + " is not known before the run" }

// Unforeseen returns a value that depends on something unknown, such as "the outcome of 'Install'".
func Unforeseen(what string) *Undefined { return &Undefined{Cause: &unforeseen{what}, Fatal: true} }

// Awaits returns the unknown for want of which an evaluation failed, or nothing.
func Awaits(err error) string {
	for err != nil {
		if cause, found := errors.AsType[*unforeseen](err); found {
			return cause.what
		}
		u, _ := errors.AsType[*Undefined](err)
		if u == nil {
			break
		}
		err = u.Cause
	}
	return ""
}

// IsUnforeseen reports whether v itself is.
func IsUnforeseen(v any) bool {
	u := asUndefined(v)
	return u != nil && u.Fatal && Awaits(u) != ""
}

// FindUnforeseen returns the first unforeseen value in any of the values, at any depth, or nil.
func FindUnforeseen(values ...any) (found *Undefined) {
	value.Holds(value.Tuple(values), func(v any) bool {
		if IsUnforeseen(v) {
			found = asUndefined(v)
		}
		return found != nil
	})
	return found
}

// Unforeseen is for a function whose result depends on what, such as chance. It is nil outside a plan.
func (c *Call) Unforeseen(what string) error {
	if c.state != nil && c.state.foresees {
		return Unforeseen(what)
	}
	return nil
}

// listsKeys has the structural functions that tell which keys a mapping has.
var listsKeys = strings.Fields("dict2items items keys length list values")

// asResult returns v if it is a task's result, and else nil. That has an unforeseen value for each field that it may lack.
func asResult(v any) *value.Dict {
	if result, _ := v.(*value.Dict); result != nil && result.Origin != nil {
		return result
	}
	return nil
}

// unforeseenInput returns an unforeseen value inside a function's input or arguments, unless the function is
// known not to go by such a one.
func (s *state) unforeseenInput(in any, c *Call) *Undefined {
	name := c.Name[strings.LastIndexByte(c.Name, '.')+1:]
	if slices.Contains(s.Structural, name) && (asResult(in) == nil || !slices.Contains(listsKeys, name)) {
		return nil
	}
	return FindUnforeseen(in, value.Tuple(c.Args), c.Kwargs)
}

// unforeseenOperand does the same for a comparison.
func unforeseenOperand(symbol string, a, b any) *Undefined {
	if strings.HasSuffix(symbol, "in") && IsMapping(b) {
		if field, _ := a.(string); IsUnforeseen(asResult(b).Get(field)) {
			return asUndefined(asResult(b).Get(field))
		}
		return FindUnforeseen(a)
	}
	return FindUnforeseen(a, b)
}

// settle evaluates `and` or `or` after a left operand that awaits something.
func (e *logical) settle(s *state, awaiting error) (any, error) {
	if variables, supposes := s.Variables.(interface{ Suppose() }); supposes {
		variables.Suppose()
	}
	if v, err := e.right.eval(s); err == nil && v == e.decisive {
		return v, nil
	}
	return nil, awaiting
}

// sketch goes on after a statement that awaits something.
func (s *state) sketch(st statement, awaiting error) error {
	switch st := st.executor.(type) {
	case *assignment:
		for _, name := range st.target.names() {
			s.set(name, Unforeseen(Awaits(awaiting)))
		}
		return nil
	case *do:
		return nil
	case *printStatement:
		return s.emit(Placeholder)
	}
	if s.startsLine() { // a block that does is taken for whole lines
		return s.emit(Placeholder + "\n")
	}
	return s.emit(Placeholder)
}

func (s *state) startsLine() bool {
	if s.out.Parts > 1 {
		return bytes.HasSuffix(s.buffer, []byte("\n"))
	}
	text, _ := s.out.Value.(string)
	return s.out.Parts == 0 || strings.HasSuffix(text, "\n")
}
