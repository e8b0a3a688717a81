package callback

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// EventsVersion is the version of the lines that --events writes. New types and fields do not change it.
const EventsVersion = 1

// eventLog writes a line of JSON for each event, at once, so that another program can follow the file.
type eventLog struct {
	file *os.File
	err  error
	mask event.Mask

	tasks    map[*event.TaskStart]int
	lastTask int
}

// WriteEvents adds the file of --events.
func (v *View) WriteEvents(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write the events: %w", err)
	}
	v.Watch.Starts, v.Watch.Transfers = true, true
	v.callbacks = append(v.callbacks, &eventLog{file: file, mask: v.console.Hide})
	return nil
}

func (l *eventLog) Observe(e event.Event) {
	kind, fields := l.describe(e)
	if fields == nil || l.err != nil {
		return
	}
	line := value.DictOf("version", EventsVersion, "time", timestamp(), "type", kind)
	for name, v := range fields.All() {
		if name != "status" && name != "result" {
			v = l.mask.Value(v)
		}
		line.Set(name, v)
	}
	_, l.err = l.file.WriteString(console.Inert(value.JSON(line, value.JSONStyle{ItemSep: ",", KeySep: ":"})) + "\n")
}

func (l *eventLog) describe(e event.Event) (kind string, fields *value.Dict) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		return "playbook_start", value.DictOf("path", e.Playbook.Path)
	case *event.PlayStart:
		l.tasks = map[*event.TaskStart]int{}
		return "play_start", value.DictOf("name", e.Name, "hosts", e.Hosts, "check", e.Check, "file", e.Play.At.File, "line", e.Play.At.Line)
	case *event.TaskStart:
		l.lastTask++
		l.tasks[e] = l.lastTask
		return "task_start", value.DictOf("task", l.lastTask, "name", e.Name, "action", e.Task.Action, "handler", e.Task.Handler,
			"hosts", e.Hosts, "file", e.Task.At.File, "line", e.Task.At.Line)
	case *event.HostStart:
		return "host_start", l.onHost(e.Task, e.Host)
	case *event.Output:
		return "output", l.onHost(e.Task, e.Host, "stderr", e.Stderr, "text", e.Line)
	case *event.Transfer:
		return "transfer", l.onHost(e.Task, e.Host, "done", int(e.Done), "size", int(e.Size))
	case *event.Retry:
		return "retry", l.onHost(e.Task, e.Host, "left", e.Left, "result", l.mask.Result(&e.Result))
	case *event.AsyncPoll:
		return "async_poll", l.onHost(e.Task, e.Host, "job", e.Job, "finished", e.Finished)
	case *event.Result:
		fields = l.onHost(e.Task, e.Host, "status", string(e.Status), "changed", e.Changed, "ignored", e.Ignored, "result", l.mask.Result(e))
		if e.Delegate != "" {
			fields.Set("delegate", e.Delegate)
		}
		if e.IsItem {
			fields.Set("label", l.mask.Label(e))
			return "item", fields
		}
		return "result", fields
	case *event.Included:
		return "included", value.DictOf("task", l.tasks[e.Task], "target", e.Target, "hosts", e.Hosts)
	case *event.Recap:
		hosts := value.NewDict(len(e.Hosts))
		for _, host := range slices.Sorted(maps.Keys(e.Hosts)) {
			hosts.Set(host, countsByName(e.Hosts[host], "failed"))
		}
		return "recap", value.DictOf("hosts", hosts, "seconds", e.Elapsed.Seconds())
	case *event.Report:
		return "report", value.DictOf("lost", value.Map(e.Losses, lostHost), "stopped", e.Stopped, "unfinished", e.Unfinished)
	}
	return "", nil
}

func (l *eventLog) onHost(start *event.TaskStart, host string, more ...any) *value.Dict {
	return value.DictOf(append([]any{"task", l.tasks[start], "host", host}, more...)...)
}

func lostHost(loss event.Loss) *value.Dict {
	f := loss.Failures[0]
	return value.DictOf("host", loss.Host, "name", f.Task, "file", f.At.File, "line", f.At.Line, "unreachable", f.Unreachable, "cause", f.Cause)
}

func (l *eventLog) Close() error {
	if err := errors.Join(l.err, l.file.Close()); err != nil {
		return fmt.Errorf("cannot write the events: %w", err)
	}
	return nil
}
