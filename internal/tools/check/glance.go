package check

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/run/session"
)

// A glance spares most runs the preview. It evaluates nothing, and ends at the first thing that may be unavailable.
type glance struct {
	*session.Session
	planning *session.Session // whose plan is being read; nil until includes are followed
	seen     map[any]bool
	suspects bool
	includes bool // there are dynamic ones
}

// intoIncludes reads a plan of the fork's, as following an include may make a role's plugins visible.
func (g *glance) intoIncludes(fork *session.Session, paths []string) bool {
	playbooks, err := fork.Load(paths)
	g.planning, g.suspects = fork, err != nil
	if err == nil {
		g.playbooks(playbooks)
	}
	return g.suspects
}

func (g *glance) playbooks(playbooks []*expand.Playbook) {
	g.become(g.Settings.BecomeMethod)
	hosts := g.Inventory.Hosts() // to ask for a play's own would warn of the groups that are still to be made
	for _, playbook := range playbooks {
		for _, play := range playbook.Plays {
			if len(hosts) > 0 && g.planning == nil {
				if scope, err := g.Vars.Scope(hosts[0], play.Place()); err == nil {
					g.templates(scope.Written()...)
					method, _ := scope.Raw("ansible_become_method")
					g.become(method)
				}
			}
			g.tasks(append(slices.Concat(play.Sections[:]...), play.Roster.AllHandlers()...), play)
		}
	}
}

func (g *glance) tasks(tasks []*expand.Task, play *expand.Play) {
	bridge := g.Bridge
	if g.planning != nil {
		bridge = g.planning.Bridge
	}
	expand.Walk(tasks, func(t *expand.Task) {
		if g.suspects || t.Deselected {
			return
		}
		name, isLookup := strings.CutPrefix(t.LoopKey, "with_")
		g.suspects = bridge.Lack(t.Module) != nil || isLookup && !g.Lookups.Has(name) && lackOfLookup(g.Session, name) != nil
		if method := t.Keyword(expand.BecomeMethod); method != nil {
			g.become(expand.Innermost(method.Value))
		}
		g.templates(slices.Concat([]*value.Dict{t.Keywords}, t.Context.Vars.RoleDefaults, t.Context.Vars.RoleVars, t.Context.Vars.TaskVars)...)
		for _, condition := range t.When {
			g.uses(g.Engine.ConditionsIn(condition.Value, condition.At).Uses())
			g.lookups(value.Str(condition.Value))
		}
		if t.Is(spec.RendersSource) {
			g.templateFile(t)
		}
		if t.Is(spec.Includes) {
			g.include(t, play)
		}
	})
}

func (g *glance) include(t *expand.Task, play *expand.Play) {
	if g.includes = true; g.planning == nil || g.seen[t.At] {
		return
	}
	g.seen[t.At] = true
	inclusions, complete := t.PossibleInclusions()
	g.suspects = g.suspects || !complete
	for _, what := range inclusions {
		tasks, _ := t.Include(what, play.Roster) // a run reports it, if it gets there
		g.tasks(tasks, play)
	}
}

func (g *glance) templateFile(t *expand.Task) {
	raw, subfolder := sourceOf(t)
	if name, isPlain := raw.(string); isPlain {
		if path, _ := lookups.FindFile(t.Context.Vars.SearchPath, subfolder, name); path != "" && !g.seen[path] {
			g.seen[path] = true
			g.uses(g.Engine.TemplateFile(path, nil).Uses())
		}
	}
}

func (g *glance) templates(dictionaries ...*value.Dict) {
	for _, d := range dictionaries {
		if g.suspects || g.seen[d] {
			continue
		}
		g.seen[d] = true
		g.uses(g.Engine.TemplatesIn(d).Uses())
		eachTemplate(d, func(template *value.Template) { g.lookups(template.Source) })
	}
}

func (g *glance) uses(uses []templating.Use) {
	g.suspects = g.suspects || slices.ContainsFunc(uses, func(use templating.Use) bool { return g.Bridge.LackOf(use.Kind, use.Name) != nil })
}

func (g *glance) become(method any) {
	name, _ := method.(string)
	g.suspects = g.suspects || lackOfBecome(g.Session, name) != nil
}

func (g *glance) lookups(source string) {
	g.suspects = g.suspects || slices.ContainsFunc(lookupsIn(source), func(name string) bool { return lackOfLookup(g.Session, name) != nil })
}
