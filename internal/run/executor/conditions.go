package executor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// allHold evaluates a list of conditionals as their conjunction. If that is unknown, it returns false and why.
func (p *pass) allHold(conditions []playbook.Item, scope *vars.Scope) (bool, *unknownField, error) {
	falseAt, unknown, err := p.firstFalse(conditions, scope)
	return falseAt < 0 && unknown == nil && err == nil, unknown, err
}

func (p *pass) firstFalse(conditions []playbook.Item, scope *vars.Scope) (index int, unknown *unknownField, err error) {
	for i, condition := range conditions {
		mark := scope.Mark()
		holds, err := scope.Condition(condition.Value, condition.At, p.unknownRule())
		if err == nil && !holds {
			return i, nil, nil
		} else if err == nil {
			continue
		}
		var open *templating.UnknownError
		if !errors.As(err, &open) {
			scope.NoteFailure(mark)
			return -1, nil, conditionError(condition, err)
		}
		if unknown == nil {
			unknown = &unknownField{open.Path, condition.At, originOf(open.UndefinedError)}
		}
	}
	return -1, unknown, nil
}

func conditionError(condition playbook.Item, err error) error {
	wrapped := &diag.Error{At: condition.At, Msg: err.Error(), Err: err}
	var located *diag.Error
	if errors.As(err, &located) {
		wrapped.Msg, wrapped.Hint = located.Msg, located.Hint
	}
	var undefined *templating.UndefinedError
	if errors.As(err, &undefined) {
		if origin := originOf(undefined); origin != nil && !isMissingField(undefined) {
			wrapped.Hint = diag.DidYouMean(undefined.Name, origin.Fields)
			if wrapped.Hint == "" && slices.Contains(origin.Fields, loopResults) {
				wrapped.Hint = "If '" + origin.Task + "' loops, each item's fields are under " + origin.Variable + ".results."
			}
		}
	}
	wrapped.Msg = fmt.Sprintf("The conditional check '%s' failed. The error was: %s", value.Str(condition.Value), wrapped.Msg)
	return wrapped
}

// shouldRun evaluates when. If the task is not to run, it sets the result.
func (p *pass) shouldRun() (bool, error) {
	skip := func(condition any) (bool, error) {
		if text, isText := value.Text(condition); isText {
			condition = text
		}
		p.Data = value.NewDict(4)
		p.Data.Set("changed", false)
		p.Data.Set("skipped", true)
		p.Data.Set("skip_reason", "Conditional result was False")
		p.Data.Set("false_condition", condition)
		return false, nil
	}
	if p.task.IsLeftOut() {
		return skip(false)
	}
	falseAt, unknown, err := p.firstFalse(p.task.When, p.scopeOfWhen())
	if p.Double != nil && err == nil && unknown == nil {
		p.Double.Decided(p.task.When, falseAt)
	}
	switch {
	case err != nil:
		return false, err
	case falseAt >= 0:
		return skip(p.task.When[falseAt].Value)
	case unknown == nil:
		return true, nil
	}
	if err := p.refuseToSkip(unknown); err != nil {
		return false, err
	}
	p.warn(unknown.at, "Use --undefined=strict to fail instead.", "Skipping, as the condition cannot be decided: %s", unknown)
	return skip(unknown.path)
}

// Holds evaluates one of assert's conditions.
func (p *pass) Holds(condition playbook.Item) (bool, error) {
	holds, unknown, err := p.allHold([]playbook.Item{condition}, p.Scope)
	if unknown != nil {
		err = unknown.asError("The assertion")
	}
	if err != nil {
		return false, &fatalError{err}
	}
	return holds, nil
}

// learnt returns the variables that the pass sets, apart from register's.
func (p *Pass) learnt() *value.Dict {
	known := p.Variables.Clone()
	known.Update(p.IncludedVars)
	if p.Variables == nil && p.IncludedVars == nil {
		known.Update(vars.FactVariables(p.Data.Dict("ansible_facts")))
	}
	return known
}

// holdOfResult is allHold in a scope in which the task's own result is registered.
func (p *pass) holdOfResult(conditions []playbook.Item) (bool, *unknownField, error) {
	known := p.learnt()
	if name := p.task.ResultName(); name != "" {
		result := p.registered()
		if mentions(conditions, invocationKey) {
			p.addInvocation(result)
		}
		known.Set(name, p.Scope.Engine().Inert(result))
	}
	return p.allHold(conditions, p.withOwnResult(p.Scope.Overlay(known, vars.Untrusted)))
}

// judge applies changed_when and failed_when.
func (p *pass) judge() {
	if p.Data.Flag("skipped") {
		return
	}
	if conditions := playbook.ItemsOf(p.task.Keywords, "changed_when"); len(conditions) > 0 {
		changed, unknown, err := p.holdOfResult(conditions)
		switch {
		case err != nil:
			p.verdictFailed("changed_when", err)
			return
		case unknown != nil:
			p.warn(unknown.at, "", "changed_when cannot be decided, so the module's verdict stands: %s", unknown)
		default:
			p.Data.Set("changed", changed)
		}
		if p.Level.VerdictResults {
			p.Data.Set("changed_when_result", p.Data.Flag("changed"))
		}
	}
	conditions := playbook.ItemsOf(p.task.Keywords, "failed_when")
	if len(conditions) == 0 {
		return
	}
	failed, unknown, err := p.holdOfResult(conditions)
	if err != nil {
		p.verdictFailed("failed_when", err)
		return
	}
	if failed || unknown != nil {
		p.giveUp("failed_when", unknown)
	} else {
		p.forgiven = failureOf(p.Data)
		p.Data.Set("failed", false)
		if exception := p.Data.Get("exception"); exception != nil && p.Level.FailuresHaveException {
			p.Data.Delete("exception")
			p.Data.Set("failed_when_suppressed_exception", exception)
		}
	}
	p.Data.Set("failed_when_result", p.Data.Get("failed"))
}

// verdictFailed fails the task for a broken changed_when or failed_when, and keeps the module's result.
func (p *pass) verdictFailed(keyword string, err error) {
	p.Err = err
	p.Data.Update(value.DictOf("failed", true, keyword+"_result", p.describe(err)))
	if p.Level.VerdictResults && p.Data.Text("msg") == "" {
		p.Data.Set("msg", p.describe(err))
	}
}

// giveUp fails the task by a keyword's verdict. The module's own error stands if it had one.
func (p *pass) giveUp(keyword string, unknown *unknownField) {
	if p.Data.Flag("failed") {
		return
	}
	p.Verdict = keyword
	p.Data.Set("failed", true)
	if unknown != nil {
		p.Err = unknown.asError(keyword)
		p.Data.Set("msg", p.describe(p.Err))
	}
}
