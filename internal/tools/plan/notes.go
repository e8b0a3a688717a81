package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// noted is an entry of the plan for one host.
type noted[T any] struct {
	turn  int
	host  string
	entry T
}

// notes holds the entries before hosts are grouped.
type notes struct {
	tasks   []noted[Task]
	changes []noted[Change]
	risks   []noted[Risk]
	gaps    []noted[Gap]
	ran     []noted[Ran]
}

func certaintyOf(unknown string) Certainty {
	if unknown == "" {
		return Certainty{Verdict: Will}
	}
	return Certainty{May, unknown}
}

func (g foresight) Passed(ctx context.Context, p *executor.Pass) {
	t, f := g.turnOf(p), p.Forecast
	isBlind := f.Blind != "" && !f.Check && (p.Module.Is(spec.Includes) || !p.Module.Is(spec.ReadOnly) && p.Module.Kind != routing.Flow)
	if !t.forReal && (t.unseen || isBlind) {
		g.leaveUnseen(ctx, t)
	}
	if t.calls > 0 && !t.forReal {
		g.noteOnMachine(ctx, t)
	}
	if p.Module.Is(spec.Steers) && p.Args.Text(spec.RawParams) == "refresh_inventory" {
		t.gap = after("which hosts the inventory has", g.local.latestChange())
	} else if p.Module.Is(spec.Includes | spec.LoadsVariables | spec.AddsHost | spec.JoinsGroup) {
		t.gap = f.Blind
	}
	t.ignored = f.Fallible != "" && ignoresErrors(p)
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(t.touches)+len(t.effects) > 0 {
		g.changed = t.title
	}
	g.noteAstray(p)
	g.notes.add(t)
}

// noteOnMachine notes what the overlay does not report of a module that has run over it.
func (g *Planner) noteOnMachine(ctx context.Context, t *turn) {
	p, m := t.pass, g.machineOf(ctx, t)
	if m == nil {
		return
	} else if p.Module.Is(spec.ReadOnly) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if source := p.Data.Text("source"); p.Module.Is(spec.FetchesFile) && source != "" && m.whyHidden(path.Clean(source)) != "" {
			p.Taint |= vars.Secret // and so is whatever is made from its result
		}
		return
	}
	reason := whyWithheld(p) // before the lock, which a lookup may need
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.Module.Is(spec.Unpacks) && (p.Changed || p.Forecast.Doubt != "") {
		m.noteChange(p.Args.Text("dest"), t.title, true)
	}
	if reason != "" {
		for _, touch := range t.touches {
			m.hidden[touch.Path] = reason
		}
		for _, option := range pathOptions { // what it leaves as it is may show in another task's diff
			for _, name := range []string{p.Args.Text(option), p.Data.Text(option)} {
				if m.hidden[path.Clean(name)] = reason; !path.IsAbs(name) {
					m.hidden[path.Base(name)] = reason
				}
			}
		}
	}
}

func (n *notes) add(t *turn) {
	p, f := t.pass, t.pass.Forecast
	if t.forReal {
		n.ran = append(n.ran, noted[Ran]{t.order, p.Host, Ran{Step: t.step(), Commands: shownCommands(p)}})
	}
	if t.gap != "" {
		n.gaps = append(n.gaps, noted[Gap]{t.order, p.Host, Gap{Step: t.step(), DependsOn: t.gap}})
	} else if f.Fallible != "" && (f.Risk != "" || p.Module.Is(spec.Guard)) && !t.ignored {
		n.risks = append(n.risks, noted[Risk]{t.order, p.Host, Risk{Step: t.step(), DependsOn: f.Fallible, Message: shownText(p, f.Risk)}})
	}
	// What the host lacks now it gets either way, from this task or from an earlier one of unknown effect.
	doubt := t.doubt
	if !t.foreseen && !f.Tolerant && f.Blind == "" {
		doubt = ""
	}
	for _, effect := range t.effects {
		change := Change{Certainty: certaintyOf(cmp.Or(f.Condition, effect.Doubt, doubt)), Kind: effect.Kind, Action: effect.Action, By: t.step()}
		change.Name, change.Detail = shownText(p, effect.Name), shownText(p, effect.Detail)
		if f.Sketchy != "" && effect.Kind == overlay.Settings {
			change.Certainty = certaintyOf(f.Sketchy)
		}
		n.changes = append(n.changes, noted[Change]{t.order, t.runsOn(), change})
	}
	if f.Doubt == "" && (!p.Changed || p.Status != event.OK && !p.Ignored) {
		return
	}
	task := Task{Certainty: certaintyOf(f.Doubt), Step: t.step(), Module: p.Module.Name, Delegate: p.Delegate, Commands: shownCommands(p)}
	task.Shown = f.Blind == "" && !t.unseen && (len(t.effects) > 0 || slices.ContainsFunc(t.touches, isVisible))
	if task.Delegate == p.Host {
		task.Delegate = ""
	}
	task.OnlyInventory = p.Module.Is(spec.AddsHost | spec.JoinsGroup)
	if task.Shown = task.Shown || task.OnlyInventory; task.Commands == nil {
		task.Subjects = shownSubjects(p)
	}
	n.tasks = append(n.tasks, noted[Task]{t.order, p.Host, task})
}

func ignoresErrors(p *executor.Pass) bool {
	k := rules.Keywords{Scope: p.Scope}
	return k.Bool(p.Task.Task.Keyword(expand.IgnoreErrors), false)
}

func isVisible(touch overlay.Touch) bool { return overlay.Differences(touch.Before, touch.After) != 0 }

func shownCommands(p *executor.Pass) []string {
	if !p.Module.Is(commands) {
		return nil
	}
	return []string{maskAssignments(shownText(p, commandLine(p.Args)))}
}

func shownSubjects(p *executor.Pass) (subjects []string) {
	for _, option := range slices.Concat(pathOptions, nameOptions, []string{"url", "repo"}) {
		if given := p.Args.Get(option); given != nil && !value.Is[*value.Dict](given) {
			return []string{shownText(p, strings.Join(value.Strings(given), ", "))}
		}
	}
	return nil
}

// shownText keeps of a text that a task has made only what is no secret.
func shownText(p *executor.Pass, text string) string {
	switch {
	case text == "":
	case p.NoLog:
		return secret.Mask
	case p.Secret:
		return secret.WordsOf(p.Task.Task.Args).HideOthers(text)
	}
	return text
}
