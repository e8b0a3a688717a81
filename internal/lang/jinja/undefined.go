package jinja

import (
	"errors"
	"fmt"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Undefined is the value of something that is missing, and also the error that using it gives.
// Its attributes and items are the same Undefined. It does not change once a template has it.
type Undefined struct {
	Key      any    // the missing variable, attribute, key or index
	Owner    any    // what lacks Key, if HasOwner
	HasOwner bool   // false for a variable
	Reason   string // replaces the usual message, if set
	Path     string // the expression as written; the evaluator fills it in
	At       diag.Pos
	UsedAt   diag.Pos // the line of a template file that failed for it, if At is elsewhere

	// Cause is the error of an earlier evaluation, put off until its value is used.
	Cause error
	// Fatal says that Cause is no missing value, so that not even default accepts it.
	Fatal bool
	// Mistyped says that Python took the value for one of a wrong type. It is reported as missing,
	// but a variable whose definition fails so does not count as undefined.
	Mistyped bool
	// Quoted says that the value was met while making text of a container that holds it. Only a dialect that
	// propagates undefined values takes that for a use of one: any other counts it as Mistyped.
	Quoted bool
	// Vaulted is the value that could not be decrypted, if that is the Cause.
	Vaulted *value.Vaulted
	// Standin, if set, gives what to show for the value when a whole value.Mapping is copied.
	Standin func() any

	// blank marks the value of `a if false`, which reads as empty and false without an error.
	blank bool
	// nothing marks a blank that stands for an absent field: it equals nothing, holds nothing and is not true.
	nothing bool
	// stored marks a blank that is a variable's value, which default does not replace.
	stored bool
}

// Stored returns a blank as the value of a variable.
func (u Undefined) Stored() *Undefined {
	u.stored = true
	return &u
}

// AsMistyped marks an error that is an undefined value as Mistyped, and leaves any other.
func AsMistyped(err error) error {
	u, isUndefined := err.(*Undefined) //nolint:errorlint // a wrapped one keeps its wrapper
	if !isUndefined || IsUnforeseen(u) {
		return err
	}
	marked := *u
	marked.Mistyped = true
	return &marked
}

// Quoting is for an error whose message in Python shows v, or for which all of v has been read by then.
// It returns the undefined value inside v if there is one, and otherwise err.
func Quoting(v any, err error) error {
	if err == nil || !IsContainer(v) {
		return err
	} else if u := FindUndefined(v); u != nil {
		return u.quoted()
	}
	return err
}

func (u *Undefined) quoted() *Undefined {
	if IsUnforeseen(u) {
		return u
	}
	marked := *u
	marked.Quoted = true
	return &marked
}

// Missing returns the Undefined for a key that owner lacks.
func Missing(owner, key any) *Undefined { return &Undefined{Key: key, Owner: owner, HasOwner: true} }

// IsUndefined reports whether v is an *Undefined.
func IsUndefined(v any) bool { return value.Is[*Undefined](v) }

// Blank reports whether u comes from an inline if with no else. It then prints as nothing.
func (u *Undefined) Blank() bool { return u.blank }

// Nothing reports whether u stands for a field that Runtime.Absent picked.
func (u *Undefined) Nothing() bool { return u.nothing }

func (u *Undefined) Error() string {
	switch {
	case u.Cause != nil:
		return u.Cause.Error()
	case u.Reason != "":
		return u.Reason
	case !u.HasOwner:
		return value.Repr(u.Key) + " is undefined"
	}
	owner := value.TypeName(u.Owner) + " object"
	if u.Owner == nil {
		owner = "None"
	}
	if _, isName := u.Key.(string); isName {
		return fmt.Sprintf("'%s' has no attribute %s", owner, value.Repr(u.Key))
	}
	return fmt.Sprintf("%s has no element %s", owner, value.Repr(u.Key))
}

// TypeName implements value.Object.
func (u *Undefined) TypeName() string { return "Undefined" }

// Repr implements value.Object.
func (u *Undefined) Repr() string { return "Undefined" }

// FindUndefined returns the first undefined value in v, at any depth, or nil. A value that is too
// large to search counts as one that failed.
func FindUndefined(v any) *Undefined {
	var budget value.Budget
	return findUndefined(v, &budget)
}

func findUndefined(v any, budget *value.Budget) *Undefined {
	if err := budget.Spend(nil); err != nil {
		return &Undefined{Cause: err, Fatal: true}
	}
	switch v := v.(type) {
	case *Undefined:
		if !v.blank {
			return v
		}
	case *value.List, value.Tuple:
		items, _ := value.Items(v)
		for _, item := range items {
			if u := findUndefined(item, budget); u != nil {
				return u
			}
		}
	case *value.Dict:
		for _, e := range v.Unsettled() {
			if u := findUndefined(e.Value, budget); u != nil {
				return u
			}
		}
	}
	return nil
}

// A mismatch is the error for a value of the wrong type, which no undefined value beside it can excuse.
type mismatch struct{ error }

func (m mismatch) Unwrap() error { return m.error }

// Mismatch marks err as such.
func Mismatch(err error) error { return mismatch{err} }

func isMismatch(err error) bool {
	_, found := errors.AsType[mismatch](err)
	return found
}

// WrongType is the error for a value that is not what a function wants, or else that value if it is undefined.
func WrongType(c *Call, want string, got any) error {
	return typeError(c.Name+" requires "+want+", got %s instead", got)
}

// typeError blames the types of operands, each of which fills a %s, unless one is undefined.
func typeError(format string, operands ...any) error {
	names := make([]any, len(operands))
	for i, operand := range operands {
		if u, ok := operand.(*Undefined); ok {
			return u
		}
		names[i] = value.TypeName(operand)
	}
	return mismatch{fmt.Errorf(format, names...)}
}
