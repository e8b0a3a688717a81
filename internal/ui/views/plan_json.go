package views

import (
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/tools/plan"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// planVersion changes when a field of the JSON form changes its meaning or goes away.
const planVersion = 1

// PlanJSON prints a plan as one JSON document.
func PlanJSON(c *console.Console, p *plan.Plan) {
	printDocument(c, value.DictOf(
		"version", planVersion, "hosts", listOf(p.Hosts), "drift", p.Drifts(), "stopped", orNull(p.Stopped), "interrupted", p.Interrupted,
		"failures", documents(p.Failures, func(f plan.Failure) *value.Dict {
			return stepDocument(plan.Step{Name: f.Task, At: f.At, Handler: f.Handler},
				"hosts", listOf(f.Hosts), "unreachable", f.Unreachable, "item", orNull(f.Item), "message", f.Cause)
		}),
		"files", documents(p.Files, func(f plan.File) *value.Dict {
			return value.DictOf("path", f.Path, "action", string(f.Action), "hosts", listOf(f.Hosts), "verdict", string(f.Verdict), "depends_on", orNull(f.DependsOn),
				"before", stateDocument(f.Before), "after", stateDocument(f.After), "diff", orNull(f.Diff), "withheld", orNull(f.Withheld),
				"by", documents(f.By, func(s plan.Step) *value.Dict { return stepDocument(s) }), "later", orNull(f.Later))
		}),
		"changes", documents(p.Changes, func(c plan.Change) *value.Dict {
			return value.DictOf("kind", string(c.Kind), "name", c.Name, "action", c.Action, "detail", orNull(c.Detail), "hosts", listOf(c.Hosts),
				"verdict", string(c.Verdict), "depends_on", orNull(c.DependsOn), "by", stepDocument(c.By))
		}),
		"tasks", documents(p.Tasks, func(t plan.Task) *value.Dict {
			return stepDocument(t.Step, "hosts", listOf(t.Hosts), "verdict", string(t.Verdict), "depends_on", orNull(t.DependsOn),
				"module", t.Module, "delegate", orNull(t.Delegate), "commands", listOf(t.Commands), "subjects", listOf(t.Subjects))
		}),
		"may_fail", documents(p.Risks, func(r plan.Risk) *value.Dict {
			return stepDocument(r.Step, "hosts", listOf(r.Hosts), "depends_on", r.DependsOn, "message", orNull(r.Message))
		}),
		"not_followed", documents(p.Gaps, func(g plan.Gap) *value.Dict {
			return stepDocument(g.Step, "hosts", listOf(g.Hosts), "depends_on", g.DependsOn)
		}),
		"ran", documents(p.Ran, func(r plan.Ran) *value.Dict {
			return stepDocument(r.Step, "hosts", listOf(r.Hosts), "commands", listOf(r.Commands))
		}),
	))
}

func documents[T any](entries []T, document func(T) *value.Dict) *value.List {
	list := value.NewList()
	for _, entry := range entries {
		list.Items = append(list.Items, document(entry))
	}
	return list
}

func listOf(texts []string) any { return value.From(append([]string{}, texts...)) }

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func stepDocument(s plan.Step, more ...any) *value.Dict {
	document := value.DictOf("task", s.Name, "file", orNull(console.Relative(s.At.File)), "line", s.At.Line, "handler", s.Handler)
	document.Update(value.DictOf(more...))
	return document
}

func stateDocument(s plan.FileState) any {
	if s.Kind == "" {
		return nil
	}
	return value.DictOf("kind", s.Kind, "mode", orNull(s.Mode), "owner", orNull(s.Owner), "group", orNull(s.Group), "target", orNull(s.Target))
}
