package executor

import (
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

func (p *pass) conditionsIn(scope *vars.Scope) rules.Conditions {
	return rules.Conditions{Scope: scope, Undefined: p.x.Settings.Undefined}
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
	falseAt, unknown, err := p.conditionsIn(p.scopeOfWhen()).FirstFalse(p.task.When)
	if p.x.Double != nil && err == nil && unknown == nil {
		p.x.Double.Decided(p.task.When, falseAt)
	}
	switch {
	case p.defers(err, condition):
		return true, nil
	case err != nil:
		return false, err
	case falseAt >= 0:
		return skip(p.task.When[falseAt].Value)
	case unknown == nil:
		return true, nil
	}
	p.Undecided = unknown
	k := rules.Keywords{Scope: p.Scope}
	if err := p.conditionsIn(p.Scope).RefuseToSkip(p.task, unknown, k.Bool(p.task.Keyword(expand.CheckMode), p.x.Check)); err != nil {
		return false, err
	}
	p.job.warn(unknown.At, "Use --undefined=strict to fail instead.", "Skipping, as the condition cannot be decided: %s", unknown)
	return skip(unknown.Path)
}

// learnt returns the variables that the pass sets, apart from register's.
func (p *Pass) learnt() *value.Dict {
	known := p.Variables.Clone()
	known.Update(p.IncludedVars)
	if p.Variables == nil && p.IncludedVars == nil && !p.Module.Is(spec.Prints) {
		known.Update(vars.FactVariables(p.Data.Dict("ansible_facts")))
	}
	return known
}

// holdOfResult is allHold in a scope in which the task's own result is registered.
func (p *pass) holdOfResult(conditions []playbook.Item) (bool, *rules.Unknown, error) {
	known := p.learnt()
	if name := p.task.ResultName(); name != "" {
		result := p.registered()
		if mentions(conditions, invocationKey) {
			p.addInvocation(result)
		}
		known.Set(name, p.Scope.Engine().Inert(p.asVariable(result)))
	}
	return p.conditionsIn(p.withOwnResult(p.Scope.Overlay(known, vars.Untrusted))).AllHold(conditions)
}

// verdicts returns the conditions of changed_when or failed_when. From 2.19, no value is an empty one, which is refused.
func (p *pass) verdicts(keyword string) []playbook.Item {
	written, level := p.task.Keywords, p.x.Level
	if level.BooleanConditionals && !level.Unpinned && written.Has(keyword) && written.Get(keyword) == nil {
		return []playbook.Item{{At: written.Pos(keyword)}}
	}
	return playbook.ItemsOf(written, keyword)
}

// judge applies changed_when and failed_when.
func (p *pass) judge() {
	if p.Data.Flag("skipped") {
		return
	}
	if conditions := p.verdicts("changed_when"); len(conditions) > 0 {
		changed, unknown, err := p.holdOfResult(conditions)
		switch {
		case p.defers(err, doubt):
		case err != nil:
			p.verdictFailed("changed_when", err)
			return
		case unknown != nil:
			p.Undecided = unknown
			p.job.warn(unknown.At, "", "changed_when cannot be decided, so the module's verdict stands: %s", unknown)
		default:
			p.Data.Set("changed", changed)
			p.decides(doubt)
		}
		if p.x.Level.VerdictResults {
			p.Data.Set("changed_when_result", p.Data.Flag("changed"))
		}
	}
	conditions := p.verdicts("failed_when")
	if len(conditions) == 0 {
		return
	}
	failed, unknown, err := p.holdOfResult(conditions)
	if p.decides(fallible); err != nil && !p.defers(err, fallible) {
		p.verdictFailed("failed_when", err)
		return
	}
	if failed || unknown != nil {
		p.giveUp("failed_when", unknown)
	} else {
		p.forgiven = failureOf(p.Data)
		p.Data.Set("failed", false)
		if exception := p.Data.Get("exception"); exception != nil && p.x.Level.FailuresHaveException {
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
	if p.x.Level.VerdictResults && p.Data.Text("msg") == "" {
		p.Data.Set("msg", p.describe(err))
	}
}

// giveUp fails the task by a keyword's verdict. The module's own error stands if it had one.
func (p *pass) giveUp(keyword string, unknown *rules.Unknown) {
	if p.Data.Flag("failed") {
		return
	}
	p.Verdict = keyword
	p.Data.Set("failed", true)
	if unknown != nil {
		p.Err, p.Undecided = unknown.AsError(keyword), unknown
		p.Data.Set("msg", p.describe(p.Err))
	}
}
