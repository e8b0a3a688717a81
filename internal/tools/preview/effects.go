package preview

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Setter is the task that sets a variable.
type Setter struct {
	Task    *expand.Task
	Written any // the value as the task has it; nil for a result or a fact
	Reach   Reach
	Scope   *vars.Scope // in which Written was evaluated; nil if that is left until it is read
}

func (w *Walker) prompt(play *expand.Play) {
	for _, item := range playbook.ItemsOf(play.Keywords, "vars_prompt") {
		if prompt, isMapping := item.Value.(*value.Dict); isMapping {
			w.setForAll(w.cast, prompt.Text("name"), vars.Binding{At: &item.At, Source: vars.SourcePrompt})
		}
	}
}

func (w *Walker) setForAll(actors []actor, name string, b vars.Binding) {
	b.Raw, b.Taint = nil, b.Taint|vars.Untrusted
	for _, a := range actors {
		if a.reach != Never {
			for _, host := range a.hosts() {
				w.bind(host, name, b)
			}
		}
	}
}

func (w *Walker) bind(host *inventory.Host, name string, b vars.Binding) {
	if b.Source == vars.SourceIncluded {
		w.project.Vars.Include(host.Name, name, b)
	} else {
		w.project.Vars.Set(host.Name, name, b)
	}
}

// set binds a variable on an actor's host. The hosts like it may get another value, and a task
// that runs once or delegates its facts may bind it on any host.
func (w *Walker) set(t *expand.Task, a actor, name string, b vars.Binding) {
	if t.Keyword(expand.RunOnce) != nil || t.Keyword(expand.DelegateFacts) != nil {
		w.setForAll(w.cast, name, b)
		return
	}
	w.setForAll([]actor{a}, name, b)
	w.bind(a.Host, name, b)
}

// apply does to the variables and the inventory what the task would.
func (w *Walker) apply(v *Visit, actors []actor) {
	t := v.Task
	if e := t.Keywords.Entry("register"); e != nil && !t.Deselected {
		w.Setters[e.At] = Setter{Task: t, Reach: v.Reach}
		for _, name := range t.RegisteredNames() {
			w.setForAll(actors, name, vars.Binding{At: e.At, Source: vars.SourceRegistered})
		}
	}
	if t.Is(spec.LoadsVariables) && v.Reach == Never && w.Everything && len(v.Cases) > 0 {
		w.includeVars(t, actor{}, v.Cases[0])
	}
	if v.Reach == Never {
		return
	}
	for _, name := range t.Module.Spec.FactNames(t.Args) {
		w.Open = w.Open || value.HasTemplateSyntax(name)
		w.setForAll(actors, name, vars.Binding{At: &t.ActionAt, Source: vars.SourceFacts})
	}
	w.Open = w.Open || mayReturnFacts(t)
	for _, a := range actors {
		cases := v.casesOf(a.Host)
		for _, c := range cases {
			switch {
			case t.Is(spec.SetsVariables):
				w.setFact(t, a, c, len(cases) == 1)
			case t.Is(spec.LoadsVariables):
				w.includeVars(t, a, c)
			case t.Is(spec.JoinsGroup):
				w.groupBy(t, a, c)
			case t.Is(spec.AddsHost):
				w.regrouped = true
			case t.Is(spec.Steers):
				w.meta(t, a, c)
			}
		}
	}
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

func (w *Walker) setFact(t *expand.Task, a actor, c Case, alone bool) {
	w.Open = w.Open || len(t.ArgsTemplates) > 0
	bindings := map[string]vars.Binding{}
	for _, e := range t.Args.Entries() {
		key := c.Value(value.Trusted(value.Str(e.Key), t.ActionAt))
		if !key.Settled() {
			w.Open = true
			continue
		}
		b := vars.Binding{At: cmp.Or(e.At, &t.ActionAt), Source: vars.SourceSetFact, Taint: vars.Untrusted}
		outcome := c.Value(e.Value)
		if outcome.Settled() && c.Reach == Sure && alone {
			b.Raw, b.Taint = w.asFact(outcome.Value), 0
		}
		if outcome.Secret || t.Keyword(expand.NoLog) != nil && t.Keyword(expand.NoLog).Value != false {
			b.Taint |= vars.Secret
		}
		at := *b.At // k=v pairs share one position
		b.At, w.Setters[&at] = &at, Setter{t, e.Value, c.Reach, c.Scope}
		bindings[value.Str(key.Value)] = b
	}
	delete(bindings, "cacheable")
	for name, b := range bindings {
		w.set(t, a, name, b)
	}
}

// asFact reads yes and no as set_fact does at the older levels.
func (w *Walker) asFact(v any) any {
	text, _ := v.(string)
	if word := strings.ToLower(text); !w.project.Level.NativeTemplates && !w.project.Settings.Jinja2Native &&
		slices.Contains([]string{"true", "yes", "false", "no"}, word) {
		return word == "true" || word == "yes"
	}
	return v
}

func (w *Walker) includeVars(t *expand.Task, a actor, c Case) {
	paths, exact := w.varsFiles(t, c)
	w.Open = w.Open || len(paths) == 0 && c.Reach != Never
	for _, path := range paths {
		loaded, err := w.project.Files.LoadVars(path)
		if err != nil && (exact || slices.ContainsFunc([]string{".yml", ".yaml"}, func(ext string) bool { return strings.HasSuffix(path, ext) })) {
			w.fail(err)
		}
		if w.Loaded != nil {
			w.Loaded(loaded)
		}
		if name := t.Args.Text("name"); name != "" {
			w.Open = w.Open || value.HasTemplateSyntax(name)
			scoped := value.NewDict(1)
			scoped.Put(value.Entry{Key: name, Value: loaded.Clone(), At: t.Args.Entry("name").At})
			loaded = scoped
		}
		if c.Reach == Never {
			continue
		}
		for _, e := range loaded.Entries() {
			b := vars.Binding{Raw: e.Value, At: e.At, Source: vars.SourceIncluded}
			if !exact || c.Reach != Sure || t.Args.Has("hash_behaviour") {
				b.Raw, b.Taint = nil, vars.Untrusted
				w.Setters[e.At] = Setter{Task: t, Written: e.Value, Reach: Maybe}
			}
			w.set(t, a, value.Str(e.Key), b)
		}
	}
}

func (w *Walker) groupBy(t *expand.Task, a actor, c Case) {
	key, parents := c.Value(t.Args.Get("key")), c.Value(t.Args.Get("parents"))
	if !key.Settled() || !parents.Settled() || c.Reach != Sure {
		w.regrouped, w.Open = true, true
		return
	}
	defer w.project.Vars.InventoryChanged()
	err := w.project.Inventory.Change(func(inv *inventory.Builder) error {
		group := inv.Group(strings.ReplaceAll(value.Str(key.Value), " ", "-"))
		for _, host := range a.hosts() {
			inv.Join(group, host)
		}
		for _, parent := range value.Strings(cmp.Or[any](parents.Value, "all")) {
			if _, err := inv.Nest(inv.Group(parent), group, t.At); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		w.fail(diag.Locate(err, t.At))
	}
	// The hosts like it have their own values, and so may have other keys.
	w.regrouped = w.regrouped || len(a.like) > 0 && t.LoopKey == "" && value.HasTemplateSyntax(t.Args.Text("key"))
}

func (w *Walker) meta(t *expand.Task, a actor, c Case) {
	switch t.Args.Text(spec.RawParams) {
	case "end_host":
		w.ended[a.Host] = max(w.ended[a.Host], c.Reach)
	case "end_play", "end_batch", "end_role":
		for _, other := range w.cast {
			w.ended[other.Host] = max(w.ended[other.Host], Maybe)
		}
	case "refresh_inventory":
		w.regrouped, w.Open = true, true
	}
}
