// Package preview follows playbooks as a run would, without a host and without side effects.
//
// Whatever only a run can tell, such as a fact or a task's result, is bound as untrusted data.
// An evaluation that reads none of it is known; a condition that does may go either way.
package preview

import (
	"errors"
	"maps"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/run/state"
)

// Reach says whether a run gets somewhere, provided that nothing fails before.
type Reach uint8

// The reaches, in order.
const (
	Never Reach = iota
	Maybe
	Sure
)

// Outcome is the result of an evaluation.
type Outcome struct {
	Value any
	Err   error
	// Known says that a run would have the same Value and Err.
	Known  bool
	Secret bool
}

// Settled reports whether the evaluation is sure to succeed with Value.
func (o Outcome) Settled() bool { return o.Known && o.Err == nil }

// IsNotRun reports whether an evaluation failed only because it needs a Python plugin or a lookup with side effects.
func IsNotRun(err error) bool {
	return errors.Is(err, vars.ErrNotRun) || errors.Is(err, pybridge.ErrSealed)
}

// Try runs an evaluation in scope.
func Try(scope *vars.Scope, evaluate func() (any, error)) Outcome {
	mark := scope.Mark()
	v, err := evaluate()
	taint := scope.TaintSince(mark)
	return Outcome{v, err, taint&vars.Untrusted == 0 && !IsNotRun(err), taint&vars.Secret != 0}
}

// Case is one host at one task, with one item if the task loops.
type Case struct {
	Host  *inventory.Host
	Scope *vars.Scope
	Reach Reach

	loop vars.Layer
}

// Value evaluates the templates in raw.
func (c Case) Value(raw any) Outcome {
	return Try(c.Scope, func() (any, error) { return c.Scope.Value(raw) })
}

// Keyword evaluates a keyword that a task inherits.
func (c Case) Keyword(e *value.Entry) Outcome {
	k := rules.Keywords{Scope: c.Scope}
	return Try(c.Scope, func() (any, error) {
		v := k.Value(e)
		return v, k.Err
	})
}

// Holds evaluates a conditional.
func (c Case) Holds(condition playbook.Item) Outcome {
	return Try(c.Scope, func() (any, error) {
		return c.Scope.Engine().Condition(condition.Value, condition.At, c.Scope, nil)
	})
}

// rulesOut reports whether a condition is `a and b` with a part that is known to be false. An
// evaluation of the whole cannot tell, as it fetches every variable before it starts.
func (c Case) rulesOut(condition playbook.Item) bool {
	source, _ := condition.Value.(string)
	return slices.ContainsFunc(jinja.Conjuncts(source), func(part string) bool {
		outcome := c.Holds(playbook.Item{Value: part, At: condition.At})
		return outcome.Settled() && outcome.Value == false
	})
}

// AfterTask returns the case as until, changed_when and failed_when see it.
func (c Case) AfterTask(t *expand.Task) Case {
	learnt := value.DictOf(t.ResultName(), nil)
	names := t.Module.Spec.FactNames(t.Args)
	if t.Is(spec.SetsVariables) {
		names = t.Args.Names()
	}
	if t.Play.Level().RegisterProjections {
		names = slices.Concat(names, t.Projections.Names(), []string{playbook.TaskObject})
	}
	for _, name := range names {
		learnt.Set(name, nil)
	}
	c.Scope = c.Scope.Overlay(learnt, vars.Untrusted)
	return c
}

// Test is a condition of when that a run may evaluate. Its Case has the reach of the condition.
type Test struct {
	Case
	Condition playbook.Item
	Outcome
}

// Visit is one arrival at a task.
type Visit struct {
	Task  *expand.Task
	Cases []Case
	Reach Reach // the highest among Cases
	// Tests holds the conditions that could not be settled.
	Tests []Test
	// Loops holds, in the same way, each host's loop whose items could not be. It has no Condition.
	Loops []Test
	// Unjudged says that whether the task runs is up to a Python plugin or a lookup that was not run.
	Unjudged bool
	// Rescued says that a block around the task has a rescue section, or that failed hosts are taken back.
	Rescued bool
	// Ended says that every host is past the end of its play or of the task's role.
	Ended bool
	// Unskipped is how surely the module does not skip itself, as some do in check mode.
	Unskipped Reach
	// Spared says that the task could run, were it not in a dependency that a teardown leaves out.
	Spared bool
}

// Walker walks playbooks. It changes its project's variables and inventory, which cannot be run afterwards.
type Walker struct {
	// Visit is called for each task and handler, before its effects. EndPlay follows a play's last.
	Visit   func(*Visit)
	EndPlay func(play *expand.Play, cases []Case)
	// Problem receives what is wrong with content that is being loaded.
	Problem func(error)
	// Unfollowed, if set, is told of a reachable include whose target cannot be worked out.
	Unfollowed func(*expand.Task)
	// Loaded, if set, receives each file that include_vars may load.
	Loaded func(*value.Dict)
	// Everything makes the walk enter the includes that no host reaches.
	Everything bool
	// Focus is a host that must be walked itself, and not through one like it.
	Focus *inventory.Host

	// Open says that something so far may have defined variables whose names are not known.
	Open bool
	// Blind says more: a file of tasks or variables, or the like, could not be read, and may have set any variable.
	Blind bool
	// MayBeLoaded holds the variables of the vars_files that only a run can choose among.
	MayBeLoaded map[string]bool
	// Setters holds, by the At of its binding, what set each variable that a task sets.
	Setters map[*diag.Pos]Setter

	project        *session.Session
	state          *state.Run
	doubtedForGood map[string]bool
	regrouped      bool           // hosts may have joined groups that cannot be worked out
	including      map[string]int // the includes that are being walked, with how much was known when each began
	repeating      int            // how many of those a host may go through more than once
	rescuable      int            // how many blocks with a rescue are being walked
	unjudged       int            // how many includes whose conditions need what was not run
	local          localWork
	known          []setting            // what has been bound to a known value
	joining        []*action.Membership // by the task at hand

	// These are of the play that is being walked.
	live           *vars.Play
	order          map[string]int // of its hosts
	cast           []actor
	handlers       rules.Handlers
	visited        map[*expand.Task]bool // of the handlers
	unnamedHandler bool
	apart          bool // the hosts may come to a task in several turns, or in any order
}

// New returns a walker, and keeps the project from running Python plugins and lookups with side effects.
func New(p *session.Session) *Walker {
	p.Vars.Preview, p.Vars.Doubted = true, map[string]bool{}
	p.Vars.FactCache = p.Vars.FactCache.ReadOnly()
	p.Bridge.Seal()
	w := &Walker{project: p, state: state.New(p.Vars), including: map[string]int{}, doubtedForGood: map[string]bool{}, Setters: map[*diag.Pos]Setter{}}
	p.Vars.IsFixedFile, w.MayBeLoaded = w.isFixedFile, map[string]bool{}
	return w
}

// Playbook plans and walks the playbook at path.
func (w *Walker) Playbook(path string) {
	w.project.Planner.Report = w.fail
	book, err := w.project.Planner.Playbook(path)
	if err != nil {
		book = &expand.Playbook{}
	}
	w.plays(book.Plays, diag.Locate(err, diag.Pos{File: path}))
}

// plays walks plays, unless there was an error in planning them.
func (w *Walker) plays(plays []*expand.Play, err error) {
	if err != nil {
		w.fail(err)
		return
	}
	lastToRecover := -1
	for i, play := range plays {
		expand.Foresee(play.AllTasks(), w.foreseenInclusions, func(t *expand.Task) {
			if isMeta(t, "clear_host_errors") {
				lastToRecover = i
				w.doubt(rules.RemainingHosts...)
			}
		})
	}
	for i, play := range plays {
		if i <= lastToRecover { // a host may leave it at any task, and come back
			w.leavable(func() { w.play(play) })
		} else {
			w.play(play)
		}
	}
}

func (w *Walker) fail(err error) {
	code, name := diag.CodeOf(err), diag.Of(err).Subject
	isUnseen := code == diag.MissingFile || code == diag.MissingRole || IsNotRun(err) || vault.IsLocked(err)
	w.Open, w.Blind = true, w.Blind || isUnseen
	if !IsNotRun(err) && (code != diag.MissingFile || name == "" || w.MakingOf(name) != Named) {
		w.Problem(err)
	}
}

// loseSight notes that a run may read something that the walk cannot.
func (w *Walker) loseSight() { w.Open, w.Blind = true, true }

func (w *Walker) play(play *expand.Play) {
	if w.project.MayLackVariables() {
		w.regrouped = true
		w.loseSight()
		w.doubt("groups", "group_names", "hostvars")
	}
	w.project.Vars.Doubted = maps.Clone(w.doubtedForGood)
	w.live = w.project.Vars.Enter(play.Place().Play)
	w.cast, w.visited, w.unnamedHandler = w.actors(play), map[*expand.Task]bool{}, false
	w.handlers = rules.Handlers{Roster: play.Roster.Begin(w.live), Vars: w.project.Vars}
	w.handlers.Unusable = func(*expand.Task, error) { w.unnamedHandler = true }
	w.prompt(play)
	w.doubtVarsFiles(play)
	// Hosts that are not in step may be anywhere in the play when one reads what another has done.
	strategy, _ := play.CheckStrategy()
	w.apart = play.Keywords.Get("order") == "shuffle"
	if play.Keywords.Has("serial") || !expand.IsLockstep(strategy) {
		w.doubtInPlay("hostvars")
		w.goApart(play.AllTasks())
	}
	for _, section := range play.Sections {
		w.tasks(section, w.cast)
		w.flush(w.cast)
	}
	w.idleHandlers()
	var cases []Case
	for _, a := range w.cast {
		if scope := w.scope(a.Host, play.Place()); scope != nil {
			cases = append(cases, Case{Host: a.Host, Scope: scope, Reach: a.reach})
		}
	}
	w.EndPlay(play, cases)
}

// scope falls back on what the content alone defines if a host's variables cannot be read.
func (w *Walker) scope(host *inventory.Host, place *vars.Place) *vars.Scope {
	scope, err := w.project.Vars.Scope(host, place)
	if err != nil {
		w.fail(err)
	}
	if scope == nil {
		scope, _ = w.project.Vars.Scope(nil, place)
	}
	return scope
}

func (w *Walker) tasks(tasks []*expand.Task, actors []actor) {
	for _, t := range tasks {
		switch {
		case t.Group:
			w.body(t, actors)
			w.tasks(t.Rescue, limited(actors, Maybe))
			w.tasks(t.Always, actors)
		case t.Is(spec.EndsRole):
			for _, a := range actors {
				a.record(a.reach, func(p *rules.Progress) { p.Finish(t.Role) })
			}
		case !t.Implicit:
			w.task(t, actors)
		}
	}
}

// body walks a block's own tasks. A run may leave them for its rescue, or by way of its always for an outer one.
func (w *Walker) body(block *expand.Task, actors []actor) {
	if len(block.Rescue) == 0 && (len(block.Always) == 0 || w.rescuable == 0) {
		w.tasks(block.Body, actors)
		return
	}
	w.leavable(func() { w.tasks(block.Body, actors) })
}

// leavable walks tasks after whose failure a host may go on elsewhere, so what they set is known only among them.
func (w *Walker) leavable(walk func()) {
	defer w.forgetSince(len(w.known))
	w.rescuable++
	walk()
	w.rescuable--
}

func (w *Walker) task(t *expand.Task, actors []actor) {
	v := &Visit{Task: t, Rescued: w.rescuable > 0, Unskipped: Sure, Unjudged: w.unjudged > 0}
	if (w.project.Check || t.Keyword(expand.CheckMode) != nil) && !t.Is(spec.ControllerOnly) {
		v.Unskipped = Maybe
	}
	v.Ended = !slices.ContainsFunc(actors, func(a actor) bool { return !a.course.told && !a.course.certain.Passes(t) })
	if v.Rescued && (t.Keyword(expand.RunOnce) != nil || t.Keyword(expand.AnyErrorsFatal) != nil || w.project.Settings.AnyErrorsFatal) {
		defer w.doubt(rules.RemainingHosts...) // a rescue does not save the hosts that share the failure
	}
	if takeTurns := w.project.Settings.Forks == 1 || t.Keyword(expand.Throttle) != nil; takeTurns && !t.Is(spec.Steers) {
		w.anticipate(t)
	}
	for i, a := range actors {
		reach := a.reachOf(t)
		if reach == Never && i > 0 {
			continue
		} else if i > 0 && t.MayBeOn(expand.RunOnce) {
			reach = Maybe
		}
		if scope := w.scope(a.Host, &t.Context.Vars); scope != nil {
			w.addCases(v, Case{Host: a.Host, Scope: scope, Reach: reach})
		}
	}
	if t.IsLeftOut() {
		v.Spared, v.Reach, v.Tests, v.Loops = v.Reach != Never, Never, nil, nil
		for i := range v.Cases {
			v.Cases[i].Reach = Never
		}
	}
	w.Visit(v)
	w.noteLocalWork(v)
	w.notify(v, actors)
	w.apply(v, actors)
	if t.Is(spec.Includes) {
		w.include(v, actors)
	}
}

// addCases adds a host's cases. One whose conditions rule it out whatever the item has no need
// of its loop, unless it is the first: that one shows what a task would name.
func (w *Walker) addCases(v *Visit, base Case) {
	t, cases := v.Task, []Case{base}
	if t.LoopKey != "" {
		whole := base
		if whole.Reach = (&Visit{Task: t}).decide(withItem(t, base, nil, false)); whole.Reach == Never {
			if base.Reach = Never; len(v.Cases) > 0 || !w.Everything {
				v.Cases = append(v.Cases, withItem(t, base, nil, false))
				return
			}
		}
		items := w.items(t, base)
		if cases = loop(t, base, items); !items.Settled() && whole.Reach != Never {
			v.Loops = append(v.Loops, Test{Case: whole, Outcome: items})
		}
	}
	for _, c := range cases {
		c.Reach = v.decide(c)
		v.Cases, v.Reach = append(v.Cases, c), max(v.Reach, c.Reach)
	}
}

// decide returns the reach of a case once the task's conditions are applied.
func (v *Visit) decide(c Case) Reach {
	for _, condition := range v.Task.When {
		if c.Reach == Never || !rules.HeedsWhen(v.Task) {
			break
		}
		switch outcome := c.Holds(condition); {
		case !outcome.Settled():
			v.Tests, v.Unjudged = append(v.Tests, Test{c, condition, outcome}), v.Unjudged || IsNotRun(outcome.Err)
			if c.Reach = Maybe; c.rulesOut(condition) {
				c.Reach = Never
			}
		case outcome.Value == false:
			c.Reach = Never
		}
	}
	return c.Reach
}
