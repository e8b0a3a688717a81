package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
)

// With a Focus, up to this many hosts are each walked themselves.
const fewHosts = 16

// actor is a host that is walked for itself and for the hosts like it, so that a thousand workers cost no more than one.
type actor struct {
	*inventory.Host
	like   []*inventory.Host
	reach  Reach
	course *course
}

// course is how far an actor is in a play: at the least, and at the most.
type course struct {
	certain, possible rules.Progress
	notifications     []string // since the last flush that was sure to happen
	ended             Reach    // by a meta action
	told              bool     // to end, by one whose conditions hold
}

// reachOf returns how surely the actor gets to a task, before its conditions.
func (a actor) reachOf(t *expand.Task) Reach {
	switch {
	case t.Deselected || a.course.certain.Passes(t):
		return Never
	case a.course.possible.Passes(t):
		return min(a.reach, Sure-a.course.ended, Maybe)
	}
	return min(a.reach, Sure-a.course.ended)
}

// record notes something that happens to the actor with a reach.
func (a actor) record(reach Reach, step func(*rules.Progress)) {
	if reach != Never {
		step(&a.course.possible)
	}
	if reach == Sure {
		step(&a.course.certain)
	}
}

// actors returns a play's hosts. There is always one, if only to read the play with.
func (w *Walker) actors(play *expand.Play) []actor {
	inv, reach := w.project.Inventory, Sure
	hosts, _, err := w.project.PlayHosts(play)
	if len(hosts) == 0 {
		reach, hosts = Never, inv.Hosts()
		// With no inventory, any play may have hosts, and they may bring any variable.
		if err != nil || w.regrouped || len(hosts) == 0 {
			reach, w.Open = Maybe, true
		}
	}
	if len(hosts) == 0 {
		hosts = []*inventory.Host{inv.Host("localhost")}
		w.doubtInPlay("groups", "group_names", "hostvars")
	}
	names := inventory.Names(hosts)
	listed := func() []string { return names }
	rules.SetPlayHosts(w.live, listed, listed)
	rules.SetBatchHosts(w.live, listed)
	if reach != Sure || w.regrouped {
		w.doubtInPlay("ansible_play_hosts_all")
	}
	if reach != Sure || w.regrouped || play.Keywords.Has("serial") || play.Keywords.Has("order") {
		w.doubtInPlay(rules.RemainingHosts...)
	}
	if ordered, err := w.project.InPlayOrder(play, hosts); err == nil && play.Keywords.Get("order") != "shuffle" {
		hosts = ordered
	}
	var actors []actor
	index := map[string]int{}
	w.order = map[string]int{}
	for position, host := range hosts {
		kind := host.Name
		if w.order[host.Name] = position; host != w.Focus && (w.Focus == nil || len(hosts) > fewHosts) {
			kind = w.kindOf(host, play)
		}
		if run := w.project.Vars.Believes; run != nil && reach == Sure {
			kind += systemOf(run.Facts(host.Name))
		}
		if i, known := index[kind]; known {
			actors[i].like = append(actors[i].like, host)
		} else {
			index[kind], actors = len(actors), append(actors, actor{Host: host, reach: reach, course: &course{}})
		}
	}
	if w.Focus != nil && len(actors) < len(hosts) { // a condition may tell the hosts of one actor apart
		w.doubt("hostvars")
	}
	return actors
}

// kindOf is the same for hosts that have the same groups and system, and whose variables have the same names.
func (w *Walker) kindOf(host *inventory.Host, play *expand.Play) string {
	view, err := w.project.Inventory.View(host, play.Place().Play.BaseDir)
	if err != nil {
		return host.Name
	}
	kind := value.Strings(view.GroupNames)
	for _, layer := range view.Layers {
		if layer.OfHost {
			kind = append(kind, layer.Vars.Names()...)
		}
	}
	facts := w.project.Vars.Facts(host.Name) // from the cache
	kind = append(kind, value.Map([]string{"distribution", "distribution_version", "os_family", "architecture"}, facts.Text)...)
	return fmt.Sprintf("%q", kind)
}

// systemOf has the facts by which playbooks usually tell hosts apart.
func systemOf(facts *value.Dict) string {
	return strings.Join(value.Map([]string{"distribution", "distribution_version", "architecture", "virtualization_type"}, facts.Text), " ")
}

// limited returns the actors with no more than a reach.
func limited(actors []actor, most Reach) []actor {
	actors = slices.Clone(actors)
	for i := range actors {
		actors[i].reach = min(actors[i].reach, most)
	}
	return actors
}

func (v *Visit) countOf(host *inventory.Host) int {
	return len(value.Filter(v.Cases, func(c Case) bool { return c.Host == host }))
}

// casesOf returns the cases in which a host may run the task.
func (v *Visit) casesOf(host *inventory.Host) []Case {
	return value.Filter(v.Cases, func(c Case) bool { return c.Host == host && c.Reach != Never })
}
