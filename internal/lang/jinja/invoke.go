package jinja

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// apply runs the filter or test that c names.
func (s *state) apply(kind PluginKind, in any, c Call) (any, error) {
	p := s.Library.find(kind, c.Name)
	if p.run == nil {
		return nil, s.Library.unknown(kind, c.Name)
	}
	result, err := s.invoke(p, in, c)
	if text, ok := result.(string); ok && p.usesAll() && p.traits&HandsOn == 0 {
		s.noteMade(c.Name, text)
	}
	return result, err
}

// invoke calls p, and keeps the promises that Trait makes about undefined values.
func (s *state) invoke(p plugin, in any, call Call) (result any, err error) {
	var c *Call
	if last := len(s.calls) - 1; last >= 0 {
		c, s.calls = s.calls[last], s.calls[:last]
	} else {
		c = new(Call)
	}
	*c = call
	c.state = s
	if result, err = s.invokeWith(p, in, c); err != nil && !s.PropagateUndefined && !s.isUnknown(err) {
		err = s.withChecks(p, c, in, err)
	}
	*c = Call{}
	s.calls = append(s.calls, c)
	return result, err
}

// withChecks marks an error as Mistyped if it is for an undefined value that p checks for its type.
func (s *state) withChecks(p plugin, c *Call, in any, err error) error {
	u, isUndefined := errors.AsType[*Undefined](err)
	if !isUndefined || IsUndefined(in) {
		return err
	}
	checked := p.traits&ChecksArguments != 0 && (p.traits&ChecksInput != 0 || s.undefinedAmong(nil, c, FindUndefined) != nil)
	if checked || p.traits&checksBounds != 0 && len(c.Args) > 0 && !IsUndefined(c.Args[0]) {
		return AsMistyped(u)
	}
	return err
}

func (s *state) invokeWith(p plugin, in any, c *Call) (result any, err error) {
	if s.foresees {
		if IsUnforeseen(in) {
			return nil, asUndefined(in)
		} else if u := s.unforeseenInput(in, c); u != nil {
			return nil, u
		}
	}
	if p.traits&TakesVaulted != 0 {
		in = withCiphertexts(in, p.usesAll())
	}
	accepts := p.traits&AcceptsUndefined != 0 || p.traits&InspectsType != 0 && !s.PropagateUndefined
	if u := s.undefinedAmong(in, c, asUndefined); u != nil {
		switch {
		case p.traits&AcceptsFailure != 0 && s.PropagateUndefined:
		case p.traits&Compares != 0 && !s.PropagateUndefined && !u.Fatal:
		case p.traits&forEachItem != 0 && !s.PropagateUndefined && !IsUndefined(in) && !value.Truthy(in):
			return value.NewList(), nil
		case p.traits&LazyArguments != 0 && !s.PropagateUndefined && !IsUndefined(in) && !u.Fatal && !s.isUnknown(u):
			c.lazy = true
		case !accepts && !u.Fatal && p.traits&isTest != 0 && p.traits&InspectsType != 0 && s.TestedUndefined != nil:
			s.TestedUndefined(u, c.Name, s.Variables)
		case asUndefined(in) == u && p.traits&ChecksInput != 0 && !s.PropagateUndefined && !s.isUnknown(u):
			return nil, AsMistyped(u)
		case asUndefined(in) == u && u.Fatal:
			return nil, u
		case !accepts && !s.PropagateUndefined:
			return nil, s.faultBefore(p, c, u)
		case !accepts:
			return u, nil
		}
	}
	if p.traits&(AcceptsUndefined|InspectsType|Compares) == 0 {
		if _, isRange := in.(Range); !isRange || p.traits&TakesRange == 0 {
			if in, err = ordinary(in); err != nil {
				return nil, err
			}
		}
		for i, arg := range c.Args {
			// Constant arguments, which are shared, are neither of these.
			if _, isRange := arg.(Range); isRange || IsUndefined(arg) && !c.lazy {
				if c.Args[i], err = ordinary(arg); err != nil {
					return nil, err
				}
			}
		}
	}
	result, err = p.run(c, in)
	if stopped := s.stopped(); stopped != nil {
		return nil, stopped
	} else if tooLarge := value.CheckSize(result); tooLarge != nil {
		return nil, tooLarge
	}
	if err == nil {
		err = c.fault()
	}
	if p.traits&Compares != 0 {
		err = s.besideValues(err, in, value.Tuple(c.Args))
	}
	if p.usesAll() && (err != nil || !IsContainer(result)) && (!s.PropagateUndefined || !isMismatch(err)) {
		err = s.blameUndefined(c, in, err)
	}
	if items, isList := value.Items(in); isList && err == nil && p.usesAll() {
		err = c.CheckItems(items...)
	}
	if r, isRange := result.(Range); isRange && c.Name != "range" && err == nil {
		result, err = ordinary(r)
	}

	if err == nil {
		return s.derived(c.Name, in, result), nil
	}
	if u, ok := errors.AsType[*Undefined](err); ok && s.PropagateUndefined && !u.Fatal {
		if p.traits&Rewraps != 0 && s.StrictItems && !c.quotesChoice && !s.isUnknown(u) && !IsUnforeseen(u) {
			return nil, fmt.Errorf("%s: %s", c.Name, u.Error())
		}
		return u, nil
	}
	return nil, err
}

// faultBefore returns u, which a function was not to be given, unless it would first refuse its other arguments.
func (s *state) faultBefore(p plugin, c *Call, u *Undefined) error {
	if p.traits&ChecksChoices == 0 || u.Fatal || s.isUnknown(u) || s.undefinedAmong(nil, c, FindUndefined) != nil {
		return u
	}
	if _, err := p.run(c, u); err != nil {
		return err
	}
	return u
}

// blameUndefined reports an undefined value inside what a function was given, in place of its own outcome.
func (s *state) blameUndefined(c *Call, in any, err error) error {
	u := s.undefinedAmong(in, c, c.findUsed)
	own, isOwnUndefined := errors.AsType[*Undefined](err)
	switch {
	case u == nil:
		return err
	case err == nil || s.isUnknown(u) || s.isUnknown(err):
		return u
	case isOwnUndefined:
		return own
	case s.PropagateUndefined:
		return u
	}
	return AsMistyped(u)
}

// findUsed is FindUndefined for the input or an argument, unless the function has not looked into it.
func (c *Call) findUsed(v any) *Undefined {
	if c.lazy && IsUndefined(v) || slices.ContainsFunc(c.unread, func(other any) bool { return identical(other, v) }) {
		return nil
	}
	return FindUndefined(v)
}

func (s *state) derived(operation string, in, result any) any {
	if s.Derived == nil {
		return result
	}
	return s.Derived(operation, in, result)
}

// withCiphertexts puts back a vaulted value that could not be decrypted, and if deep also those inside v.
func withCiphertexts(v any, deep bool) any {
	sealed, _, err := Rewrite(v, func(v any) (any, Edit, error) {
		if u := asUndefined(v); u != nil && u.Vaulted != nil {
			return u.Vaulted, Replace, nil
		} else if !deep {
			return v, Replace, nil
		}
		return nil, Keep, nil
	})
	if err != nil {
		return v
	}
	return sealed
}

// ordinary replaces the values that a filter need not know: ranges and blanks.
func ordinary(v any) (any, error) {
	switch v := v.(type) {
	case Range:
		items, err := v.items()
		return value.NewList(items...), err
	case *Undefined:
		return "", nil
	}
	return v, nil
}

// IsContainer reports whether v is a list, a tuple or a mapping.
func IsContainer(v any) bool {
	_, isSequence := value.Items(v)
	return isSequence || IsMapping(v)
}

// undefinedAmong returns the undefined value to report among those that find sees in a call.
func (s *state) undefinedAmong(in any, c *Call, find func(any) *Undefined) *Undefined {
	u := s.graver(nil, find(in))
	for _, arg := range c.Args {
		u = s.graver(u, find(arg))
	}
	for _, e := range c.Kwargs.Entries() {
		u = s.graver(u, find(e.Value))
	}
	return u
}

// graver returns first, unless it is nil or merely unknown while second is really undefined.
func (s *state) graver(first, second *Undefined) *Undefined {
	if second == nil || second.blank || first != nil && (s.Unknown == nil || !s.Unknown(first) || s.Unknown(second)) {
		return first
	}
	return second
}

func (s *state) isUnknown(err error) bool {
	if s.Unknown == nil {
		return false
	}
	u, ok := errors.AsType[*Undefined](err)
	return ok && s.Unknown(u)
}

// beside returns the error to report when err stopped an operation that has these operands.
// An unknown value must not hide a mistake in another operand.
func (s *state) beside(err error, operands ...expr) error {
	if !s.isUnknown(err) {
		return err
	}
	for _, operand := range operands {
		v, other := operand.eval(s)
		if other == nil {
			other = s.besideValues(err, v)
		}
		if !s.isUnknown(other) {
			return other
		}
	}
	return err
}

// besideValues is beside for operands that have been evaluated.
func (s *state) besideValues(err error, operands ...any) error {
	if err != nil && s.isUnknown(err) {
		for _, v := range operands {
			if u := FindUndefined(v); u != nil && !s.Unknown(u) {
				return u
			}
		}
	}
	return err
}

// A callable is a value that a template can call.
type callable interface {
	call(s *state, c Call) (any, error)
}

func (f *Function) call(s *state, c Call) (any, error) {
	c.Name = f.name
	return s.invoke(f.plugin, nil, c)
}

func (u *Undefined) call(s *state, c Call) (any, error) {
	return s.invoke(plugin{run: func(*Call, any) (any, error) { return nil, u }}, u, c)
}

func (s *state) callValue(callee any, c Call) (any, error) {
	if f, ok := callee.(callable); ok {
		return f.call(s, c)
	}
	return nil, fmt.Errorf("'%s' object is not callable", value.TypeName(callee))
}
