package preview

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// notice is a notification that a host may get. With no name, it may be any.
type notice struct {
	host *inventory.Host
	name string
}

// HandlerNames lists what notifies a handler. complete is false if something else may.
func (w *Walker) HandlerNames(t *expand.Task) (names []string, complete bool) {
	scope, err := w.project.Vars.Scope(nil, &t.Context.Vars)
	if err != nil {
		return nil, false
	}
	name, topics := Case{Scope: scope}.Value(t.RawName()), Case{Scope: scope}.Value(t.Keywords.Get("listen"))
	text, _ := name.Value.(string)
	return append(t.HandlerAliases(text), value.Strings(topics.Value)...), name.Settled() && topics.Settled()
}

func (w *Walker) notify(v *Visit) {
	notify := v.Task.Keyword(expand.Notify)
	for _, c := range v.Cases {
		if notify == nil || c.Reach == Never {
			continue
		}
		outcome := c.Value(expand.Innermost(notify.Value))
		if !outcome.Settled() {
			w.notices[notice{host: c.Host}] = true
		}
		for _, name := range value.Strings(outcome.Value) {
			w.notices[notice{c.Host, name}] = true
		}
	}
}

// notified returns the actors with the reach that they have at a handler.
func (w *Walker) notified(t *expand.Task, actors []actor) []actor {
	names, complete := w.HandlerNames(t)
	actors = limited(actors, Maybe)
	for i, a := range actors {
		if complete && !slices.ContainsFunc(append(names, ""), func(name string) bool { return w.notices[notice{a.Host, name}] }) {
			actors[i].reach = Never
		}
	}
	return actors
}
