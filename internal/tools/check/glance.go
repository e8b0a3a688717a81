package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// A glance spares most runs the preview, and a preview most of its work. It evaluates nothing, and ends at the first
// thing that may be unavailable. It parses with the run's own engine, which keeps the result for the run.
type glance struct {
	*session.Session
	planning *session.Session // whose plan is being read; nil until includes are followed
	seen     met
	suspects bool
	includes bool // there are dynamic ones
}

func newGlance(p *session.Session) *glance { return &glance{Session: p, seen: met{}} }

// doubts reports whether playbooks may have something that is unavailable.
func (g *glance) doubts(playbooks []*expand.Playbook, paths []string) bool {
	plays := expand.PlaysOf(playbooks)
	for _, play := range plays {
		g.each(play.AllTasks(), g.module) // which may settle it with no template parsed
	}
	for _, play := range plays {
		g.play(play)
	}
	if g.suspects || !g.includes {
		return g.suspects
	}
	// Includes are followed in a plan of a fork's, as one may make a role's plugins visible.
	fork, err := g.Fork()
	if err != nil {
		return true
	}
	defer fork.Close()
	g.planning = fork
	playbooks, err = fork.Load(paths)
	for _, play := range expand.PlaysOf(playbooks) {
		g.followIncludes(play.AllTasks(), play)
	}
	return g.suspects || err != nil
}

// clears reports whether a preview's task is sure to need no plugin that is unavailable. A variable may
// carry the need to any later task, so none is cleared after the first that is not.
func (g *glance) clears(v *preview.Visit) bool {
	if v.Reach == preview.Never && len(v.Tests) == 0 {
		return true
	}
	g.task(v.Task)
	for i, each := range v.Cases {
		if i == 0 || each.Host != v.Cases[i-1].Host {
			g.variables(each.Scope.Written()...)
		}
	}
	source, _ := sourceOf(v.Task)
	return !g.suspects && !(v.Task.Is(spec.RendersSource) && expand.HasTemplate(source))
}

// each visits the tasks that may run, until something is suspect.
func (g *glance) each(tasks []*expand.Task, visit func(*expand.Task)) {
	expand.Walk(tasks, func(t *expand.Task) {
		if !g.suspects && !t.Deselected {
			visit(t)
		}
	})
}

func (g *glance) module(t *expand.Task) {
	g.suspects = cmp.Or(g.planning, g.Session).Bridge.Lack(t.Module) != nil
	if t.Is(spec.Includes) {
		_, complete := t.PossibleInclusions()
		g.includes, g.suspects = true, g.suspects || !complete
	}
}

func (g *glance) play(play *expand.Play) {
	// To ask for the play's own hosts would warn of the groups that are still to be made.
	if hosts := g.Inventory.Hosts(); len(hosts) > 0 && !g.suspects {
		if scope, err := g.Vars.Scope(hosts[0], play.Place()); err == nil {
			g.variables(scope.Written()...)
		}
	}
	g.each(play.AllTasks(), g.task)
}

func (g *glance) followIncludes(tasks []*expand.Task, play *expand.Play) {
	g.each(tasks, func(t *expand.Task) {
		g.module(t)
		if g.task(t); !t.Is(spec.Includes) || !g.seen.first(t.At) {
			return
		}
		inclusions, _ := t.PossibleInclusions()
		for _, what := range inclusions {
			included, _ := t.Include(what, play.Roster) // a run reports it, if it gets there
			g.followIncludes(included, play)
		}
	})
}

// task looks for the plugins that a task and its variables name.
func (g *glance) task(t *expand.Task) {
	if name, isLookup := strings.CutPrefix(t.LoopKey, "with_"); isLookup && lackOfLookup(g.Session, name) != nil {
		g.suspects = true
	}
	if method := t.Keyword(expand.BecomeMethod); method != nil {
		g.become(expand.Innermost(method.Value))
	} else {
		g.become(g.Settings.BecomeMethod)
	}
	g.variables(slices.Concat([]*value.Dict{t.Keywords}, t.Context.Vars.RoleDefaults, t.Context.Vars.RoleVars, t.Context.Vars.TaskVars)...)
	for _, inherited := range slices.Concat(t.Environment, t.ModuleDefaults) {
		if g.seen.first(inherited.At) {
			g.templates(inherited.Value)
		}
	}
	g.conditions(slices.Concat(t.When, t.Verdicts(), t.Assertions()))
	if t.Is(spec.RendersSource) {
		g.templateFile(t)
	} else if t.Is(spec.LoadsVariables) {
		g.variablesFile(t)
	}
}

func (g *glance) conditions(conditions []playbook.Item) {
	for _, condition := range conditions {
		if source := value.Str(condition.Value); g.seen.first(conditionText(source)) {
			g.uses(g.Engine.ConditionsIn(condition.Value, condition.At).Uses())
			g.lookups(source)
		}
	}
}

type conditionText string

func (g *glance) variablesFile(t *expand.Task) {
	if name, isPlain := t.FileArg().(string); isPlain {
		if path, _ := lookups.FindFile(t.Context.Vars.SearchPath, "vars", name); path != "" {
			loaded, _ := g.Files.LoadVars(path) // a run reports it, if it gets there
			g.variables(loaded)
		}
	}
}

func (g *glance) templateFile(t *expand.Task) {
	raw, subfolder := sourceOf(t)
	if name, isPlain := raw.(string); isPlain {
		if path, _ := lookups.FindFile(t.Context.Vars.SearchPath, subfolder, name); path != "" && g.seen.first(path) {
			g.uses(g.Engine.TemplateFile(path, nil).Uses())
		}
	}
}

func (g *glance) variables(dictionaries ...*value.Dict) {
	for _, d := range dictionaries {
		if !g.suspects && g.seen.first(d) {
			g.templates(d)
			g.become(d.Get("ansible_become_method"))
		}
	}
}

func (g *glance) templates(raw any) {
	for _, template := range value.Leaves[*value.Template](raw) {
		if g.lookups(template.Source); mayUsePlugin(template.Source) {
			g.uses(g.Engine.TemplatesIn(template).Uses())
		}
	}
}

// mayUsePlugin is false for most templates, which have no filter or test and so need not be parsed.
func mayUsePlugin(source string) bool {
	return strings.Contains(source, "|") || strings.Contains(source, "is") || strings.Contains(source, "filter")
}

func (g *glance) uses(uses []templating.Use) {
	g.suspects = g.suspects || slices.ContainsFunc(uses, func(use templating.Use) bool { return g.Bridge.LackOf(use.Kind, use.Name) != nil })
}

func (g *glance) become(method any) {
	name, _ := method.(string)
	g.suspects = g.suspects || expand.HasTemplate(method) || lackOfBecome(g.Session, name) != nil
}

func (g *glance) lookups(source string) {
	g.suspects = g.suspects || slices.ContainsFunc(lookupsIn(source), func(name string) bool { return lackOfLookup(g.Session, name) != nil })
}
