package jinja

import "strings"

// YAML writes a list or mapping that occurs twice as an alias. In Ansible no two variables share any
// part, so a repeat is the work of the expression itself. Here they do share, so while the input of
// such a filter is evaluated, each variable is read as one copy of its own.

// showsSharing reports whether a filter could find a repeat in its input.
func showsSharing(name string, input expr) bool {
	name = name[strings.LastIndexByte(name, '.')+1:]
	return (name == "to_yaml" || name == "to_nice_yaml") && (&Call{input: input}).Origin().Computed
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
