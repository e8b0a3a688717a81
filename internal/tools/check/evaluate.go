package check

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// trial is one case of a task, whose parts are evaluated as a run would.
type trial struct {
	*checker
	preview.Case
	visit *preview.Visit
	task  *expand.Task
}

func (c *checker) trial(v *preview.Visit, each preview.Case) trial { return trial{c, each, v, v.Task} }

// atMost returns the trial for a part of the task that a run gets to less surely.
func (t trial) atMost(reach preview.Reach) trial {
	t.Reach = min(t.Reach, reach)
	return t
}

// evaluateTask evaluates what a run would, to learn what fails.
func (c *checker) evaluateTask(v *preview.Visit) {
	for _, test := range v.Tests {
		c.trial(v, test.Case).judgeCondition(test.Condition, test.Outcome)
	}
	for _, loop := range v.Loops {
		c.trial(v, loop.Case).loop(loop.Outcome)
	}
	for _, each := range v.Cases {
		if t := c.trial(v, each); each.Reach != preview.Never {
			t.keywords()
			t.arguments()
			t.environment()
			t.atMost(v.Unskipped).resultConditions()
		}
	}
}

// evaluate judges each template in raw.
func (t trial) evaluate(raw any) preview.Outcome {
	outcome := t.Value(raw)
	if outcome.Settled() {
		return outcome
	}
	t.judge(outcome, t.Engine.References(raw), t.task.At)
	if !outcome.Known && !t.onlyLacks { // one part that needs a fact says nothing of the others
		for _, template := range value.Leaves[*value.Template](raw) {
			t.judgeDraft(t.Draft(template, true), template.At)
		}
	}
	return outcome
}

// sumOfLists matches what was read back as one list up to 2.12, and is now text.
var sumOfLists = lazy.Regexp(`^\s*(\{\{[^{}]*\}\}|\[[^\[\]]*\])(\s*\+\s*(\{\{[^{}]*\}\}|\[[^\[\]]*\]))+\s*$`)

func (t trial) loop(items preview.Outcome) {
	key := t.task.LoopKey
	raw, at := t.task.Keywords.Get(key), t.task.Keywords.Pos(key)
	if strings.HasSuffix(key, "first_found") || t.evaluate(raw).Settled() {
		t.judge(items, nil, at)
	}
}

// checkLoopText reports a loop over two lists that are added outside the braces.
func (c *checker) checkLoopText(t *expand.Task) {
	template, isTemplate := t.Keywords.Get(t.LoopKey).(*value.Template)
	if isTemplate && sumOfLists().MatchString(template.Source) {
		c.add(Evaluation, Warning, diag.Errorf(template.At, "%s gets one text and not a list, as the + is outside the braces", t.LoopKey).
			WithHint("Write {{ a + b }}."))
	}
}

var switches = []expand.Keyword{expand.CheckMode, expand.Diff, expand.IgnoreErrors, expand.NoLog, expand.RunOnce}

func (t trial) keywords() {
	if t.task.Is(spec.Steers) {
		return
	}
	setting := func(t trial, e *value.Entry, read func(k *rules.Keywords)) {
		if e == nil || e.At == nil || !t.evaluate(expand.Innermost(e.Value)).Settled() || read == nil {
			return
		}
		k := &rules.Keywords{Scope: t.Scope}
		t.judge(preview.Try(t.Scope, func() (any, error) { read(k); return nil, k.Err }), nil, *e.At)
	}
	setting(t, t.task.Keyword(expand.DelegateTo), nil)
	setting(t, t.task.Keyword(expand.Notify), nil)
	for _, keyword := range switches {
		e := t.task.Keyword(keyword)
		setting(t, e, func(k *rules.Keywords) { k.Bool(e, false) })
	}
	if t.task.Module.Kind == routing.Flow {
		return
	}
	for _, e := range []*value.Entry{t.task.Keywords.Entry("retries"), t.task.Keywords.Entry("delay"), t.task.Keywords.Entry("async")} {
		setting(t, e, func(k *rules.Keywords) { k.Float(e, 0) })
	}
	setting(t.atMost(preview.Maybe), t.task.Keywords.Entry("become_user"), nil)
}

func (t trial) arguments() {
	task, evaluated := t.task, value.NewDict(t.task.Args.Len())

	isWhole := len(task.ArgsTemplates) == 0
	for name, raw := range task.Args.All() {
		switch {
		case task.Module.Spec.HoldsConditions(name):
			isWhole = false
		case name != "apply" && expand.HasTemplate(raw):
			t.checkLiteral(raw)
			if outcome := t.evaluate(raw); outcome.Settled() && !outcome.Secret {
				evaluated.Set(name, outcome.Value)
			}
		}
	}
	for _, template := range task.ArgsTemplates {
		t.evaluate(template)
	}
	t.checkLiteral(task.Task.Vars)
	if isWhole && evaluated.Len() > 0 && !t.onlyLacks && !t.isHidden() {
		t.checkEvaluatedArguments(evaluated)
	}
	t.checkContent()
	if task.Is(spec.Guard) {
		t.guard(task.Assertions())
	}
}

// environment evaluates what a task inherits of that keyword and of module_defaults.
func (t trial) environment() {
	task := t.task
	if task.Module.Kind == routing.Flow {
		return
	}
	call := rules.Call{Task: task, Module: task.Module, Scope: t.Scope, Router: t.Router}
	if len(task.Environment) > 0 {
		outcome := preview.Try(t.Scope, func() (any, error) {
			_, _, err := call.Environment(func(*diag.Error) {})
			return nil, err
		})
		for i := 0; i < len(task.Environment) && !outcome.Settled(); i++ {
			t.evaluate(task.Environment[i].Value)
		}
	}
	if len(task.ModuleDefaults) > 0 {
		t.judge(preview.Try(t.Scope, func() (any, error) { return call.Defaults(task.Module) }), nil, task.ModuleDefaults[0].At)
	}
}

// guard reports an assert or a fail that stops a host in every run.
func (t trial) guard(assertions []playbook.Item) {
	problem := diag.Errorf(t.task.ActionAt, "every run is stopped by this %s", t.task.Module.Name)
	if t.task.Args.Has("that") {
		failed := t.firstFalse(assertions)
		if failed == nil {
			return
		}
		problem = diag.Errorf(failed.At, "this assertion is false: %s", strings.Join(strings.Fields(value.Str(failed.Value)), " "))
	}
	mayPass := slices.ContainsFunc([]string{"failed_when", "until", "retries"}, t.task.Keywords.Has)
	if t.severity() < Error || mayPass || t.isRoleAlone {
		return
	}
	problem.Hint = "It stops " + t.Host.Name + "."
	for _, option := range []string{"msg", "fail_msg"} {
		if message := t.Value(t.task.Args.Get(option)); message.Settled() && message.Value != nil && !message.Secret && !t.isHidden() {
			problem.Hint = "It stops " + t.Host.Name + " with: " + strings.Join(strings.Fields(value.Str(message.Value)), " ")
		}
	}
	t.add(FailedGuard, Error, problem)
}

// firstFalse evaluates conditions in turn, and returns one that is known to be false.
func (t trial) firstFalse(conditions []playbook.Item) *playbook.Item {
	for _, condition := range conditions {
		outcome := t.Holds(condition)
		if outcome.Settled() && outcome.Value == false {
			return &condition
		} else if !outcome.Settled() {
			if _, isTemplate := condition.Value.(*value.Template); isTemplate && !vars.IsUndefined(outcome.Err) {
				outcome.Known = false // it may stand for a list of conditions
			}
			t.judgeCondition(condition, outcome)
			t.Reach = preview.Maybe
		}
	}
	return nil
}

func (t trial) resultConditions() {
	keywords := t.task.Keywords
	if !slices.ContainsFunc(expand.VerdictKeywords, keywords.Has) {
		return
	}
	testsUntil := value.Str(t.Value(keywords.Get("retries")).Value) != "0"
	t.Case = t.AfterTask(t.task)
	for _, key := range expand.VerdictKeywords {
		if key != "until" || testsUntil {
			t.firstFalse(playbook.ItemsOf(keywords, key))
		}
	}
}

func (t trial) judgeCondition(condition playbook.Item, outcome preview.Outcome) {
	if t.Settings.Undefined == config.UndefinedLenient && vars.IsUndefined(outcome.Err) { // the run goes on
		t.Reach = min(t.Reach, preview.Maybe)
	}
	t.judge(outcome, conditionReferences(condition), condition.At)
}
