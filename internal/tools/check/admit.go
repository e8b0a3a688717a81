package check

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// Admit refuses a run that is sure to reach a module or a plugin which cannot run here, and warns of those that
// it may reach. inFull is false for a run that may pass tasks by, of which nothing is sure. p stays fit for the run.
func Admit(p *session.Session, playbooks []*expand.Playbook, inFull bool) error {
	var paths []string
	for _, playbook := range playbooks {
		if paths = append(paths, playbook.Path); sys.Exists(playbook.Path) && !sys.IsFile(playbook.Path) {
			return nil // a pipe cannot be read again
		}
	}
	g := &glance{Session: p, seen: map[any]bool{}}
	if g.playbooks(playbooks); !g.suspects && !g.includes {
		return nil
	}
	fork, err := p.Fork()
	if err != nil {
		return err
	}
	defer fork.Close()
	if !g.suspects && !g.intoIncludes(fork, paths) {
		return nil
	}
	c := newChecker(fork)
	c.walker.Everything, c.walker.Loaded, c.walker.EndPlay, c.walker.Visit = false, nil, func(*expand.Play, []preview.Case) {}, c.visitTask
	c.walk(paths)
	lacks, isSure := c.lacksOf(Warning), inFull && len(c.lacksOf(Error)) > 0
	place := func(at diag.Pos) string {
		if relative, err := filepath.Rel(p.BaseDir, at.File); err == nil && filepath.IsLocal(relative) {
			at.File = relative
		}
		return at.String()
	}
	switch {
	case isSure && len(lacks) == 1:
		return lacks[0].Refusal()
	case isSure:
		return diag.Syntaxf(diag.Pos{}, "nothing was run, because gplay cannot run these here:\n%s", routing.Summary(lacks, place))
	case len(lacks) > 0:
		p.Warn(diag.Errorf(diag.Pos{}, "gplay cannot run these here, so a task that reaches one will fail: %s", routing.OneLine(lacks, place)))
	}
	return nil
}

// A ratedLack is the weightiest use of something that cannot run.
type ratedLack struct {
	*routing.Lack
	severity Severity
}

// lacksOf lists what cannot run, if its severity is at least least.
func (c *checker) lacksOf(least Severity) (lacks []*routing.Lack) {
	for _, subject := range slices.Sorted(maps.Keys(c.lacks)) {
		if lack := c.lacks[subject]; lack.severity >= least {
			lacks = append(lacks, lack.Lack)
		}
	}
	return lacks
}

// noteLack keeps a lack for the summary, and returns how severe it is after all.
func (c *checker) noteLack(lack *routing.Lack, at diag.Pos, severity Severity) Severity {
	name := lack.Subject[strings.LastIndexByte(lack.Subject, ' ')+1:]
	if c.installs || c.isSteered || slices.Contains(c.Settings.RunWithout, name) {
		severity = min(severity, Warning)
	}
	if known, met := c.lacks[lack.Subject]; !met || known.severity < severity {
		located := *lack
		located.At = at
		c.lacks[lack.Subject] = ratedLack{&located, severity}
	}
	return severity
}

// mayInstall reports whether a task on the controller may bring what a later task needs.
func mayInstall(t *expand.Task) bool {
	text := t.Module.FullName + value.Repr(t.Args)
	return !t.Is(spec.ReadOnly|spec.ControllerOnly) && t.Module.Kind != routing.Flow &&
		slices.ContainsFunc([]string{"galaxy", "collections", "library", "module_utils", "_plugins"}, func(word string) bool { return strings.Contains(text, word) })
}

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
	hosts := g.Inventory.Hosts() // to ask for a play's own would warn of the groups that are still to be made
	for _, playbook := range playbooks {
		for _, play := range playbook.Plays {
			if len(hosts) > 0 && g.planning == nil {
				if scope, err := g.Vars.Scope(hosts[0], play.Place()); err == nil {
					g.templates(scope.Written()...)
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
			g.suspects = g.suspects || lackOfBecome(g.Session, value.Str(method.Value)) != nil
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

func (g *glance) lookups(source string) {
	g.suspects = g.suspects || slices.ContainsFunc(lookupsIn(source), func(name string) bool { return lackOfLookup(g.Session, name) != nil })
}
