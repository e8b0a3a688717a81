package jinja

import (
	"errors"
	"fmt"
)

type executor interface {
	exec(s *state) error
}

type statement struct {
	executor
	line  int
	calls bool // a function, a macro or a method, in its body too
}

func (s *state) run(body []statement) error {
	for _, st := range body {
		var err error
		if s.Draft != nil && !s.Draft.isBusy {
			err = s.draft(st)
		} else if err = st.exec(s); s.Sketches && Awaits(err) != "" {
			err = s.sketch(st, err)
		}
		if err != nil {
			return s.locate(err, st.line)
		}
	}
	return nil
}

func (s *state) runIn(f frame, body []statement) error {
	return s.enter(f, func() error { return s.run(body) })
}

// set binds a name in the current scope. A template gets its scope only when it needs one.
func (s *state) set(name string, v any) {
	if s.scope == nil {
		s.scope = &scope{}
	}
	s.scope.set(name, v)
}

type text struct{ value any }

func (st *text) exec(s *state) error {
	if s.family.silenced() {
		return nil
	}
	return s.emit(st.value)
}

type printStatement struct{ items []expr }

func (st *printStatement) exec(s *state) error {
	if s.family.silenced() {
		return nil
	}
	for _, item := range st.items {
		v, err := item.eval(s)
		if err == nil {
			err = s.emit(v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type do struct{ expr expr }

func (st *do) exec(s *state) error {
	_, err := st.expr.eval(s)
	return err
}

type ifStatement struct {
	branches  []branch
	otherwise []statement
}

type branch struct {
	test expr
	body []statement
	line int
}

func (st *ifStatement) exec(s *state) error {
	for _, b := range st.branches {
		if _, truth, err := s.test(b.test); err != nil {
			return s.locate(err, b.line)
		} else if truth {
			return s.run(b.body)
		}
	}
	return s.run(st.otherwise)
}

// A target is a name, an attribute of the namespace of that name, or a tuple of targets.
type target struct {
	name, attribute string
	parts           []target
}

func (t *target) names() (names []string) {
	if t.parts == nil && t.attribute == "" {
		return []string{t.name}
	}
	for _, part := range t.parts {
		names = append(names, part.names()...)
	}
	return names
}

func (t *target) assign(s *state, v any) error {
	if t.attribute != "" {
		owner, err := s.lookup(t.name)
		if ns, ok := owner.(*namespace); ok {
			ns.attributes.Set(t.attribute, v)
		} else if err == nil {
			err = errors.New("cannot assign attribute on non-namespace object")
		}
		return err
	}
	if t.parts == nil {
		s.set(t.name, v)
		return nil
	}
	items, err := Iterate(v)
	switch {
	case err != nil:
		return err
	case len(items) > len(t.parts):
		return fmt.Errorf("too many values to unpack (expected %d)", len(t.parts))
	case len(items) < len(t.parts):
		return fmt.Errorf("not enough values to unpack (expected %d, got %d)", len(t.parts), len(items))
	}
	for i, item := range items {
		if err := t.parts[i].assign(s, item); err != nil {
			return err
		}
	}
	return nil
}

type assignment struct {
	target target
	value  expr
}

func (st *assignment) exec(s *state) error {
	v, err := st.value.eval(s)
	if err != nil {
		return err
	}
	return st.target.assign(s, v)
}

type with struct {
	bindings []assignment
	body     []statement
}

func (st *with) exec(s *state) (err error) {
	values := make([]any, len(st.bindings))
	for i, b := range st.bindings {
		if values[i], err = b.value.eval(s); err != nil {
			return err
		}
	}
	return s.enter(s.inner(), func() error {
		for i, b := range st.bindings {
			if err := b.target.assign(s, values[i]); err != nil {
				return err
			}
		}
		return s.run(st.body)
	})
}
