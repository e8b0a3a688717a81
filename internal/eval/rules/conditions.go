package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Conditions evaluates lists of conditionals, each as a conjunction that may be true, false or unknown.
type Conditions struct {
	Scope     *vars.Scope
	Undefined string // the setting that says what counts as unknown
}

// AllHold evaluates a list of conditionals as their conjunction. If that is unknown, it returns false and why.
func (c Conditions) AllHold(conditions []playbook.Item) (bool, *Unknown, error) {
	falseAt, unknown, err := c.FirstFalse(conditions)
	return falseAt < 0 && unknown == nil && err == nil, unknown, err
}

// FirstFalse returns the index of the first that is false, or else -1 and why the first unknown one is.
func (c Conditions) FirstFalse(conditions []playbook.Item) (index int, unknown *Unknown, err error) {
	var awaiting error // in a plan, which can still tell if a later one is false
	for i, condition := range conditions {
		mark := c.Scope.Mark()
		holds, err := c.Scope.Condition(condition.Value, condition.At, c.unknownRule())
		if err == nil && !holds {
			return i, nil, nil
		} else if err == nil {
			continue
		}
		if awaiting != nil || jinja.Awaits(err) != "" {
			awaiting = cmp.Or(awaiting, err)
			c.Scope.Suppose()
			continue
		}
		var open *templating.UnknownError
		if !errors.As(err, &open) {
			c.Scope.NoteFailure(mark)
			return -1, nil, conditionError(condition, err)
		}
		if unknown == nil {
			unknown = &Unknown{open.Path, condition.At, originOf(open.UndefinedError)}
		}
	}
	if awaiting != nil {
		return -1, nil, awaiting
	}
	return -1, unknown, nil
}

func conditionError(condition playbook.Item, err error) error {
	cause := diag.Of(err)
	wrapped := &diag.Error{At: condition.At, Msg: cause.Msg, Hint: cause.Hint, Err: err}
	if undefined, ok := errors.AsType[*templating.UndefinedError](err); ok {
		if origin := originOf(undefined); origin != nil && !isMissingField(undefined) {
			wrapped.Hint = diag.DidYouMean(undefined.Name, origin.Fields)
			if wrapped.Hint == "" && slices.Contains(origin.Fields, "results") {
				wrapped.Hint = "If '" + origin.Task + "' loops, each item's fields are under " + origin.Variable + ".results."
			}
		}
	}
	wrapped.Msg = fmt.Sprintf("The conditional check '%s' failed. The error was: %s", value.Str(condition.Value), wrapped.Msg)
	return wrapped
}

// Unknown is why a conditional is neither true nor false.
type Unknown struct {
	Path   string // as written
	At     diag.Pos
	origin *value.Origin // nil if it is no registered result's, under --undefined=lenient
}

func (u *Unknown) String() string {
	if u.origin == nil {
		return u.Path + " is undefined"
	}
	fate := "did not return it"
	switch {
	case u.origin.Skipped:
		fate = "was skipped"
	case u.origin.Failure != "":
		fate = "failed (" + u.origin.Failure + ")"
	case u.origin.Unfinished:
		fate = "only started a background job"
	}
	return fmt.Sprintf("%s is missing, because the task '%s' (%s) %s", u.Path, u.origin.Task, u.origin.At, fate)
}

// AsError says that something cannot be decided.
func (u *Unknown) AsError(what string) error {
	return diag.Errorf(u.At, "%s cannot be decided: %s", what, u).WithHint("Give the field a default, or test that it is defined.")
}

func originOf(e *templating.UndefinedError) *value.Origin {
	if owner, isDict := e.Owner.(*value.Dict); isDict && owner != nil {
		return owner.Origin
	}
	return nil
}

// isMissingField picks the undefined values that mean "not known": fields that a registered
// result could have had. One that its module never returns is a typo.
func isMissingField(e *templating.UndefinedError) bool {
	origin := originOf(e)
	return origin != nil && (origin.Fields == nil || slices.Contains(origin.Fields, e.Name))
}

// isAbsentField picks the missing fields whose absence is an answer: their task did its work, and had none to give.
func isAbsentField(e *templating.UndefinedError) bool {
	if !isMissingField(e) {
		return false
	}
	origin := originOf(e)
	looksMisspelt := origin.Fields == nil && diag.DidYouMean(e.Name, e.Owner.(*value.Dict).Names()) != ""
	return !origin.Skipped && origin.Failure == "" && !origin.Unfinished && !looksMisspelt
}

func (c Conditions) unknownRule() func(*templating.UndefinedError) bool {
	switch c.Undefined {
	case config.UndefinedStrict:
		return nil
	case config.UndefinedLenient:
		return func(*templating.UndefinedError) bool { return true }
	}
	return isMissingField
}

// RefuseToSkip is for a when that came out unknown. It returns nil only if skipping the task is
// harmless or is what the playbook means, since the tasks after it may count on its work.
func (c Conditions) RefuseToSkip(t *expand.Task, unknown *Unknown, inCheckMode bool) error {
	alwaysSkips := c.Undefined == config.UndefinedLenient || inCheckMode
	if t.Is(spec.Guard) {
		if alwaysSkips && unknown.origin != nil && unknown.origin.Skipped {
			return nil
		}
		return unknown.AsError("This guard")
	}
	if alwaysSkips || t.Is(spec.Prints) {
		return nil
	}
	defer c.Scope.SupposeNothing(isAbsentField)()
	falseAt, stillUnknown, _ := c.FirstFalse(t.When) // an error leaves it undecided
	if falseAt >= 0 {
		return nil
	}
	return cmp.Or(stillUnknown, unknown).AsError("The condition")
}
