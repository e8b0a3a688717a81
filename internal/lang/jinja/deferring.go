package jinja

import (
	"errors"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Where undefined values propagate, the failure of a variable, a filter, a test or a call is a value
// too. It counts only if it is used, so `a | default(b | from_json)` succeeds whenever a is defined.

// A limitation is a refusal of gplay's own. It is never put off, or work could be lost unnoticed.
type limitation struct{ error }

// deferring returns v, or else the value that stands for err at a line.
func (s *state) deferring(v any, err error, line int) (any, error) {
	if err == nil || !s.PropagateUndefined || s.stopped() != nil || isLimit(err) {
		return v, err
	}
	if u, ok := errors.AsType[*Undefined](err); ok {
		if u.blank {
			return nil, err
		}
		return u, nil
	}
	return &Undefined{Cause: s.locate(err, line), Fatal: true}, nil
}

func isLimit(err error) bool {
	limits := []error{errCallDepth, errValueDepth, errTooMany, errTooLong, errTooLarge, value.ErrTooHeavy}
	_, isOurs := errors.AsType[limitation](err)
	return isOurs || slices.ContainsFunc(limits, func(limit error) bool { return errors.Is(err, limit) })
}

// CheckItems fails for an undefined item, in a dialect whose filters may not so much as look at one.
func (c *Call) CheckItems(items ...any) error {
	if !c.state.StrictItems {
		return nil
	}
	for _, item := range items {
		if u := asUndefined(item); u != nil && !u.blank {
			return u
		}
	}
	return nil
}

// CheckEntries is CheckItems for the items of each list and the values of each dictionary among
// operands. Such a dialect reads them all before it compares one, even with a value of another type.
func (c *Call) CheckEntries(operands ...any) (err error) {
	for i := 0; i < len(operands) && err == nil && c.state.StrictItems; i++ {
		switch operand := operands[i].(type) {
		case *value.List:
			err = c.CheckItems(operand.Items...)
		case *value.Dict:
			err = c.CheckItems(operand.Values()...)
		}
	}
	return err
}

// CheckCompared is CheckEntries at every depth that a comparison of a and b comes to.
func (c *Call) CheckCompared(a, b any) error {
	if err := c.CheckEntries(a, b); err != nil || !c.state.StrictItems {
		return err
	}
	for x, y := range counterparts(a, b) {
		if value.Is[absent](y) {
			break
		} else if err := c.CheckCompared(x, y); err != nil || !value.Equal(x, y) {
			return err
		}
	}
	return nil
}

// checkSearch is CheckCompared for a search of a container.
func (c *Call) checkSearch(container, wanted any) error {
	if c.onLiteral {
		return nil
	}
	items, _ := value.Items(container)
	if err := c.CheckItems(items...); err != nil || !c.state.StrictItems {
		return err
	}
	for _, item := range items {
		if err := c.CheckCompared(item, wanted); err != nil || value.Equal(item, wanted) {
			return err
		}
	}
	return nil
}

// Contains is the function Contains as a filter or test has it.
func (c *Call) Contains(container, item any) (bool, error) {
	if err := c.checkSearch(container, item); err != nil {
		return false, err
	}
	return Contains(container, item)
}
