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
		"version", planVersion, "hosts", p.Hosts, "drift", p.Drifts(), "stopped", value.OrNone(p.Stopped), "interrupted", p.Interrupted,
		"failures", value.Map(p.Failures, func(f plan.Failure) *value.Dict {
			return stepDocument(plan.Step{Name: f.Task, At: f.At, Handler: f.Handler},
				"hosts", f.Hosts, "unreachable", f.Unreachable, "item", value.OrNone(f.Item), "message", f.Cause)
		}),
		"files", value.Map(p.Files, func(f plan.File) *value.Dict {
			return value.DictOf("path", f.Path, "action", string(f.Action), "hosts", f.Hosts, "verdict", string(f.Verdict), "depends_on", value.OrNone(f.DependsOn),
				"before", stateDocument(f.Before), "after", stateDocument(f.After), "diff", value.OrNone(f.Diff), "withheld", value.OrNone(f.Withheld),
				"by", value.Map(f.By, func(s plan.Step) *value.Dict { return stepDocument(s) }), "later", value.OrNone(f.Later))
		}),
		"changes", value.Map(p.Changes, func(c plan.Change) *value.Dict {
			return value.DictOf("kind", string(c.Kind), "name", c.Name, "action", c.Action, "detail", value.OrNone(c.Detail), "hosts", c.Hosts,
				"verdict", string(c.Verdict), "depends_on", value.OrNone(c.DependsOn), "by", stepDocument(c.By))
		}),
		"tasks", value.Map(p.Tasks, func(t plan.Task) *value.Dict {
			return stepDocument(t.Step, "hosts", t.Hosts, "verdict", string(t.Verdict), "depends_on", value.OrNone(t.DependsOn),
				"module", t.Module, "delegate", value.OrNone(t.Delegate), "commands", t.Commands, "subjects", t.Subjects)
		}),
		"may_fail", value.Map(p.Risks, func(r plan.Risk) *value.Dict {
			return stepDocument(r.Step, "hosts", r.Hosts, "depends_on", r.DependsOn, "message", value.OrNone(r.Message))
		}),
		"not_followed", value.Map(p.Gaps, func(g plan.Gap) *value.Dict {
			return stepDocument(g.Step, "hosts", g.Hosts, "depends_on", g.DependsOn)
		}),
		"ran", value.Map(p.Ran, func(r plan.Ran) *value.Dict {
			return stepDocument(r.Step, "hosts", r.Hosts, "commands", r.Commands)
		}),
	))
}

func stepDocument(s plan.Step, more ...any) *value.Dict {
	document := value.DictOf("task", s.Name, "file", value.OrNone(console.Relative(s.At.File)), "line", s.At.Line, "handler", s.Handler)
	return document.With(value.DictOf(more...))
}

func stateDocument(s plan.FileState) any {
	if s.Kind == "" {
		return nil
	}
	return value.DictOf("kind", s.Kind, "mode", value.OrNone(s.Mode), "owner", value.OrNone(s.Owner), "group", value.OrNone(s.Group), "target", value.OrNone(s.Target))
}
