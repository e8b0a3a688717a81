package expand

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/py/re"
)

// staticView evaluates what it can of a task before any host runs it.
type staticView struct {
	*Task
	scope     *vars.Scope // of the inventory's first host; nil if that cannot be had
	unsettled []string    // the variables that earlier tasks of its role will have set
}

func newStaticView(t *Task, unsettled []string) staticView {
	manager := t.Play.planner.Vars
	scope, err := manager.Scope(nil, &t.Context.Vars)
	if hosts := manager.Inventory.Hosts(); len(hosts) > 0 {
		scope, err = manager.Scope(hosts[0], &t.Context.Vars)
	}
	if err != nil {
		return staticView{Task: t}
	}
	return staticView{t, scope, unsettled}
}

func peek(scope *vars.Scope, raw any) (any, bool) {
	if scope == nil || !HasTemplate(raw) {
		return raw, !HasTemplate(raw)
	}
	v, _, err := scope.Overlay(value.DictOf("gplay_peeked", raw), 0).Peek("gplay_peeked")
	return v, err == nil
}

// values gives raw's value for each item of the task's loop. known is false if one cannot be told.
func (v staticView) values(raw any) (values []any, known bool) {
	if HasTemplate(raw) {
		read := v.reach(templating.References(value.NewList(raw, v.Keywords.Get(v.LoopKey)))).names
		if slices.ContainsFunc(read, func(name string) bool { return re.FnmatchAny(name, v.unsettled) }) {
			return nil, false
		}
	}
	if single, known := peek(v.scope, raw); known || v.scope == nil || !slices.Contains([]string{"loop", "with_items", "with_list"}, v.LoopKey) {
		return []any{single}, known
	}
	loop, _ := peek(v.scope, v.Keywords.Get(v.LoopKey))
	items, isList := value.Items(loop)
	for _, item := range items {
		one, known := peek(v.scope.Overlay(value.DictOf(v.LoopVariable(), item), 0), raw)
		if !known {
			return nil, false
		}
		values = append(values, one)
	}
	return values, isList
}

// texts gives the values of an option under any of its names, as text.
func (v staticView) texts(names ...string) (texts []string, known bool) {
	for _, name := range names {
		if raw := v.Args.Get(name); raw != nil {
			values, known := v.values(raw)
			return value.FlatStrings(value.NewList(values...)), known
		}
	}
	return nil, len(v.ArgsTemplates) == 0
}

// reached is all that some text leads to through variables.
type reached struct {
	names   []string
	texts   []string // their definitions, as written and as far as they can be evaluated
	looksUp bool
}

var lookupCall = regexp.MustCompile(`\b(lookup|query|q)\s*\(|\{%-?\s*(include|import|from|extends)\b`)

func (v staticView) reach(references []templating.Reference) (r reached) {
	seen := map[string]bool{}
	for i := 0; i < len(references); i++ {
		name := references[i].Name
		if name == "hostvars" || name == "vars" {
			for _, step := range references[i].Path {
				references = append(references, templating.Reference{Name: step})
			}
			r.looksUp = r.looksUp || len(references[i].Path) == 0
			continue
		} else if seen[name] {
			continue
		}
		seen[name], r.names = true, append(r.names, name)
		if v.scope == nil {
			continue
		}
		if binding, bound := v.scope.Binding(name); bound && binding.Source != vars.SourceMagic {
			references = append(references, templating.References(binding.Raw)...)
			r.note(binding.Raw)
			evaluated, _ := peek(v.scope, binding.Raw)
			r.note(evaluated)
		}
	}
	return r
}

func (r *reached) note(raw any) {
	for _, leaf := range value.Leaves[any](raw) {
		if template, isTemplate := leaf.(*value.Template); isTemplate {
			r.texts, r.looksUp = append(r.texts, template.Source), r.looksUp || lookupCall.MatchString(template.Source)
		} else if text, isText := leaf.(string); isText {
			r.texts = append(r.texts, text)
		}
	}
}

// source is what the content of a copy or a template is made from.
func (v staticView) source() reached {
	raw := value.NewList(v.Args.Get("content"))
	if v.Is(spec.RendersSource) {
		names, known := v.texts("src")
		for _, name := range names {
			path := name
			if !filepath.IsAbs(name) {
				path = filepath.Join(v.Role.Path, "templates", name)
			}
			text, err := v.Play.planner.Files.Read(path)
			raw.Items, known = append(raw.Items, value.Trusted(string(text), v.At)), known && err == nil
		}
		if !known {
			return reached{looksUp: true}
		}
	}
	references := templating.References(raw)
	if len(references) > 0 && v.LoopKey != "" {
		raw.Items = append(raw.Items, v.Keywords.Get(v.LoopKey))
		references = templating.References(raw)
	}
	r := v.reach(references)
	r.note(raw)
	return r
}
