package preview

import (
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// actor is a host that is walked for itself and for the hosts like it, so that a thousand workers cost no more than one.
type actor struct {
	*inventory.Host
	like  []*inventory.Host
	reach Reach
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
	}
	names := inventory.Names(hosts)
	play.Place().Play.SetMagic(value.DictOf("play_hosts", names))
	if !play.Keywords.Has("serial") {
		play.Place().Play.SetMagic(value.DictOf("ansible_play_hosts", names, "ansible_play_hosts_all", names, "ansible_play_batch", names))
	}
	var actors []actor
	index := map[string]int{}
	for _, host := range hosts {
		kind := w.kindOf(host, play)
		if i, known := index[kind]; known {
			actors[i].like = append(actors[i].like, host)
		} else {
			index[kind], actors = len(actors), append(actors, actor{Host: host, reach: reach})
		}
	}
	return actors
}

// kindOf is the same for hosts that have the same groups and whose variables have the same names.
func (w *Walker) kindOf(host *inventory.Host, play *expand.Play) string {
	view, err := w.project.Inventory.View(host, play.Place().Play.BaseDir)
	if err != nil || host == w.Focus {
		return host.Name
	}
	kind := value.Strings(view.GroupNames)
	for _, layer := range view.Layers {
		if layer.OfHost {
			kind = append(kind, layer.Vars.Names()...)
		}
	}
	return fmt.Sprintf("%q", kind)
}

// limited returns the actors with no more than a reach.
func limited(actors []actor, most Reach) []actor {
	actors = slices.Clone(actors)
	for i := range actors {
		actors[i].reach = min(actors[i].reach, most)
	}
	return actors
}

func (a actor) hosts() []*inventory.Host { return append([]*inventory.Host{a.Host}, a.like...) }

// casesOf returns the cases in which a host may run the task.
func (v *Visit) casesOf(host *inventory.Host) []Case {
	return slices.DeleteFunc(slices.Clone(v.Cases), func(c Case) bool { return c.Host != host || c.Reach == Never })
}
