package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/executor"
)

const commands = spec.RunsCommand | spec.RunsScript

var (
	// A placeholder in one of these options leaves it clear what the task works on.
	contentOptions = strings.Fields("block content job line replace value values")
	commandOptions = strings.Fields("_raw_params argv cmd stdin")
	// clockFacts are the parts of ansible_date_time that will be others by the time of the run.
	clockFacts = strings.Fields("epoch epoch_int hour iso8601 iso8601_basic iso8601_basic_short iso8601_micro minute second time")
)

// turn is one pass of a task on its way through the gate.
type turn struct {
	pass    *executor.Pass
	title   string // the task, as an unknown names it
	order   int
	forReal bool

	calls        int
	declined     bool // the work was left undone
	unaware      bool // the module knows nothing of earlier tasks
	refused      bool // it has turned down its arguments
	unseen       bool // the overlay does not have what it would do
	ignored      bool // a failure would be
	foreseen     bool // it has seen what an earlier task would have done
	doubt, guess string
	gap          string // the unknown for want of which what it leads to is not followed
	script       string
	touches      []overlay.Touch
	effects      []overlay.Effect
}

func (g *Planner) turnOf(p *executor.Pass) *turn {
	if p.Forecast.Notes == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		p.Forecast.Notes = &turn{pass: p, title: "'" + p.Task.Name + "'", order: g.turns[p.Task]}
	}
	return p.Forecast.Notes.(*turn)
}

func (t *turn) runsOn() string  { return cmp.Or(t.pass.Delegate, t.pass.Host) }
func (t *turn) outcome() string { return "the outcome of " + t.title }

func (t *turn) step() Step {
	return Step{Name: t.pass.Task.Name, At: t.pass.Task.Task.At, Handler: t.pass.Task.Task.Handler}
}

// machineOf returns the machine that a turn's task runs on, or nil if that cannot be told or reached.
func (g *Planner) machineOf(ctx context.Context, t *turn) *machine {
	if t.pass.Delegate == jinja.Placeholder || t.pass.Host == jinja.Placeholder {
		return nil
	}
	to, err := t.pass.Forecast.Target()
	if err != nil {
		return nil
	}
	m, _ := g.machineAt(ctx, to.Login) // the attempt reports a failure
	if m != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.reached[t.runsOn()] = m
	}
	return m
}

func (g foresight) Attempt(ctx context.Context, p *executor.Pass, attempt func(context.Context, bool) error) error {
	t, f := g.turnOf(p), p.Forecast
	if f.Blind = cmp.Or(f.Blind, t.whyBlind()); f.Blind != "" {
		return nil
	}
	m := g.machineOf(ctx, t)
	t.forReal = m != nil && g.runsForReal(t, m)
	err := attempt(context.WithValue(ctx, turnKey{}, t), t.forReal)
	switch {
	case p.Data.Flag("unreachable"):
		f.Fallible = g.doubtOfLogin(t)
	case err != nil || p.Err != nil && t.calls == 0 && !t.declined:
		f.Fallible = g.doubtOfError(t, m, cmp.Or(err, p.Err))
	case t.forReal:
		g.weighRealResult(t)
	case t.declined && !f.Check || t.calls == 0 && p.Data.Flag("skipped") && !f.Check:
		t.weighUndone()
	case t.unaware || t.calls == 0:
		g.weighUnaware(t, m)
	default:
		t.weighForeseen()
	}
	t.obscureGuesses()
	return err
}

// whyBlind returns the unknown that keeps a task from being tried at all.
func (t *turn) whyBlind() string {
	p, f := t.pass, t.pass.Forecast
	if p.Host == jinja.Placeholder {
		return f.Condition
	}
	harmless := contentOptions
	if p.Module.Is(commands) {
		harmless = commandOptions
	} else if !p.Module.Is(spec.Overlaid) {
		harmless = nil
	}
	if slices.ContainsFunc(f.Sketched, func(name string) bool { return !slices.Contains(harmless, name) }) {
		return f.Sketchy
	}
	return ""
}

// doubtOfLogin is for a host that cannot be reached now. Earlier tasks may make the account to log in to, or
// the host if the run adds it.
func (g *Planner) doubtOfLogin(t *turn) string {
	g.mu.Lock()
	m, isNew, task := g.reached[t.runsOn()], !g.listed[t.runsOn()], g.changed
	g.mu.Unlock()
	if m != nil {
		task = m.latestChange()
	} else if !isNew {
		return ""
	}
	return after("whether "+t.runsOn()+" can be reached", task)
}

// doubtOfError is for a failure on the way to the module: a source that is missing, or an account to become.
func (g *Planner) doubtOfError(t *turn, m *machine, err error) string {
	if problem, _ := errors.AsType[*diag.Error](err); problem != nil && problem.Code == diag.MissingFile {
		return g.awaitedFile(cmp.Or(t.pass.Args.Text("src"), "the source"), true)
	}
	if to, _ := t.pass.Forecast.Target(); m != nil && t.calls > 0 && to.Become != (remote.Become{}) {
		return after("whether "+t.runsOn()+" lets the task become "+cmp.Or(to.Become.User, "root"), m.latestChange())
	}
	return t.doubt
}

func after(question, task string) string {
	if task == "" {
		return ""
	}
	return question + " after " + task
}

func (m *machine) latestChange() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

func (m *machine) latestUnseen() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.fog
}

// open makes all of a pass's result unknown, but for the change of a module that makes none.
func (t *turn) open(unknown string) {
	f := t.pass.Forecast
	if f.Open, f.Fallible = unknown, unknown; !t.pass.Module.Is(spec.ReadOnly) {
		f.Doubt = unknown
	}
	if unknown != "" {
		t.pass.Data.Delete("skipped")
	}
}

// weighRealResult distrusts a command that found nothing, if earlier tasks may have made what it looks for.
func (g *Planner) weighRealResult(t *turn) {
	p, f := t.pass, t.pass.Forecast
	if p.Data.Flag("failed") || p.Module.Is(commands) && p.Data.Text("stdout") == "" {
		f.Open = after(t.outcome(), g.latestChange())
		f.Fallible = f.Open
	}
	if p.Data.Flag("changed") && p.Args.Text("creates")+p.Args.Text("removes") != "" {
		t.open("what " + t.title + " has done during the plan")
	}
}

// weighUndone is for a task that check mode passes by.
func (t *turn) weighUndone() {
	p, f := t.pass, t.pass.Forecast
	t.unseen = !p.Module.Is(spec.ReadOnly)
	t.open(t.outcome())
	p.Data, p.Err = value.DictOf("changed", p.Module.Is(commands), "failed", false), nil
	switch method := strings.ToUpper(p.Args.Text("method")); {
	case p.Module.Is(commands):
		f.Doubt = t.doubt // whether its creates or removes lets it run
	case p.Module.Is(spec.NoCheckMode) && p.Args.Has("url") && !p.Args.Has("dest") && slices.Contains([]string{"", "GET", "HEAD"}, method):
		f.Doubt, t.unseen = "", false
	case f.Doubt != "":
		f.Doubt = cmp.Or(t.doubt, f.Doubt)
	}
}

// weighUnaware is for a module that has looked at the machine as it is now, not as earlier tasks would leave it.
func (g *Planner) weighUnaware(t *turn, m *machine) {
	p, f := t.pass, t.pass.Forecast
	if m == nil || t.refused {
		return
	}
	changer := m.concerns(argumentText(p.Args) + " " + moduleWord(p))
	switch {
	case p.Data.Flag("failed"):
		changer = cmp.Or(changer, g.latestChange())
	case p.Data.Flag("changed") || p.Module.Is(spec.ReadOnly) && !p.Module.Is(spec.SelfContained):
		changer = cmp.Or(changer, m.latestUnseen())
	}
	t.open(cmp.Or(t.doubt, after(t.outcome(), changer)))
	if t.unseen = !f.Check && (p.Data.Flag("changed") || f.Doubt != ""); t.unseen {
		f.Open = cmp.Or(f.Open, t.outcome()) // check mode leaves most of a result out
	}
}

// weighForeseen is for a module that has run over the overlay.
func (t *turn) weighForeseen() {
	f := t.pass.Forecast
	if t.open(t.doubt); t.pass.Module.Is(spec.GathersFacts) {
		f.Open, f.Fallible = "", ""
	}
	if f.Sketchy == "" {
		return
	}
	t.unseen = len(t.touches) == 0 && !f.Check && !t.pass.Module.Is(commands) // the real text may match where the placeholder does not
	makesFile := slices.ContainsFunc(t.touches, func(touch overlay.Touch) bool { return !touch.Before.Exists() })
	if f.Open = f.Sketchy; !makesFile {
		f.Doubt = f.Sketchy
	}
}

// obscureGuesses puts unforeseen values where a module has said that it cannot know, and for the time.
func (t *turn) obscureGuesses() {
	p := t.pass
	if t.guess != "" && p.Data != nil {
		unforeseen := jinja.Unforeseen(t.guess)
		p.Data, _ = value.MapLeaves(p.Data, func(leaf any) any {
			if text, _ := leaf.(string); text == overlay.Unforeseen {
				return unforeseen
			}
			return leaf
		}).(*value.Dict)
	}
	if clock := p.Data.Dict("ansible_facts").Dict("ansible_date_time"); clock != nil {
		for _, name := range clockFacts {
			clock.Set(name, jinja.Unforeseen("the time of the run"))
		}
	}
}
