package check

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// judge reports what is behind an evaluation that was not settled. at serves if its error has no place.
func (t trial) judge(outcome preview.Outcome, references []templating.Reference, at diag.Pos) {
	if outcome.Settled() || t.Reach == preview.Never {
		return
	}
	lacksPlugin := t.checkPluginsOf(t.visit, t.Case, outcome)
	if t.onlyLacks {
		return
	}
	t.suspectUnbound(references)
	if outcome.Known && !lacksPlugin {
		t.fail(diag.Locate(outcome.Err, at), true, outcome.Secret)
	}
}

func (t trial) judgeDraft(draft *preview.Draft, at diag.Pos) {
	for _, failure := range draft.Failures {
		if t.lackBehind(failure.Err) == nil {
			t.fail(diag.Locate(failure.Err, at), failure.Certain, draft.Secret)
		}
	}
}

// severity rates a failure that rests on the values of variables.
func (t trial) severity() Severity {
	if t.isSteered || t.walker.Blind {
		return Warning
	}
	return min(severityAt(t.visit, t.Reach), t.ceiling)
}

func (t trial) isHidden() bool { return t.task.MayBeOn(expand.NoLog) }

// fail reports the error of an evaluation whose inputs are known. It is not certain if it is in a template's
// branch that a run may not take. It is then likely to be meant for other variables, unless it looks like a typo.
func (t trial) fail(err error, isCertain, isSecret bool) {
	problem, severity := *diag.Of(err), t.severity()
	undefined, _ := errors.AsType[*templating.UndefinedError](err)
	if isCertain = isCertain && !t.visit.Unjudged; !isCertain {
		severity = Warning
	}
	switch {
	case vault.IsLocked(err), undefined != nil && slices.Contains(given, undefined.Name):
		return
	case undefined != nil && undefined.IsVariable():
		t.suspectFailed(undefined.Name, cmp.Or(undefined.At, problem.At), isCertain)
		return
	case !isCertain && (undefined == nil || undefined.Hint == ""):
		return
	case undefined != nil && undefined.Name != "" && undefined.Owner != nil:
		t.missingKey(undefined, problem.At, severity, isSecret || t.isHidden())
		return
	}
	code := Evaluation
	switch missing, isMissing := errors.AsType[*lookups.MissingFile](err); {
	case problem.Code == diag.UnknownPlugin && !isSecret:
		code, severity = UnknownFilter, min(severity, severityOfPlugin(problem.Subject))
	case problem.Kind == diag.Syntax && !isSecret && problem.At.Line > 0:
		if code = TemplateSyntax; isCertain { // no variable could mend it
			severity = min(severityAt(t.visit, t.Reach), t.ceiling)
		}
	case isMissing && isTestedFor(t.visit, t.Reach, missing.Name):
		return
	case isSecret || t.isHidden():
		problem.Msg, problem.Hint = "a template cannot be evaluated", "The details are hidden: the task is no_log, or uses a secret."
	case isMissing:
		code, problem.Msg, problem.Hint = MissingFile, "a lookup cannot find '"+missing.Name+"'", loader.SuggestFile(missing.Tried...)
	}
	if code == Evaluation {
		problem.Hint = cmp.Or(problem.Hint, "It fails for the host "+t.Host.Name+".")
	}
	t.add(code, severity, &problem)
}

func (t trial) missingKey(undefined *templating.UndefinedError, at diag.Pos, severity Severity, isSecret bool) {
	_, isVariables := undefined.Owner.(value.Mapping) // hostvars and the like
	_, isDict := undefined.Owner.(*value.Dict)
	list, isList := undefined.Owner.(*value.List)
	if isVariables && !isDict && t.walker.Open {
		return
	}
	problem := diag.Errorf(at, "%s is undefined", undefined.Path)
	switch {
	case isSecret:
		t.add(MissingKey, severity, problem)
		return
	case isDict && undefined.Owner == any(t.Inventory.Groups()):
		problem.Msg += ": the inventory has no group '" + undefined.Name + "'"
	case isDict || isVariables:
		problem.Msg += ": there is no key '" + undefined.Name + "'"
	case isList && len(list.Items) == 0:
		problem.Msg += ": the list is empty"
	default:
		problem.Msg += ": " + undefined.Msg
	}
	t.add(MissingKey, severity, problem.WithHint(cmp.Or(undefined.Hint, "It is missing for the host "+t.Host.Name+". Add it, or give it a default().")))
}

// suspectGroup reports a slip in a group's name, once the run may have added groups and so an evaluation cannot tell.
func (t trial) suspectGroup(name string, at diag.Pos) {
	groups := t.Inventory.Groups()
	if groups.Has(name) || t.MayLackVariables() {
		return
	}
	if near := diag.Nearest(name, groups.Names()); near != "" && isSlip(name, near) {
		t.add(MissingKey, Warning, diag.Errorf(at, "the inventory has no group '%s'", name).WithHint("Did you mean '"+near+"'?"))
	}
}
