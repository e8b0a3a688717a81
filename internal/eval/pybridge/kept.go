package pybridge

import "github.com/gplay-project/gplay/internal/base/value"

// A smaller list or mapping is as quickly sent again.
const fewestKept = 100

// An argument is what a filter or test is given at some position. Loops often give it the same large one
// each time, which a worker then keeps. Every call still gets a copy of its own, which it may change.
type argument struct {
	position int
	value    any
}

// keptArgument is what gplay knows of the last large argument that a worker got at one position.
type keptArgument struct {
	last     any // the container itself, which a template may have changed since
	snapshot any // what the worker has, or nil
}

func isLarge(v any) bool {
	switch v := v.(type) {
	case *value.List:
		return len(v.Items) >= fewestKept
	case *value.Dict:
		return v.Len() >= fewestKept
	}
	return false
}

func (s *session) encodeArgument(a argument, depth int) (any, error) {
	if !isLarge(a.value) {
		return s.encode(a.value, depth)
	}
	kept := s.kept[a.position]
	if kept.snapshot != nil && value.Alike(a.value, kept.snapshot, nil) {
		return tagged("kept", a.position), nil
	}
	if kept.last != a.value || !needsNoTag(a.value, depth) { // most are given only once
		s.kept[a.position] = keptArgument{last: a.value}
		return s.encode(a.value, depth)
	}
	s.kept[a.position] = keptArgument{a.value, value.Copy(a.value)}
	return tagged("keep", value.NewList(a.position, a.value)), nil
}
