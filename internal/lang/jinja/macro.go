package jinja

import (
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// macroStatement defines a macro. As an expression, it is the body of a call block.
type macroStatement struct {
	name     string
	params   []string
	defaults []expr // nil where a parameter has none
	body     []statement
	reads    []string // the body's free variables

	varargs, kwargs, caller bool // which of these names the body reads
}

func (st *macroStatement) eval(s *state) (any, error) {
	if s.scope == nil {
		s.scope = &scope{}
	}
	// Without the family, it prints even when a template that extends another has gone silent.
	return &macro{st, frame{template: s.template, scope: s.scope}}, nil
}

func (st *macroStatement) exec(s *state) error {
	m, err := st.eval(s)
	s.set(st.name, m)
	return err
}

// A macro is a definition with the frame that it closes over.
type macro struct {
	definition *macroStatement
	home       frame
}

func (m *macro) TypeName() string { return "Macro" }
func (m *macro) Repr() string     { return "<Macro '" + m.definition.name + "'>" }

func (m *macro) Attr(name string) (any, bool) {
	switch name {
	case "name":
		return m.definition.name, true
	case "arguments":
		return value.Tuple(stringList(m.definition.params).Items), true
	}
	return nil, false
}

func (m *macro) call(s *state, c Call) (any, error) {
	return s.capture(func() error {
		return s.enter(m.home.inner(), func() error {
			if err := m.definition.bind(s, c.Args, c.Kwargs.Clone()); err != nil {
				return err
			}
			if err := s.readAhead(m.definition.reads); err != nil {
				return err
			}
			return s.run(m.definition.body)
		})
	})
}

// bind sets the parameters in the current scope. It consumes keywords.
func (st *macroStatement) bind(s *state, args []any, keywords *value.Dict) (err error) {
	for i, name := range st.params {
		var v any
		switch {
		case i < len(args):
			v = args[i]
		case keywords.Has(name):
			v = keywords.Get(name)
			keywords.Delete(name)
		case st.defaults[i] != nil:
			if v, err = st.defaults[i].eval(s); err != nil {
				return err
			}
		default:
			v = &Undefined{Key: name, Path: name, Reason: "parameter '" + name + "' was not provided"}
		}
		s.set(name, v)
	}
	if st.caller && !slices.Contains(st.params, "caller") {
		if caller := keywords.Get("caller"); keywords.Delete("caller") {
			s.set("caller", caller)
		}
	}
	if st.kwargs {
		s.set("kwargs", keywords)
	} else if keywords.Len() > 0 {
		return fmt.Errorf("macro '%s' takes no keyword argument '%s'", st.name, keywords.Names()[0])
	}
	if st.varargs {
		s.set("varargs", value.Tuple(args[min(len(args), len(st.params)):]))
	} else if len(args) > len(st.params) {
		return fmt.Errorf("macro '%s' takes not more than %d argument(s)", st.name, len(st.params))
	}
	return nil
}
