package executor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

// unknownField is why a conditional is neither true nor false.
type unknownField struct {
	path   string // as written
	at     diag.Pos
	origin *value.Origin // nil if it is no registered result's, under --undefined=lenient
}

func (u *unknownField) String() string {
	if u.origin == nil {
		return u.path + " is undefined"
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
	return fmt.Sprintf("%s is missing, because the task '%s' (%s) %s", u.path, u.origin.Task, u.origin.At, fate)
}

func (u *unknownField) asError(what string) error {
	return diag.Errorf(u.at, "%s cannot be decided: %s", what, u).WithHint("Give the field a default, or test that it is defined.")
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

func (j *job) unknownRule() func(*templating.UndefinedError) bool {
	switch j.Settings.Undefined {
	case config.UndefinedStrict:
		return nil
	case config.UndefinedLenient:
		return func(*templating.UndefinedError) bool { return true }
	}
	return isMissingField
}

// refuseToSkip is for a when that came out unknown. It returns nil only if skipping the task is
// harmless or is what the playbook means, since the tasks after it may count on its work.
func (p *pass) refuseToSkip(unknown *unknownField) error {
	k := Keywords{Scope: p.Scope}
	alwaysSkips := p.Settings.Undefined == config.UndefinedLenient || k.Bool(p.task.Keyword(expand.CheckMode), p.Check)
	if p.task.Is(spec.Guard) {
		if alwaysSkips && unknown.origin != nil && unknown.origin.Skipped {
			return nil
		}
		return unknown.asError("This guard")
	}
	if alwaysSkips || p.Module.Is(spec.Prints) {
		return nil
	}
	defer p.Scope.SupposeNothing(isAbsentField)()
	falseAt, stillUnknown, _ := p.firstFalse(p.task.When, p.Scope) // an error leaves it undecided
	if falseAt >= 0 {
		return nil
	}
	return cmp.Or(stillUnknown, unknown).asError("The condition")
}
