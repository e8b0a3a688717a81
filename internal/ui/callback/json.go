package callback

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// jsonCallback is ansible.posix.json: one document after each playbook.
type jsonCallback struct {
	console  *console.Console
	settings *config.Settings

	plays []any
	play  *value.Dict
	tasks map[*event.TaskStart]*value.Dict
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") }

// describedAs is the heading of a play or a task.
func describedAs(name string, at diag.Pos) *value.Dict {
	return value.DictOf("name", name, "path", at.String(), "duration", value.DictOf("start", timestamp()), "id", newUUID())
}

func newUUID() string {
	var id [16]byte
	rand.Read(id[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func (j *jsonCallback) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.PlayStart:
		j.play = value.DictOf("play", describedAs(e.Name, e.Play.At), "tasks", value.NewList())
		j.plays, j.tasks = append(j.plays, j.play), map[*event.TaskStart]*value.Dict{}
	case *event.TaskStart:
		j.tasks[e] = value.DictOf("task", describedAs(e.Name, e.Task.At), "hosts", value.NewDict(len(e.Hosts)))
		list := j.play.Get("tasks").(*value.List)
		list.Items = append(list.Items, j.tasks[e])
	case *event.Result:
		if !e.IsItem {
			j.record(e)
		}
	case *event.Recap:
		j.print(e)
	}
}

func (j *jsonCallback) record(r *event.Result) {
	data := r.Whole().Drop("failed", "skipped")
	if r.Status == event.Failed || r.Status == event.Skipped {
		data.Set(string(r.Status), true)
	}
	if data.Set("action", r.Task.Task.Action); !r.Looped && !r.NoLog {
		data.Set("_ansible_no_log", false)
	}
	if isShown(r) {
		data.Set("_ansible_verbose_always", true)
	}
	task, now := j.tasks[r.Task], timestamp()
	task.Dict("hosts").Set(r.Host, data)
	task.Dict("task").Dict("duration").Set("end", now)
	j.play.Dict("play").Dict("duration").Set("end", now)
}

func (j *jsonCallback) print(recap *event.Recap) {
	stats := value.NewDict(len(recap.Hosts))
	for host, n := range recap.Hosts {
		stats.Set(host, countsByName(n, "failures"))
	}
	custom, global := value.NewDict(0), value.NewDict(0)
	if j.settings.ShowCustomStats {
		custom, global = recap.Custom.Clone().Drop("_run"), recap.Custom.Dict("_run").Clone()
	}
	document := value.DictOf("plays", value.NewList(j.plays...), "stats", stats, "custom_stats", custom, "global_custom_stats", global)
	style := value.JSONStyle{Multiline: j.settings.JSONIndent > 0, Indent: fmt.Sprintf("%*s", j.settings.JSONIndent, ""), SortKeys: true, ASCII: true}
	j.console.Println(console.Plain, value.JSON(document, style))
}

func countsByName(n event.Counts, failed string) *value.Dict {
	return value.DictOf("ok", n.OK, "changed", n.Changed, "unreachable", n.Unreachable, failed, n.Failed,
		"skipped", n.Skipped, "rescued", n.Rescued, "ignored", n.Ignored)
}
