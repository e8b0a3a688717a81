package callback

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// awxName is the stdout callback that ansible-runner asks for, and so AWX.
const awxName = "awx_display"

// awxCallback turns a run's events into ansible-runner's job events. Each has for its text what
// another stdout callback prints.
type awxCallback struct {
	stream   *awxStream
	shown    event.Observer
	console  *console.Console
	settings *config.Settings
	adHoc    bool

	ids     map[any]string // of plays and tasks
	starts  map[any]int    // how often each has started
	started map[string]hostTurn
}

// hostTurn is a host's latest start.
type hostTurn struct {
	at       time.Time
	implicit bool
}

func newAWX(c *console.Console, s *config.Settings) *awxCallback {
	env := s.Environ.OrProcess()
	a := &awxCallback{
		stream: newAWXStream(c, env), console: c, settings: s, adHoc: env.Get("AD_HOC_COMMAND_ID") != "",
		ids: map[any]string{}, starts: map[any]int{}, started: map[string]hostTurn{},
	}
	inner := *s
	if inner.StdoutCallback = env.Get("ORIGINAL_STDOUT_CALLBACK"); inner.StdoutCallback == "" || inner.StdoutCallback == awxName {
		if inner.StdoutCallback = "default"; a.adHoc {
			inner.StdoutCallback = "minimal"
		}
	}
	var isBuiltIn bool
	if a.shown, isBuiltIn = stdoutCallback(c, &inner); !isBuiltIn {
		c.Warning(&diag.Error{Msg: "gplay does not implement the stdout callback '" + inner.StdoutCallback + "' under " + awxName + ", and uses the default one"})
	}
	return a
}

func (a *awxCallback) Close() error {
	a.stream.end()
	return nil
}

func (a *awxCallback) Observe(e event.Event) {
	show := func() { a.shown.Observe(e) }
	switch e := e.(type) {
	case *event.PlaybookStart:
		id := newUUID()
		a.stream.enter(inPlaybook, value.DictOf("playbook", e.Playbook.Path, "playbook_uuid", id))
		a.stream.emit("playbook_on_start", value.DictOf("uuid", id), show)
	case *event.Prompt:
		a.stream.emit("playbook_on_vars_prompt", promptFields(e, a.console.Redact), show)
	case *event.PlayStart:
		a.playStart(e)
	case *event.TaskStart:
		a.taskStart(e)
	case *event.HostStart:
		a.started[e.Host] = hostTurn{time.Now(), e.Implicit}
		a.stream.emit("runner_on_start", a.onHost(e.Task, e.Host), show)
	case *event.Result:
		a.result(e)
	case *event.Retry:
		a.stream.emit("runner_retry", a.withResult(&e.Result), show)
	case *event.AsyncPoll:
		data := a.withResult(&e.Result)
		data.Set("jid", e.Job)
		a.stream.emit("runner_on_async_"+jobState(e), data, show)
	case *event.Included:
		a.stream.emit("playbook_on_include", value.DictOf("included_file", e.Target), show)
	case *event.Notified:
		a.stream.emit("playbook_on_notify", value.DictOf("host", e.Host, "handler", a.console.Redact(e.Name)), show)
	case *event.NoHostsLeft:
		a.stream.emit("playbook_on_no_hosts_remaining", value.NewDict(1), show)
	case *event.Recap:
		a.stream.enter(inPlay, nil)
		a.stream.begin("playbook_on_stats", awxStats(e)) // left open, so that its text has the failure report
		show()
	default:
		show()
	}
}

// promptFields are in the order of the arguments of Ansible's callbacks.
func promptFields(e *event.Prompt, hide event.Mask) *value.Dict {
	return value.DictOf("varname", e.Name, "private", e.Private, "prompt", hide(e.Text), "encrypt", e.Encrypt, "confirm", e.Confirm,
		"salt_size", e.SaltSize, "salt", hide.Data(e.Salt), "default", hide.Data(e.Default), "unsafe", e.Unsafe)
}

// idOf is the same each time that a play or a task starts.
func (a *awxCallback) idOf(part any) string {
	if a.ids[part] == "" {
		a.ids[part] = newUUID()
	}
	return a.ids[part]
}

// nextStart numbers the starts after the first, as of a play's batches.
func (a *awxCallback) nextStart(part any) string {
	if a.starts[part]++; a.starts[part] > 1 {
		return a.idOf(part) + "_" + strconv.Itoa(a.starts[part])
	}
	return a.idOf(part)
}

func (a *awxCallback) playStart(e *event.PlayStart) {
	if a.adHoc {
		return
	}
	delete(a.ids, e.Play.Gather) // to Ansible, each batch has a new such task
	delete(a.starts, e.Play.Gather)
	written := e.Play.Keywords.Get("hosts")
	pattern := strings.Join(e.Terms, ",")
	if !expand.HasTemplate(written) {
		pattern = strings.Join(value.Strings(written), ",")
	}
	id, name := a.nextStart(e.Play), cmp.Or(a.console.Redact(e.Name), pattern)
	a.stream.enter(inPlay, value.DictOf("play", name, "play_uuid", id, "play_pattern", pattern))
	heading, none := *e, len(e.Hosts) == 0
	_, saysNone := a.shown.(*defaultCallback)
	if none && saysNone {
		heading.Hosts = []string{""} // that there are none is the next event's text
	}
	a.stream.emit("playbook_on_play_start", value.DictOf("name", name, "pattern", pattern, "uuid", id), func() { a.shown.Observe(&heading) })
	if none {
		a.stream.emit("playbook_on_no_hosts_matched", value.NewDict(1), func() {
			if saysNone {
				a.console.Println(console.Cyan, noHostsMatched)
			}
		})
	}
}

func (a *awxCallback) taskStart(e *event.TaskStart) {
	if a.stream.enter(inTask, a.describe(e)); a.adHoc {
		return
	}
	id := a.nextStart(e.Task)
	data := value.DictOf("name", a.console.Redact(e.Name), "is_conditional", e.Task.Handler, "uuid", id)
	if e.Task.Handler {
		data.Set("uuid", a.idOf(e.Task))
	}
	a.stream.emit("playbook_on_task_start", data, func() { a.shown.Observe(e) })
}

// describe gives the fields that every event of a task has.
func (a *awxCallback) describe(e *event.TaskStart) *value.Dict {
	t, name := e.Task, a.console.Redact(e.Name)
	if t.IncludesRole() && t.Keywords.Text("name") == "" {
		name = t.Action
	} else if t.Role != nil && !t.IncludesRole() {
		name = strings.TrimPrefix(name, t.Role.FullName()+" : ")
	}
	fields := value.DictOf("task", name, "task_uuid", a.idOf(t), "task_action", t.Action,
		"resolved_action", cmp.Or(t.Module.FullName, t.Action), "task_args", "", "task_path", t.At.String())
	if t.Module.Kind == routing.Flow && !t.Play.Level().IncludesResolved {
		fields.Set("resolved_action", nil)
	}
	if a.settings.DisplayArgs && !mayBeNoLog(t, a.settings) {
		fields.Set("task_args", a.console.Redact(argumentsText(t.Args)))
	}
	if t.Role != nil {
		if fields.Set("role", t.Role.Name); t.Role.FullName() != t.Role.Name {
			fields.Set("resolved_role", t.Role.FullName())
		}
	}
	return fields
}

// onHost names the task again, since under the free strategy it may not be the latest to start.
func (a *awxCallback) onHost(task *event.TaskStart, host string) *value.Dict {
	data := a.describe(task)
	data.Set("host", host)
	return data
}

func (a *awxCallback) withResult(r *event.Result) *value.Dict {
	data, res := a.onHost(r.Task, r.Host), r.Whole().Drop("failed", "skipped")
	if facts := res.Dict("ansible_facts"); facts != nil && r.Module.Is(spec.GathersFacts) {
		res.Set("ansible_facts", facts.Clone().Drop("ansible_env")) // it has the job's credentials
	}
	if level := r.Task.Task.Play.Level(); level.BareCensorship && r.NoLog {
		res = value.DictOf("censored", res.Get("censored"))
	} else if level.LossHasException && r.Status == event.Unreachable {
		res.Set("exception", wire.NoTraceback)
	}
	if !r.NoLog {
		if res.Set("_ansible_no_log", false); r.IsItem {
			res.Set("_ansible_item_label", r.Label)
		}
		if r.Shown {
			res.Set("_ansible_verbose_always", true)
		}
	}
	data.Set("res", res)
	return data
}

func (a *awxCallback) result(r *event.Result) {
	shown := *r
	if r.Diff && r.Status == event.OK && (r.IsItem || r.Data.Has("diff")) {
		data := a.onHost(r.Task, r.Host)
		data.Set("diff", r.Whole().Get("diff"))
		a.stream.emit("runner_on_file_diff", data, func() { printDiffs(a.console, r, a.settings) })
		shown.Diff = false
	}
	data, status := a.withResult(r), r.Status
	if r.IsItem {
		if status == event.Unreachable {
			status = event.Failed
		}
		a.stream.emit("runner_item_on_"+string(status), data, func() { a.shown.Observe(&shown) })
		return
	}
	data.Update(value.DictOf("remote_addr", r.Host, "start", nil, "end", nil, "duration", nil))
	if turn, started := a.started[r.Host]; started {
		end := time.Now()
		data.Update(value.DictOf("start", awxTime(turn.at), "end", awxTime(end), "duration", end.Sub(turn.at).Seconds()))
		if turn.implicit {
			data.Set("remote_addr", "127.0.0.1")
		}
	}
	if data.Set("event_loop", nil); strings.HasPrefix(r.Task.Task.LoopKey, "with_") {
		data.Set("event_loop", strings.TrimPrefix(r.Task.Task.LoopKey, "with_"))
	}
	switch status {
	case event.Skipped:
		data.Delete("res")
	case event.Unreachable:
		data.Delete("event_loop")
	case event.Failed:
		if data.Set("ignore_errors", nil); r.Task.Task.Keyword(expand.IgnoreErrors) != nil {
			data.Set("ignore_errors", r.Ignored)
		}
	case event.OK:
	}
	a.stream.emit("runner_on_"+string(status), data, func() { a.shown.Observe(&shown) })
}

// awxStats has a mapping for each count, without the hosts for which it is zero.
func awxStats(recap *event.Recap) *value.Dict {
	stats := value.NewDict(9)
	for name := range strings.FieldsSeq("changed dark failures ignored ok processed rescued skipped") {
		stats.Set(name, value.NewDict(0))
	}
	for _, host := range slices.Sorted(maps.Keys(recap.Hosts)) {
		counts := countsByName(recap.Hosts[host], "failures")
		counts.Update(value.DictOf("dark", counts.Get("unreachable"), "processed", 1))
		for name := range stats.All() {
			if counts.Flag(name) {
				stats.Dict(name).Set(host, counts.Get(name))
			}
		}
	}
	stats.Set("artifact_data", recap.Custom.Dict("_run").Clone())
	return stats
}
