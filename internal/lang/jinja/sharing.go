package jinja

import (
	"slices"
	"strings"
)

// YAML writes a list or mapping that occurs twice as an alias. In Ansible no two variables share any
// part, so a repeat is the work of the expression itself. Here they do share, so while the input of
// such a filter is evaluated, each variable is read as one copy of its own.

// showsSharing reports whether a filter could find a repeat in its input.
func showsSharing(name string, input expr) bool {
	name = name[strings.LastIndexByte(name, '.')+1:]
	return (name == "to_yaml" || name == "to_nice_yaml") && (&Call{input: input}).Origin().Computed
}

// comparesIdentity reports whether a is sameas, or hands that test on, for something other than a constant.
// Such a template must read copies throughout, as alike values of different variables or hosts may be one here.
func comparesIdentity(a *application) bool {
	isName := func(e expr) bool { c, isConstant := e.(*constant); return isConstant && c.value == "sameas" }
	if !strings.HasSuffix(a.name, "sameas") && !slices.ContainsFunc(a.positional, isName) {
		return false
	}
	_, areConstants := constants(slices.Concat(a.positional, a.keywords))
	return !areConstants
}

// isFolded reports whether Jinja replaces e by the text of its value as it compiles, which then shares nothing.
func isFolded(e expr) bool {
	switch e := e.(type) {
	case *binary:
		return isFolded(e.left) && isFolded(e.right)
	case *application:
		needsContext := slices.Contains([]string{"map", "select", "reject", "selectattr", "rejectattr"}, e.name)
		operands := slices.Concat([]expr{e.input}, e.positional, e.keywords)
		return !needsContext && !slices.ContainsFunc(operands, func(operand expr) bool { return !isFolded(operand) })
	}
	return isConstant(e)
}

// SharesAsPython reports whether what occurs twice in the input would be one object in Python too.
func (c *Call) SharesAsPython() bool { return c.state.copies != nil && showsSharing(c.Name, c.input) }

func (s *state) copyOf(name string, v any) any {
	if copied, known := s.copies[name]; known {
		return copied
	}
	copied := ownCopy(v)
	if !s.FreshOperands || !s.isBound(name) {
		s.copies[name] = copied
	}
	return copied
}

// isBound reports whether the template itself has set a name.
func (s *state) isBound(name string) bool {
	for sc := s.scope; sc != nil; sc = sc.parent {
		if findBinding(sc.bindings, name) != nil {
			return true
		}
	}
	return false
}
