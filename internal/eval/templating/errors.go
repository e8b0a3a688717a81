package templating

import (
	"errors"
	"fmt"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// UndefinedError reports the use of something that is missing. The engine returns it inside a
// *diag.Error that has the same position, message and hint.
type UndefinedError struct {
	Path  string // as written: "probe.rc"
	Name  string // the missing variable or key
	Owner any    // the container that lacks it; nil for a variable
	At    diag.Pos
	Msg   string // in Ansible's wording for the level
	Hint  string // a suggestion; may be empty
	// InVariable says, up to 2.18, that Path is in the definition of a variable which was read.
	InVariable bool

	undefined *jinja.Undefined
}

func (e *UndefinedError) Error() string {
	if e.Hint != "" {
		return e.Msg + ". " + e.Hint
	}
	return e.Msg
}

// IsVariable reports whether Name is a variable that is not defined, and no key or refusal.
func (e *UndefinedError) IsVariable() bool {
	u := e.undefined
	return u != nil && !u.HasOwner && u.Reason == "" && e.Name != ""
}

// UsedAt returns the line of a template file that has failed, if At is in a variable that it reads.
func (e *UndefinedError) UsedAt() diag.Pos {
	if e.undefined == nil {
		return diag.Pos{}
	}
	return e.undefined.UsedAt
}

// Unwrap lets an outer template treat the failure of an inner one as an undefined value.
func (e *UndefinedError) Unwrap() error {
	if e.undefined == nil {
		return nil
	}
	return e.undefined
}

// UnknownError reports a conditional that is neither true nor false, for want of a field.
type UnknownError struct{ *UndefinedError }

// Unwrap returns the missing field's error.
func (e *UnknownError) Unwrap() error { return e.UndefinedError }

// describe converts u, without the suggestion. The position at serves if u has none.
func (e *Engine) describe(u *jinja.Undefined, at diag.Pos) *UndefinedError {
	u = placed(u, at)
	described := &UndefinedError{Path: u.Path, Owner: u.Owner, At: u.At, Msg: u.Error(), InVariable: u.Standin != nil, undefined: u}
	if u.Key != nil {
		described.Name = value.Str(u.Key)
	}
	if u.Path == "" {
		described.Path = described.Name
	}
	if u.HasOwner && u.Reason == "" && e.level.DeferredUndefined {
		described.Msg = fmt.Sprintf("object of type '%s' has no attribute %s", value.TypeName(u.Owner), value.Repr(u.Key))
	}
	return described
}

// placed returns u with a position.
func placed(u *jinja.Undefined, at diag.Pos) *jinja.Undefined {
	if u.At.Known() || !at.Known() {
		return u
	}
	moved := *u
	moved.At = at
	return &moved
}

// explain turns an error of the evaluator into one for the user. The env may be nil.
func (e *Engine) explain(err error, at diag.Pos, env Env) error {
	u, ok := errors.AsType[*jinja.Undefined](err)
	switch {
	case !ok:
		return locate(err, at)
	case u.Cause != nil:
		return locate(u.Cause, at)
	}
	described := e.describe(u, at)
	described.Hint = e.suggestion(u, described.At, env)
	return &diag.Error{At: described.At, Msg: described.Msg, Hint: described.Hint, Err: described}
}

func locate(err error, at diag.Pos) error {
	if !at.Known() {
		return err
	}
	return diag.Locate(err, at)
}

func (e *Engine) suggestion(u *jinja.Undefined, at diag.Pos, env Env) string {
	name, ok := u.Key.(string)
	if !ok || u.Reason != "" {
		return ""
	}
	var candidates []string
	switch owner := u.Owner.(type) {
	case *value.Dict:
		if candidates = owner.Names(); owner.Origin != nil {
			candidates = append(candidates, owner.Origin.Fields...)
		}
	case value.Mapping:
		candidates = owner.Keys()
	case nil:
		if env != nil && !u.HasOwner {
			return e.suggestVariable(name, at, env)
		}
	}
	return diag.DidYouMean(name, candidates)
}

// suggestVariable goes through all the names once for each place, as the loop of a skipped task may fail on every host.
func (e *Engine) suggestVariable(name string, at diag.Pos, env Env) string {
	type use struct {
		name string
		at   diag.Pos
	}
	hint, known := e.hints.Load(use{name, at})
	if !known || !at.Known() {
		hint = diag.DidYouMean(name, env.Names())
		e.hints.Store(use{name, at}, hint)
	}
	return hint.(string)
}
