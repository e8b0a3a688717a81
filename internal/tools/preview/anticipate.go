package preview

import (
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
)

func isMeta(t *expand.Task, action string) bool {
	return t.Is(spec.Steers) && t.Args.Text(spec.RawParams) == action
}

// foreseenInclusions lists what an include that is still ahead may load, going by the variables as they are now.
func (w *Walker) foreseenInclusions(t *expand.Task) []expand.Inclusion {
	inclusions, complete := t.PossibleInclusions()
	if complete {
		return inclusions
	}
	hosts, met := w.project.Inventory.Hosts(), map[string]bool{}
	for _, host := range hosts[:min(len(hosts), fewHosts)] {
		scope, _ := w.project.Vars.Scope(host, &t.Context.Vars) // reported when the include is reached
		if scope == nil {
			continue
		}
		for _, found := range w.targets(t, Case{Host: host, Scope: scope, Reach: Maybe}) {
			if !met[found.key()] {
				met[found.key()], inclusions = true, append(inclusions, found.Inclusion)
			}
		}
	}
	return inclusions
}

// goApart notes that the hosts are not in step among some tasks, nor among what those include.
func (w *Walker) goApart(tasks []*expand.Task) {
	if w.apart = true; len(w.order) > 1 {
		expand.Foresee(tasks, w.foreseenInclusions, w.anticipate)
	}
}

// anticipate doubts what a host that is ahead of the others may have done to them with a task.
func (w *Walker) anticipate(t *expand.Task) {
	if len(w.order) < 2 {
		return
	}
	if t.Is(spec.Steers) {
		w.doubtInPlay(rules.RemainingHosts...)
	}
	if isMeta(t, "end_play") {
		for _, later := range w.cast[1:] {
			later.course.ended = max(later.course.ended, Maybe)
		}
	}
	sets, joins := t.Is(spec.SetsVariables|spec.LoadsVariables), t.Is(spec.JoinsGroup|spec.AddsHost)
	if sets {
		w.doubtInPlay("hostvars")
	}
	if !joins && !(sets && bindsOnOthers(t)) {
		return
	}
	for _, a := range w.cast {
		scope := w.scope(a.Host, &t.Context.Vars)
		if scope == nil {
			continue
		}
		for _, s := range w.effects(&Visit{Task: t}, a, Case{Host: a.Host, Scope: scope, Reach: Maybe}) {
			w.bindUnknown(w.cast, s.Name, s.Binding, s.Setter)
		}
	}
}

// bindsOnOthers reports whether a task may set its variables on hosts that do not run it.
func bindsOnOthers(t *expand.Task) bool {
	return t.Keyword(expand.RunOnce) != nil || t.Keyword(expand.DelegateFacts) != nil
}
