package jinja

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A jump travels to its loop as one of these errors.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

type jump struct{ signal error }

func (st *jump) exec(*state) error { return st.signal }

type forStatement struct {
	target          target
	source, filter  expr
	recursive       bool
	body, otherwise []statement
	reads           []string // the body's free variables
}

func (st *forStatement) exec(s *state) error {
	source, err := st.source.eval(s)
	if err != nil {
		return err
	}
	return st.iterate(s, s.frame, source, 0)
}

func (st *forStatement) iterate(s *state, outer frame, source any, depth int) (err error) {
	l := &loop{statement: st, outer: outer, depth: depth, index: -1}
	if l.pending, err = Iterate(source); err != nil {
		return err
	}
	if s.mutable {
		l.pending = slices.Clone(l.pending)
	}
	if st.filter == nil {
		l.items, l.pending = l.pending, nil
	} else {
		l.state, l.filterFrame = s, outer.inner()
	}
	err = s.enter(outer.inner(), func() error {
		for l.reach(l.index + 1) {
			l.index++
			s.scope.bindings = append(s.scope.bindings[:0], binding{"loop", l})
			err := s.stopped()
			if err == nil {
				err = st.target.assign(s, l.items[l.index])
			}
			if err == nil && l.index == 0 {
				err = s.readAhead(st.reads)
			}
			if err == nil {
				err = s.run(st.body)
			}
			if err != nil && !errors.Is(err, errContinue) {
				return err
			}
		}
		return nil
	})
	l.state, l.pending = nil, nil
	switch {
	case l.err != nil:
		return l.err
	case err != nil && !errors.Is(err, errBreak):
		return err
	case l.index < 0 && st.otherwise != nil:
		return s.runIn(outer.inner(), st.otherwise)
	}
	return nil
}

// loop is the variable of that name.
type loop struct {
	statement    *forStatement
	outer        frame
	items        []any
	index, depth int
	lastChanged  any

	// The filter is applied no sooner than it must be, as it may read what the body sets.
	pending     []any
	state       *state
	filterFrame frame
	err         error
}

// reach filters pending items until items[i] exists, and reports whether it does.
func (l *loop) reach(i int) bool {
	for i >= len(l.items) && len(l.pending) > 0 && l.err == nil {
		item, s := l.pending[0], l.state
		l.pending = l.pending[1:]
		l.err = s.enter(l.filterFrame, func() error {
			if err := l.statement.target.assign(s, item); err != nil {
				return err
			}
			_, wanted, err := s.test(l.statement.filter)
			if wanted {
				l.items = append(l.items, item)
			}
			return err
		})
	}
	return i < len(l.items)
}

func (l *loop) length() int {
	l.reach(len(l.items) + len(l.pending))
	return len(l.items)
}

func (l *loop) TypeName() string { return "LoopContext" }
func (l *loop) Repr() string     { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.length()) }

func (l *loop) Attr(name string) (any, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return l.length() - l.index, true
	case "revindex0":
		return l.length() - l.index - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return !l.reach(l.index + 1), true
	case "length":
		return l.length(), true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		if l.index == 0 {
			return &Undefined{Reason: "there is no previous item"}, true
		}
		return l.items[l.index-1], true
	case "nextitem":
		if !l.reach(l.index + 1) {
			return &Undefined{Reason: "there is no next item"}, true
		}
		return l.items[l.index+1], true
	case "cycle":
		return NewFunction(name, l.cycle), true
	case "changed":
		return NewFunction(name, l.changed), true
	}
	return nil, false
}

func (l *loop) cycle(c *Call) (any, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("no items for cycling given")
	}
	return c.Args[l.index%len(c.Args)], nil
}

func (l *loop) changed(c *Call) (any, error) {
	same, err := Equal(l.lastChanged, value.Tuple(c.Args))
	l.lastChanged = value.Tuple(c.Args)
	return !same, err
}

func (l *loop) call(s *state, c Call) (any, error) {
	if !l.statement.recursive {
		return nil, errors.New("The loop must have the 'recursive' marker to be called recursively.")
	}
	var source any
	c.Name = "loop"
	if err := c.Bind("iterable", &source); err != nil {
		return nil, err
	}
	return s.capture(func() error { return l.statement.iterate(s, l.outer, source, l.depth+1) })
}
