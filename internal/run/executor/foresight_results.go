package executor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/event"
)

// This file makes unforeseen what a plan cannot know of the variables that a pass leaves.

var (
	skipFields = strings.Fields("skipped skip_reason skipped_reason false_condition")
	// statusFields are those of a result that have an unknown of their own, or that no pass which goes on has.
	statusFields = append(strings.Fields("changed failed unreachable timedout censored"), skipFields...)
	// echoFields only repeat the task's arguments.
	echoFields = strings.Fields("dest path")
)

func obscure(result *value.Dict, unknown string, fields ...string) {
	if unknown == "" {
		return
	}
	unforeseen := jinja.Unforeseen(unknown)
	for _, field := range fields {
		result.Set(field, unforeseen)
	}
}

// condition is the Condition, once that matters: the pass's own keywords see the result of a pass that runs.
func (p *Pass) condition() string {
	if f := p.Forecast; f.ended && p.Status != event.Skipped {
		return f.Condition
	}
	return ""
}

// obscureResult is for a result that is about to be registered.
func (p *Pass) obscureResult(result *value.Dict) {
	f := p.Forecast
	if f == nil {
		return
	}
	echoes := cmp.Or(p.condition(), f.Sketchy) == "" && !p.Module.Is(spec.NoCheckMode)
	fields := slices.DeleteFunc(slices.Concat(ResultFields(p.Module), p.Data.Names()), func(field string) bool {
		return slices.Contains(statusFields, field) || p.Loop.Vars.Has(field) || echoes && result.Has(field) && slices.Contains(echoFields, field)
	})
	obscure(result, cmp.Or(f.Open, p.condition()), fields...)
	obscure(result, f.Doubt, "changed")
	obscure(result, f.Fallible, "failed")
	if obscure(result, p.condition(), skipFields...); p.Args.Has("creates") || p.Args.Has("removes") {
		obscure(result, f.Doubt, "skipped")
	}
}

// asVariable returns a result, or an unforeseen value if not even the names of its fields are known.
func (p *Pass) asVariable(result *value.Dict) any {
	f := p.Forecast
	switch {
	case f == nil:
	case f.ended && f.supposed != "":
		return jinja.Unforeseen(f.supposed)
	case ResultFields(p.Module) == nil && cmp.Or(f.Open, p.condition()) != "":
		return jinja.Unforeseen(cmp.Or(f.Open, p.condition()))
	}
	return result
}

// Variable is Registered, which in a plan may be unforeseen as a whole.
func (o *Outcome) Variable() any {
	result := o.Registered()
	if !o.Looped {
		return o.Passes[0].asVariable(result)
	}
	var unsure Forecast
	runs := false
	for _, p := range o.Passes {
		if f := p.Forecast; f != nil {
			unsure.Doubt, unsure.Fallible = cmp.Or(unsure.Doubt, f.Doubt), cmp.Or(unsure.Fallible, f.Fallible)
			unsure.Condition, unsure.supposed = cmp.Or(unsure.Condition, p.condition()), cmp.Or(unsure.supposed, f.supposed)
			runs = runs || p.Status != event.Skipped && f.Condition == ""
		}
	}
	if unsure.supposed != "" {
		return jinja.Unforeseen(unsure.supposed)
	}
	if obscure(result, unsure.Fallible, "failed", "msg"); !o.Changed {
		obscure(result, unsure.Doubt, "changed")
	}
	if !runs {
		obscure(result, unsure.Condition, "skipped", "msg")
	}
	return result
}

// obscureVariables is for those that a pass sets, and the facts that it returns.
func (p *pass) obscureVariables() {
	f := p.Forecast
	isOwn := p.FactsHost == "" && p.task.Keyword(expand.RunOnce) == nil
	unlessSame := func(variables *value.Dict) {
		for _, name := range variables.Names() {
			if old, bound := p.Scope.Binding(name); !bound || !isOwn || !value.Equal(old.Raw, variables.Get(name)) {
				obscure(variables, f.Condition, name)
			}
		}
	}
	if p.Variables != nil || p.IncludedVars != nil {
		unlessSame(p.Variables)
		unlessSame(p.IncludedVars)
		return
	}
	if p.Module.Is(spec.GathersFacts) { // if it does not run, nor does what needs them
		return
	}
	facts := p.Data.Dict("ansible_facts").Clone()
	if unlessSame(facts); f.Open != "" {
		obscure(facts, f.Open, append(facts.Names(), p.Module.Spec.FactNames(p.Args)...)...)
	}
	if facts.Len() > 0 {
		p.Data.Set("ansible_facts", facts)
	}
}

// candidateVariables makes unforeseen the variables of each file that an include_vars may come to name.
func (p *pass) candidateVariables() *value.Dict {
	variables := value.NewDict(0)
	if name := p.Args.Text("name"); name != "" {
		obscure(variables, p.Forecast.Sketchy, name)
		return variables
	}
	pattern := cmp.Or(p.Args.Text("file"), p.Args.Text(spec.RawParams), p.Args.Text("dir")+"/*")
	patterns := []string{strings.ReplaceAll(pattern, jinja.Placeholder, "*")}
	if !filepath.IsAbs(pattern) {
		relative := patterns[0]
		patterns = nil
		for _, folder := range p.Scope.SearchPath() {
			patterns = append(patterns, filepath.Join(folder, "vars", relative), filepath.Join(folder, relative))
		}
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if slices.Contains([]string{".yml", ".yaml", ".json"}, filepath.Ext(path)) {
				loaded, _ := p.x.Files.LoadVars(path) // what holds no variables is no candidate
				obscure(variables, p.Forecast.Sketchy, loaded.Names()...)
			}
		}
	}
	return variables
}
