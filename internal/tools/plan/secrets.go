package plan

import (
	"cmp"
	"path"
	"reflect"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// A run shows a diff only when it is asked to, but a plan always does. So it holds back more than a run would.

// whyWithheld says why the content that a task writes is not to be shown, or nothing.
func whyWithheld(p *executor.Pass) string {
	k := rules.Keywords{Scope: p.Scope}
	isRemote, _ := value.Bool(p.Args.Get("remote_src"))
	switch {
	case p.NoLog:
		return "a task that writes it has no_log"
	case !k.Bool(p.Task.Task.Keyword(expand.Diff), true):
		return "a task that writes it has diff: false"
	case p.Secret:
		return "it is made from a secret"
	case isRemote && p.Module.Is(spec.WritesSource) || p.Module.Is(spec.OnlyFiles) && p.Module.Is(spec.SkipIsFinal):
		return "it is copied from other files on the host" // which may have been withheld
	}
	return ""
}

// whyHidden says the same of a file, after the tasks so far.
func (m *machine) whyHidden(name string) string {
	reason := cmp.Or(m.hidden[name], m.hidden[path.Base(name)])
	if reason == "" && secret.IsFile(name) {
		return "its name suggests a secret"
	}
	return reason
}

// hideNamed masks, in the texts that tasks have made, the values that were read under the name of a secret.
// Paths and the names of hosts and tasks stay as they are.
func (p *Plan) hideNamed(hide func(string) string) {
	for i := range p.Files {
		p.Files[i].Diff = hide(p.Files[i].Diff)
	}
	for i := range p.Changes {
		p.Changes[i].Detail = hide(p.Changes[i].Detail)
	}
	for _, t := range p.Tasks {
		hideIn(reflect.ValueOf(t.Commands), hide)
		hideIn(reflect.ValueOf(t.Subjects), hide)
	}
	for _, ran := range p.Ran {
		hideIn(reflect.ValueOf(ran.Commands), hide)
	}
	for i := range p.Risks {
		p.Risks[i].Message = hide(p.Risks[i].Message)
	}
	for i := range p.Failures {
		p.Failures[i].Cause, p.Failures[i].Item = hide(p.Failures[i].Cause), hide(p.Failures[i].Item)
	}
}

func maskAssignments(text string) string { return secret.MaskValues(text, jinja.Placeholder) }
func maskDiff(diff string) string        { return secret.MaskDiff(diff, jinja.Placeholder) }

// hideIn passes every text of a plan through hide, so that no field can be forgotten.
func hideIn(v reflect.Value, hide func(string) string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() { // the others are the plan's own words
			v.SetString(hide(v.String()))
		}
	case reflect.Slice:
		for i := range v.Len() {
			hideIn(v.Index(i), hide)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			hideIn(v.Field(i), hide)
		}
	}
}
