package jinja

import (
	"github.com/gplay-project/gplay/internal/value"
)

// The methods keys and items give lists here, while Python's views are also sets. So an operator
// that is written straight after such a call is looked at as it is parsed.

func isView(e expr) bool {
	c, isCall := e.(*call)
	if !isCall {
		return false
	}
	method, isMethod := c.callee.(*attr)
	return isMethod && (method.name == "keys" || method.name == "items")
}

// A viewOperation is a difference or a comparison of views.
type viewOperation struct {
	op          string
	left, right expr
	onLists     expr // the same, for a dialect without SetViews
}

func (e *viewOperation) eval(s *state) (any, error) {
	if !s.SetViews {
		return e.onLists.eval(s)
	}
	a, b, err := s.evalPair(e.left, e.right)
	if err != nil {
		return nil, err
	}
	onlyLeft, err := itemsNotIn(a, b)
	if err != nil || e.op == "-" {
		return value.NewList(onlyLeft...), err
	}
	onlyRight, err := itemsNotIn(b, a)
	subset, superset := len(onlyLeft) == 0, len(onlyRight) == 0
	switch e.op {
	case "==", "!=":
		return (subset && superset) == (e.op == "=="), err
	case "<", "<=":
		return subset && (e.op == "<=" || !superset), err
	}
	return superset && (e.op == ">=" || !subset), err
}

func itemsNotIn(v, other any) (rest []any, err error) {
	items, err := Iterate(v)
	if err != nil {
		return nil, err
	}
	unwanted, err := Iterate(other)
	for n := 0; n < len(items) && err == nil; n++ {
		var i int
		if i, err = indexOf(unwanted, items[n]); i < 0 {
			rest = append(rest, items[n])
		}
	}
	return rest, err
}
