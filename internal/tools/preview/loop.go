package preview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// A longer loop is walked as one whose items are not known.
const maxItems = 200

// shapingLookups only rearrange their terms.
var shapingLookups = strings.Fields("dict flattened indexed_items items list nested sequence subelements together")

func withItem(t *expand.Task, c Case, item any, known bool) Case {
	control, _ := rules.LoopControlOf(t, c.Scope) // a run fails on it before the first item
	control.Variable = cmp.Or(control.Variable, t.LoopVariable())
	loop := vars.Layer{Vars: control.Variables([]any{item}, 0)}
	if written := t.Keywords.Dict("loop_control"); !known || written.Has("index_var") || written.Has("extended") { // its place among the items is not known
		loop.Taint = vars.Untrusted
	}
	return c.with(loop)
}

func (c Case) with(loop vars.Layer) Case {
	c.loop, c.Scope = loop, c.Scope.Overlay(loop.Vars, loop.Taint)
	return c
}

// loop returns a case for each item, and one that is never reached if there is none.
func loop(t *expand.Task, base Case, outcome Outcome) []Case {
	items, isList := value.Items(outcome.Value)
	switch {
	case outcome.Known && outcome.Err != nil:
	case !outcome.Known || !isList || len(items) > maxItems || outcome.Secret:
		if !outcome.Known || len(items) == 0 {
			base.Reach = min(base.Reach, Maybe)
		}
		return writtenItems(t, base)
	case len(items) == 0:
		base.Reach = Never
	default:
		cases := make([]Case, len(items))
		control, _ := rules.LoopControlOf(t, base.Scope) // a run fails on it before the first item
		for i := range items {
			if i == 1 {
				base = base.afterItem(t, control)
			}
			cases[i] = base.with(vars.Layer{Vars: control.Variables(items, i)})
		}
		return cases
	}
	return []Case{withItem(t, base, nil, false)}
}

// afterItem returns the case as the items after the first see it.
func (c Case) afterItem(t *expand.Task, control rules.LoopControl) Case {
	if len(control.BreakWhen) > 0 {
		c.Reach = min(c.Reach, Maybe)
	}
	if t.ResultName() != "" || t.Is(spec.SetsVariables) {
		return c.AfterTask(t)
	}
	return c
}

// writtenItems takes a list that is written out item by item, since one that needs a fact says nothing of the others.
func writtenItems(t *expand.Task, base Case) []Case {
	cases := []Case{withItem(t, base, nil, false)}
	written, _ := value.Items(t.Keywords.Get(t.LoopKey))
	if t.LoopKey != "loop" && t.LoopKey != "with_items" {
		return cases
	}
	for _, raw := range written {
		outcome := base.Value(raw)
		if _, isList := outcome.Value.(*value.List); outcome.Settled() && !outcome.Secret && !isList {
			cases = append(cases, withItem(t, base, outcome.Value, true))
		}
	}
	return cases
}

func (w *Walker) items(t *expand.Task, c Case) Outcome {
	name, isLookup := strings.CutPrefix(t.LoopKey, "with_")
	if name = playbook.ShortName(name); isLookup && name != "first_found" && !slices.Contains(shapingLookups, name) {
		terms := c.Value(t.Keywords.Get(t.LoopKey))
		return Outcome{Err: terms.Err, Known: terms.Known && terms.Err != nil}
	}
	return Try(c.Scope, func() (any, error) {
		items, err := rules.LoopItems(t, c.Scope, w.project.RunLookup)
		return value.NewList(items...), err
	})
}
