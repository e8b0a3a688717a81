package jinja

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A family is a template with those that it extends.
type family struct {
	blocks map[string][]*blockStatement // the definitions of each name, the child's first
	top    *scope
	parent *Template // set once the running template has named the one that it extends
}

// silenced reports whether output is left to a parent template.
func (f *family) silenced() bool { return f != nil && f.parent != nil }

// runTemplate runs t and then its ancestors. A nil top stands for a new outermost scope.
func (s *state) runTemplate(t *Template, top *scope) error {
	return s.enter(frame{template: t, scope: top}, func() error {
		if t.blocks != nil {
			s.joinFamily()
		}
		for range maxCallDepth {
			if err := s.prepare(s.template); err != nil {
				return err
			}
			if err := s.run(s.template.body); err != nil || !s.family.silenced() {
				return err
			}
			s.template, s.family.parent = s.family.parent, nil
			s.joinFamily()
		}
		return errCallDepth
	})
}

// joinFamily adds the current template's blocks to its family.
func (s *state) joinFamily() {
	if s.family == nil {
		s.family = &family{blocks: map[string][]*blockStatement{}}
		s.set("self", s.family)
		s.family.top = s.scope
	}
	for _, b := range s.template.blocks {
		s.family.blocks[b.name] = append(s.family.blocks[b.name], b)
	}
}

func (f *family) TypeName() string { return "TemplateReference" }
func (f *family) Repr() string     { return "<TemplateReference>" }

func (f *family) Attr(name string) (any, bool) {
	return f.blockFunction(f.blocks[name], f.top), f.blocks[name] != nil
}

func (f *family) blockFunction(definitions []*blockStatement, outer *scope) any {
	if len(definitions) == 0 {
		return &Undefined{Key: "super", Reason: "there is no parent block"}
	}
	return NewFunction(definitions[0].name, func(c *Call) (any, error) {
		return c.state.capture(func() error { return f.runBlock(c.state, definitions, outer) })
	})
}

func (f *family) runBlock(s *state, definitions []*blockStatement, outer *scope) error {
	b := definitions[0]
	if b.required {
		return fmt.Errorf("Required block '%s' not found", b.name)
	}
	inner := frame{template: b.template, scope: outer, family: f}.inner()
	inner.scope.set("super", f.blockFunction(definitions[1:], outer))
	return s.runIn(inner, b.body)
}

type blockStatement struct {
	name             string
	scoped, required bool
	body             []statement
	template         *Template
}

func (st *blockStatement) exec(s *state) error {
	f := s.family
	switch {
	case f == nil: // inside a macro
		return s.runIn(s.inner(), st.body)
	case f.silenced():
		return nil
	case st.scoped:
		return f.runBlock(s, f.blocks[st.name], s.scope)
	}
	return f.runBlock(s, f.blocks[st.name], f.top)
}

// load returns the template that source names, or the first that exists of a list.
func (s *state) load(source expr) (*Template, error) {
	v, err := evalAs(s, source, Plain)
	if err != nil {
		return nil, err
	}
	names := value.Strings(v)
	for i := 0; i < len(names) && s.Load != nil; i++ {
		if t, err := s.Load(names[i]); !errors.Is(err, ErrNotFound) || len(names) == 1 {
			return t, err
		}
	}
	return nil, fmt.Errorf("%w: %s", ErrNotFound, strings.Join(names, ", "))
}

type extends struct{ source expr }

func (st *extends) exec(s *state) (err error) {
	if s.family == nil {
		s.joinFamily()
	}
	if s.family.silenced() {
		return errors.New("extended multiple times")
	}
	s.family.parent, err = s.load(st.source)
	return err
}

// scopeFor returns the outermost scope of an included or imported template.
func (s *state) scopeFor(context bool) *scope {
	if context {
		return &scope{parent: s.scope}
	}
	return &scope{isolated: true}
}

type include struct {
	source            expr
	optional, context bool
}

func (st *include) exec(s *state) error {
	t, err := s.load(st.source)
	if st.optional && errors.Is(err, ErrNotFound) || s.family.silenced() {
		return nil
	}
	if err != nil {
		return err
	}
	return s.runTemplate(t, s.scopeFor(st.context))
}

// importStatement binds each of names to its alias. The empty name is the whole module.
type importStatement struct {
	source         expr
	names, aliases []string
	context        bool
}

func (st *importStatement) exec(s *state) error {
	t, err := s.load(st.source)
	if err != nil {
		return err
	}
	m := &module{t, s.scopeFor(st.context)}
	if _, err := s.collect(func() error { return s.runTemplate(t, m.exports) }); err != nil {
		return err
	}
	for i, name := range st.names {
		var v any = m
		if name != "" {
			if v, err = GetAttr(m, name); err != nil {
				return err
			}
		}
		s.set(st.aliases[i], v)
	}
	return nil
}

// A module is an imported template.
type module struct {
	template *Template
	exports  *scope
}

func (m *module) TypeName() string { return "TemplateModule" }
func (m *module) Repr() string     { return "<TemplateModule '" + m.template.syntax.File + "'>" }

func (m *module) Attr(name string) (any, bool) {
	if b := findBinding(m.exports.bindings, name); b != nil && !strings.HasPrefix(name, "_") {
		return b.value, true
	}
	return nil, false
}
