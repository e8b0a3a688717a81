package preview

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/state"
)

// Setter is the task that sets a variable.
type Setter struct {
	Task    *expand.Task
	Written any // the value as the task has it; nil for a result or a fact
	Reach   Reach
	Scope   *vars.Scope // in which Written was evaluated; nil if that is left until it is read
	// Chooser is the template that names the file, if include_vars may load another.
	Chooser any
	// Rivals holds the earlier bindings that stand if this one is not made, the latest first.
	Rivals []vars.Binding
}

// setting is a variable that a task binds on a host.
type setting struct {
	state.Bind
	Setter
}

// unknown returns the setting with no value.
func (s setting) unknown() setting {
	s.Binding.Raw, s.Binding.Taint = nil, s.Binding.Taint|vars.Untrusted
	return s
}

func (w *Walker) bind(s setting) {
	s.Binding.At = new(*s.Binding.At) // k=v pairs share one position, and hosts share all
	if s.Task != nil {
		w.Setters[s.Binding.At] = s.Setter
	}
	if w.state.Apply(s.Bind); s.Binding.Taint&vars.Untrusted == 0 {
		w.known = append(w.known, s)
	}
}

// forgetSince makes the variables unknown that were bound after the first so many.
func (w *Walker) forgetSince(count int) {
	count = min(count, len(w.known))
	for _, s := range w.known[count:] {
		s.Reach = Maybe
		w.bind(s.unknown())
	}
	w.known = w.known[:count]
}

// bindUnknown binds a name on all the hosts of some actors.
func (w *Walker) bindUnknown(actors []actor, name string, b vars.Binding, by Setter) {
	s := setting{state.Bind{Name: name, Binding: b}, by}
	for _, a := range actors {
		if a.reach != Never {
			s.Hosts = append(append(s.Hosts, a.Name), inventory.Names(a.like)...)
		}
	}
	w.bind(s.unknown())
}

// set binds a variable on an actor's host. The hosts like it may get another value, and a task
// that runs once or delegates its facts may bind it on any host.
func (w *Walker) set(a actor, s setting) {
	if bindsOnOthers(s.Task) {
		w.bindUnknown(w.cast, s.Name, s.Binding, s.Setter)
		if s.Task.Keyword(expand.DelegateFacts) != nil {
			s.Hosts = append(inventory.Names(w.project.Inventory.Hosts()), "localhost")
			w.bind(s.unknown())
		}
		return
	}
	if s.Hosts = inventory.Names(a.like); len(s.Hosts) > 0 {
		w.bind(s.unknown())
	}
	if s.Hosts = []string{a.Name}; s.Reach != Sure {
		s = s.unknown()
	}
	w.bind(s)
}

func (w *Walker) prompt(play *expand.Play) {
	for _, item := range playbook.ItemsOf(play.Keywords, "vars_prompt") {
		if prompt, isMapping := item.Value.(*value.Dict); isMapping {
			w.bindUnknown(w.cast, prompt.Text("name"), vars.Binding{At: &item.At, Source: vars.SourcePrompt}, Setter{})
		}
	}
}

// apply does to the variables and the inventory what the task would.
func (w *Walker) apply(v *Visit, actors []actor) {
	t := v.Task
	if t.Is(spec.LoadsVariables) && v.Reach == Never && w.Everything && len(v.Cases) > 0 {
		w.includeVars(t, v.Cases[0])
	}
	// As in a run, no host sees what the task sets on another, unless they take turns, which anticipate has seen to.
	var pending []func()
	first := Sure // how surely a host that gets here is the first to, and so runs add_host for all
	if len(w.order) > 1 && (w.apart || v.Rescued) {
		first = Maybe
	}
	for _, a := range actors {
		for _, c := range v.casesOf(a.Host) {
			ran := min(c.Reach, v.Unskipped)
			// A task counts for its role only on a host that runs it, and that it reaches.
			if t.Keyword(expand.RunOnce) != nil || t.Keyword(expand.IgnoreUnreachable) != nil {
				ran = min(ran, Maybe)
			}
			a.record(ran, func(p *rules.Progress) { p.Ran(t) })
			if t.Is(spec.AddsHost) {
				c.Reach = min(c.Reach, first)
			}
			for _, s := range w.effects(v, a, c) {
				pending = append(pending, func() { w.set(a, s) })
			}
		}
		if !w.apart && !v.Rescued {
			first = min(first, Sure-a.reachOf(t))
		}
	}
	for _, set := range pending {
		set()
	}
	w.enrol(t)
	if e := t.Keywords.Entry("register"); e != nil && !t.Deselected {
		for _, name := range t.RegisteredNames() {
			w.bindUnknown(actors, name, vars.Binding{At: e.At, Source: vars.SourceRegistered}, Setter{Task: t, Reach: v.Reach})
		}
	}
	if v.Reach != Never {
		for _, name := range t.Module.Spec.FactNames(t.Args) {
			w.Open = w.Open || value.HasTemplateSyntax(name)
			w.bindUnknown(actors, name, vars.Binding{At: &t.ActionAt, Source: vars.SourceFacts}, Setter{})
		}
		w.Open = w.Open || mayReturnFacts(t)
	}
}

// effects carries out one case, apart from the variables that it returns.
func (w *Walker) effects(v *Visit, a actor, c Case) []setting {
	t := v.Task
	if t.Is(spec.Steers) {
		w.meta(t, a, c)
	}
	if t.Module.Kind != routing.Action || !t.Is(spec.ControllerOnly) {
		return nil
	}
	// A verdict or a forgiven failure may void the effect, and each item of a loop builds on the last.
	if t.Keywords.Has("failed_when") || t.MayBeOn(expand.IgnoreErrors) || w.repeating > 0 {
		c.Reach = min(c.Reach, Maybe)
	}
	switch {
	case t.Is(spec.SetsVariables):
		mergesWithFact := w.project.Files.Merge && t.Args.Has("cacheable")
		return w.setFact(t, c, v.countOf(a.Host) == 1 && !mergesWithFact)
	case t.Is(spec.LoadsVariables):
		return w.includeVars(t, c)
	case t.Is(spec.JoinsGroup), t.Is(spec.AddsHost) && c.Reach != Never:
		w.join(t, a, c)
	}
	return nil
}

func mayReturnFacts(t *expand.Task) bool {
	switch {
	case value.HasTemplateSyntax(t.Action):
		return true
	case t.Module.Kind == routing.Foreign && t.Module.Path != "":
		source, err := os.ReadFile(t.Module.Path)
		return err != nil || bytes.Contains(source, []byte("ansible_facts"))
	}
	return t.Module.Kind == routing.Foreign || t.Is(spec.AnyFacts)
}

// controller is all that the actions which only steer the run ask of the executor.
type controller struct {
	action.Controller
	environment action.Environment
	scope       *vars.Scope
}

func (c *controller) Environment() *action.Environment { return &c.environment }
func (c *controller) OwnVariables() *vars.Scope        { return c.scope }

func (w *Walker) call(t *expand.Task, c Case) rules.Call {
	return rules.Call{Task: t, Module: t.Module, Scope: c.Scope, Router: w.project.Router}
}

// run runs the task's own action, which changes nothing but says what it would.
func (w *Walker) run(t *expand.Task, c Case) (*action.Effects, Outcome) {
	p, effects := w.project, &action.Effects{}
	return effects, Try(c.Scope, func() (any, error) {
		args, err := w.call(t, c).Arguments()
		if err != nil {
			return nil, err
		}
		environment := action.Environment{Settings: p.Settings, Files: p.Files, Inventory: p.Inventory, Warn: func(string) {}}
		return action.All()[t.Module.Name].Run(context.Background(), &action.Task{
			Host: c.Host.Name, At: t.At, Args: args, Level: p.Level, Effects: effects, Controller: &controller{environment: environment, scope: c.Scope},
		})
	})
}

// setFact takes the arguments one by one, since one that needs a fact says nothing of the others.
func (w *Walker) setFact(t *expand.Task, c Case, alone bool) (settings []setting) {
	add := func(args *value.Dict, templates []*value.Template, names ...string) {
		part, written := *t, *t.Task
		part.Task, written.Args, written.ArgsTemplates = &written, args, templates
		effects, outcome := w.run(&part, c)
		if outcome.Settled() {
			names = effects.Variables.Names()
		}
		w.Open = w.Open || names == nil
		for _, name := range names {
			s := setting{state.Bind{Name: name}, Setter{Task: t, Reach: c.Reach, Scope: c.Scope}}
			s.Binding = vars.Binding{Raw: effects.Variables.Get(name), At: &t.ActionAt, Source: vars.SourceSetFact}
			for _, e := range args.Entries() {
				s.Written, s.Binding.At = e.Value, cmp.Or(e.At, &t.ActionAt)
			}
			if isSecret(t, outcome) {
				s.Binding.Taint |= vars.Secret
			}
			if s.Rivals = w.rivals(c, name, vars.SourceSetFact); !outcome.Settled() || !alone {
				s = s.unknown()
			}
			settings = append(settings, s)
		}
	}
	if len(t.ArgsTemplates) > 0 {
		add(value.NewDict(0), t.ArgsTemplates)
	}
	for _, e := range t.Args.Entries() {
		one := value.NewDict(1)
		one.Put(e)
		switch key := c.Value(value.Trusted(value.Str(e.Key), t.ActionAt)); {
		case !key.Settled():
			w.Open = true
		case t.Module.Spec.Option(value.Str(key.Value)) == nil:
			add(one, nil, value.Str(key.Value))
		}
	}
	return settings
}

// isSecret reports whether what a task sets must not be shown.
func isSecret(t *expand.Task, outcome Outcome) bool { return outcome.Secret || t.MayBeOn(expand.NoLog) }

// rivals returns what a task at a level has bound a name to so far, if the case may leave that standing.
func (w *Walker) rivals(c Case, name string, level vars.Source) []vars.Binding {
	if b, _ := c.Scope.Binding(name); b.Source == level && c.Reach != Sure {
		return append([]vars.Binding{b}, w.Setters[b.At].Rivals...)
	}
	return nil
}

func (w *Walker) includeVars(t *expand.Task, c Case) (settings []setting) {
	var files []*value.Dict
	setter := Setter{Task: t, Reach: c.Reach}
	effects, outcome := w.run(t, c)
	if files = append(files, effects.IncludedVars); !outcome.Known || effects.IncludedVars == nil {
		setter.Reach, setter.Chooser = Maybe, cmp.Or(t.FileArg(), t.Args.Get("dir"))
		files = w.possibleVars(t, c, setter.Chooser)
	} else if outcome.Err != nil {
		setter.Reach = Maybe // what it has read counts only if the failure is forgiven
		if diag.Of(outcome.Err).At.Known() {
			w.fail(outcome.Err)
		}
	}
	if c.Reach != Never && (len(files) == 0 && !mayLoadNothing(t) || outcome.Known && outcome.Err != nil) {
		w.loseSight()
	}
	rivals := map[string][]vars.Binding{}
	for _, loaded := range files {
		if w.Loaded != nil {
			w.Loaded(loaded)
		}
		for _, e := range loaded.Entries() {
			s := setting{state.Bind{Name: value.Str(e.Key)}, setter}
			if setter.Reach != Sure && len(files) == 1 && t.LoopKey == "" && w.isIncludedAlready(c, e) {
				continue
			}
			s.Binding, s.Written = vars.Binding{Raw: e.Value, At: cmp.Or(e.At, &t.ActionAt), Source: vars.SourceIncluded}, e.Value
			s.Rivals = slices.Concat(rivals[s.Name], w.rivals(Case{Scope: c.Scope, Reach: s.Reach}, s.Name, vars.SourceIncluded))
			rivals[s.Name], settings = slices.Insert(rivals[s.Name], 0, s.Binding), append(settings, s)
		}
	}
	return settings
}

// isIncludedAlready reports whether an entry of a file is in force, so that to load it again changes nothing.
func (w *Walker) isIncludedAlready(c Case, e value.Entry) bool {
	b, _ := c.Scope.Binding(value.Str(e.Key))
	if b.Source != vars.SourceIncluded || b.Taint&vars.Untrusted != 0 || e.At == nil || e.At.Line == 0 || w.project.Files.Merge {
		return false
	}
	return b.At.Line == e.At.Line && b.At.Column == e.At.Column && sys.RealPath(b.At.File) == sys.RealPath(e.At.File)
}

// mayLoadNothing reports whether an include_vars is written to pass over a search that finds no file.
func mayLoadNothing(t *expand.Task) bool {
	written := value.Repr(value.NewList(t.Args, t.Keywords.Get(t.LoopKey), t.Task.Vars.Clone()))
	return skipsSearch().MatchString(written)
}

var skipsSearch = lazy.Regexp(`\bskip'?\s*[:=]\s*[Tt]rue|\berrors\s*=`)

// possibleVars loads each file that include_vars may choose.
func (w *Walker) possibleVars(t *expand.Task, c Case, chooser any) (files []*value.Dict) {
	selection := rules.VarsSelection{Name: t.Args.Text("name")}
	w.Open = w.Open || value.HasTemplateSyntax(selection.Name)
	for _, path := range w.varsFiles(t, c, chooser) {
		loaded, err := w.project.Files.LoadVars(path)
		if err != nil && yaml.IsFileName(path) {
			w.fail(err)
		}
		files = append(files, selection.Named(loaded.Clone()))
	}
	return files
}

func (w *Walker) meta(t *expand.Task, a actor, c Case) {
	sure := c.Reach == Sure
	if w.rescuable > 0 {
		c.Reach = min(c.Reach, Maybe)
	}
	switch t.Args.Text(spec.RawParams) {
	case "end_host":
		a.course.told = a.course.told || sure
		a.course.ended = max(a.course.ended, c.Reach)
		if w.doubtInPlay(rules.RemainingHosts...); c.Reach != Sure { // in a rescue, it leaves the host failed
			w.doubt(rules.RemainingHosts...)
		}
	case "end_role":
		a.record(c.Reach, func(p *rules.Progress) { p.Leave(t.Role) })
	case "end_play", "end_batch":
		for _, other := range w.cast {
			other.course.ended, other.course.told = max(other.course.ended, Maybe), other.course.told || sure
		}
	case "clear_host_errors": // in an include that could not be foreseen
		w.doubt(rules.RemainingHosts...)
	case "flush_handlers":
		if a.reach = c.Reach; !t.Handler {
			w.flush([]actor{a})
		}
	case "clear_facts":
		for _, name := range inventory.Names(w.project.Inventory.Hosts()) {
			w.project.Vars.ClearFacts(name)
		}
	case "refresh_inventory":
		w.regrouped, w.Open = true, true
	}
}
