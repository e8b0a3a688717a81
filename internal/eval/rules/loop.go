package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// LoopControl is a task's loop_control, with what holds for the whole loop evaluated.
type LoopControl struct {
	Variable, indexVar string
	Pause              time.Duration
	extended, allItems bool
	Label              *value.Entry
	BreakWhen          []playbook.Item
}

// LoopControlOf evaluates it.
func LoopControlOf(t *expand.Task, scope *vars.Scope) (LoopControl, error) {
	written, k := t.Keywords.Dict("loop_control"), Keywords{Scope: scope}
	control := LoopControl{
		Variable:  k.Text(written.Entry("loop_var"), "item"),
		indexVar:  k.Text(written.Entry("index_var"), ""),
		extended:  k.Bool(written.Entry("extended"), false),
		allItems:  k.Bool(written.Entry("extended_allitems"), true),
		BreakWhen: playbook.ItemsOf(written, "break_when"),
	}
	if written.Get("label") != nil {
		control.Label = written.Entry("label")
	}
	control.Pause = time.Duration(k.Float(written.Entry("pause"), 0) * float64(time.Second))
	if jinja.Awaits(k.Err) != "" { // a plan makes no pause
		return control, nil
	}
	return control, k.Err
}

// Variables returns those that the loop binds for one of its items.
func (c *LoopControl) Variables(items []any, i int) *value.Dict {
	bound := value.DictOf(c.Variable, items[i], "ansible_loop_var", c.Variable)
	if c.indexVar != "" {
		bound.Update(value.DictOf(c.indexVar, i, "ansible_index_var", c.indexVar))
	}
	if c.extended {
		bound.Set("ansible_loop", loopDetails(items, i, c.allItems))
	}
	return bound
}

// Lookup runs the lookup of a with_ loop, on terms that are already evaluated.
type Lookup func(env templating.Env, name string, terms []any, options *value.Dict) ([]any, error)

// LoopItems returns the items of a task's loop.
func LoopItems(t *expand.Task, scope *vars.Scope, lookup Lookup) ([]any, error) {
	raw := t.Keywords.Get(t.LoopKey)
	name, isLookup := strings.CutPrefix(t.LoopKey, "with_")
	var options *value.Dict
	var v any
	var err error
	if playbook.ShortName(name) == "first_found" {
		options = value.DictOf(lookups.SubfolderOption, t.SearchedFolder())
		v = value.MapLeaves(raw, func(leaf any) any { // a candidate that is undefined is passed over
			resolved, leafErr := scope.Engine().Resolve(leaf, scope)
			err = cmp.Or(err, leafErr)
			return resolved
		})
	} else {
		v, err = scope.ValueToHold(raw)
	}
	if err != nil {
		return nil, err
	}
	if jinja.IsUnforeseen(v) {
		return nil, v.(*jinja.Undefined)
	}
	items, isList := value.Items(v)
	if !isLookup && !isList {
		return nil, diag.Errorf(diag.Pos{}, "Invalid data passed to 'loop', it requires a list, got a %s", value.TypeName(v)).
			WithHint("For a lookup, use query() or wantlist=True. For a mapping, use dict2items.")
	} else if !isLookup {
		return asLists(items), nil
	}
	if keys, isMapping := v.(*value.Dict); isMapping && playbook.ShortName(name) == "items" && !t.Play.Level().NativeTemplates {
		items, _ = value.Items(value.From(keys.Names()))
	} else if isMapping && t.Play.Level().ListLookupsRefuseDicts && slices.Contains([]string{"list", "indexed_items"}, playbook.ShortName(name)) {
		return nil, diag.Errorf(diag.Pos{}, "with_%s expects a list", playbook.ShortName(name))
	} else if !isList {
		items = []any{v}
	}
	if evaluatesTermsAgain(t, playbook.ShortName(name)) {
		if items, err = scope.Engine().Terms(items, scope); err != nil {
			return nil, err
		}
	}
	if items, err = lookup(scope, name, items, options); err != nil {
		if failure, isNative := errors.AsType[*lookups.Error](err); isNative {
			err = failure.Cause
		}
		return nil, err
	}
	v, err = scope.Engine().FinalizeAsFarAsKnown(value.NewList(items...))
	items, _ = value.Items(v)
	return asLists(items), err
}

// evaluatesTermsAgain reports whether the templates of keys count among the terms of a with_ loop.
func evaluatesTermsAgain(t *expand.Task, lookup string) bool {
	if !t.Play.Level().NativeTemplates {
		return slices.Contains([]string{"nested", "together", "subelements", "cartesian", "flattened"}, lookup)
	}
	_, isOneTemplate := t.Keywords.Get(t.LoopKey).(*value.Template)
	return isOneTemplate
}

// asLists turns the items that are tuples, such as zip's, into lists.
func asLists(items []any) []any {
	items = slices.Clone(items)
	for i, item := range items {
		if tuple, isTuple := item.(value.Tuple); isTuple {
			items[i] = value.NewList(asLists(tuple)...)
		}
	}
	return items
}

func loopDetails(items []any, i int, allItems bool) *value.Dict {
	n := len(items)
	details := value.DictOf("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
	if allItems {
		details.Set("allitems", value.NewList(items...))
	}
	if i < n-1 {
		details.Set("nextitem", items[i+1])
	}
	if i > 0 {
		details.Set("previtem", items[i-1])
	}
	return details
}
