package failure

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// How far a variable that is built from others is followed towards the setting behind it.
const maxIndirection = 2

// tracer gathers reasons, naming each variable once.
type tracer struct {
	pass    *executor.Pass
	secrets *secret.Registry
	named   map[string]bool
	reasons []event.Reason
}

// reasons lists the roles, includes and conditions that led to a task, outermost first.
func reasons(p *executor.Pass, secrets *secret.Registry) []event.Reason {
	if p.Scope == nil {
		return nil
	}
	t, task := &tracer{pass: p, secrets: secrets, named: map[string]bool{}}, p.Task.Task
	var steps []*expand.Step
	for step := task.Trail; step != nil; step = step.Outer {
		steps = append(steps, step)
	}
	inherited := 0
	for _, step := range slices.Backward(steps) {
		t.reasons = append(t.reasons, event.Reason{
			Text: secrets.Hide(step.What), At: step.At,
			Settings: t.settings(templating.References(value.NewList(step.Names...)), maxIndirection),
		})
		upTo := max(min(step.Inherited, len(task.When)), inherited)
		t.conditions(slices.Concat(task.When[inherited:upTo], step.Conditions))
		inherited = upTo
	}
	t.conditions(task.When[inherited:])
	if p.Data.Has("assertion") {
		assertion := p.Data.Text("assertion")
		if settings := t.settings(templating.ConditionReferences(assertion), maxIndirection); len(settings) > 0 {
			t.reasons = append(t.reasons, event.Reason{Text: "the assertion", At: task.Args.Pos("that"), Settings: settings})
		}
	}
	return t.reasons
}

func (t *tracer) conditions(conditions []playbook.Item) {
	for _, condition := range conditions {
		text := strings.Join(strings.Fields(value.Str(condition.Value)), " ")
		if slices.ContainsFunc(t.reasons, func(r event.Reason) bool { return r.IsCondition && r.Text == text }) {
			continue
		}
		t.reasons = append(t.reasons, event.Reason{
			Text: t.secrets.Hide(text), At: condition.At, IsCondition: true,
			Settings: t.settings(templating.ConditionReferences(condition.Value), maxIndirection),
		})
	}
}

func (t *tracer) settings(references []templating.Reference, depth int) (settings []event.Setting) {
	scope := t.pass.Scope
	for _, reference := range references {
		binding, found := scope.Binding(reference.Name)
		path := reference.Path
		if reference.Called && len(path) > 0 {
			path = path[:len(path)-1]
		}
		name := strings.Join(append([]string{reference.Name}, path...), ".")
		if !found || t.named[name] || binding.Source == vars.SourceMagic && reference.Name != "ansible_facts" {
			continue
		}
		t.named[name] = true
		setting := event.Setting{Name: name, Source: binding.Level(), Value: t.valueOf(reference.Name, path, binding)}
		if binding.At != nil {
			setting.At = *binding.At
		}
		settings = append(settings, setting)
		if raw, _ := descend(binding.Raw, path); depth > 0 && setting.Value != secret.Mask {
			if template, isTemplate := raw.(*value.Template); isTemplate {
				settings = append(settings, t.settings(templating.References(template), depth-1)...)
			}
		}
	}
	return settings
}

func descend(v any, path []string) (any, bool) {
	for _, key := range path {
		d, isDict := v.(*value.Dict)
		if !isDict {
			break
		} else if v = d.Get(key); !d.Has(key) {
			return nil, false
		}
	}
	return v, true
}

func (t *tracer) valueOf(name string, path []string, binding vars.Binding) string {
	scope := t.pass.Scope
	mark := scope.Mark()
	whole, _, err := scope.Peek(name)
	v, present := descend(whole, path)
	_, isBool := v.(bool)
	switch {
	case scope.TaintSince(mark)&vars.Secret != 0, t.pass.NoLog && binding.IsTasksOwn() && !isBool,
		!isBool && slices.ContainsFunc(append([]string{name}, path...), secret.IsName):
		return secret.Mask
	case err != nil || !present:
		return "undefined"
	}
	if d, isDict := v.(*value.Dict); isDict && d.Len() > 0 {
		return "{…}" // it may hold secrets under names that say nothing
	}
	return t.secrets.Hide(value.Repr(v))
}
