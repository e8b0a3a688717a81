package plan

import (
	"cmp"
	"slices"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// This file decides what a plan really runs, which is never more than check mode would.

// everyHost stands for all of them among those that are astray.
const everyHost = ""

// runsForReal decides whether to run a task that has check_mode: false. It is run only if nothing else can tell its
// result, if check mode is sure to run the same, and if it names nothing that earlier tasks would have changed.
func (g *Planner) runsForReal(t *turn, m *machine) bool {
	p, f := t.pass, t.pass.Forecast
	isOpaque := p.Module.Is(commands) || p.Module.Is(spec.NoCheckMode) && !p.Module.Is(spec.Overlaid|spec.WritesController|spec.Waits)
	if !f.Unchecked || !isOpaque || f.Astray || cmp.Or(f.Condition, f.Sketchy) != "" || p.Task.Task.Handler {
		return false
	}
	g.mu.Lock()
	isAstray := g.isAstray(p.Host)
	g.mu.Unlock()
	return !isAstray && m.concerns(argumentText(p.Args)) == ""
}

// admitsLookup implements vars.Foresight.Admits. A program would not see what earlier tasks do to the controller.
func (g *Planner) admitsLookup(host, lookup string) bool {
	g.local.mu.Lock()
	isPristine := g.local.latest == ""
	g.local.mu.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !isPristine || g.isAstray(host) {
		return false
	}
	ran := noted[Ran]{len(g.turns), host, Ran{Step: Step{Name: "the " + lookup + " lookup"}}}
	if !slices.ContainsFunc(g.notes.ran, func(n noted[Ran]) bool { return n.host == host && n.entry.Step == ran.entry.Step }) {
		g.notes.ran = append(g.notes.ran, ran)
	}
	return true
}

// noteAstray notes a pass that chooses the tasks to come by something that check mode would see otherwise.
func (g *Planner) noteAstray(p *executor.Pass) {
	switch {
	case !p.Forecast.Astray:
	case p.Module.Is(spec.Steers | spec.Guard | spec.AddsHost): // these may decide for other hosts too
		g.astray[everyHost] = true
	case p.Module.Is(spec.Includes | spec.JoinsGroup), p.Status == event.Failed && !p.Ignored,
		p.Status == event.Skipped && p.Module.Is(spec.SetsVariables|spec.LoadsVariables):
		g.astray[p.Host] = true
		g.astray[everyHost] = g.astray[everyHost] || p.Task.Task.Keyword(expand.RunOnce) != nil
	}
}

func (g *Planner) isAstray(host string) bool { return g.astray[host] || g.astray[everyHost] }
