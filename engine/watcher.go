package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/session"
)

// watcher turns a run's events into calls of the options' functions.
type watcher struct {
	Options
	settings *config.Settings
	secrets  *secret.Registry
	mask     event.Mask // leaves text as it is, under Unmasked

	mu       sync.Mutex
	counts   map[string]Counts
	tasks    map[*event.TaskStart]Task // those of the current play
	lastTask int
}

func newWatcher(o Options) *watcher {
	return &watcher{Options: o, counts: map[string]Counts{}, tasks: map[*event.TaskStart]Task{}}
}

// watch must come before any event but a warning.
func (w *watcher) watch(s *session.Session) {
	w.settings, w.secrets, w.mask = s.Settings, &s.Files.Secrets, s.Files.Secrets.Hide
	if w.Unmasked {
		w.mask = func(text string) string { return text }
	}
}

func (w *watcher) warn(warning *diag.Error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.OnWarning != nil {
		w.OnWarning(warning.Error())
	}
	if w.OnEvent != nil {
		w.OnEvent(Warning{Message: warning.Msg, Hint: warning.Hint, File: warning.At.File, Line: warning.At.Line})
	}
}

func (w *watcher) Observe(e event.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if recap, isRecap := e.(*event.Recap); isRecap {
		for host, counts := range recap.Hosts {
			w.counts[host] = Counts(counts)
		}
	}
	if r, isResult := e.(*event.Result); isResult && !r.IsItem && w.OnResult != nil {
		at := r.Task.Task.At
		w.OnResult(Result{Task: r.Task.Name, Host: r.Host, File: at.File, Line: at.Line, Status: string(r.Status), Changed: r.Changed, Data: asJSON(r, r.Data)})
	}
	if w.OnEvent == nil {
		return
	}
	if converted := w.convert(e); converted != nil {
		w.OnEvent(converted)
	}
}

func asJSON(r *event.Result, data *value.Dict) json.RawMessage {
	if r.NoLog {
		return nil
	}
	return json.RawMessage(value.JSON(data, value.JSONStyle{}))
}

// convert returns nil for an event that the API does not have.
func (w *watcher) convert(e event.Event) Event {
	switch e := e.(type) {
	case *event.PlayStart:
		clear(w.tasks)
		return PlayStart{Name: w.mask(e.Name), Hosts: slices.Clone(e.Hosts), File: w.mask(e.Play.At.File), Line: e.Play.At.Line}
	case *event.TaskStart:
		return TaskStart{Task: w.started(e), Hosts: slices.Clone(e.Hosts)}
	case *event.Result:
		if e.IsItem {
			return ItemResult{TaskResult: w.result(e), Label: w.label(e)}
		}
		return w.result(e)
	case *event.Retry:
		return Retry{TaskResult: w.result(&e.Result), Left: e.Left}
	case *event.Recap:
		return Recap{Hosts: maps.Clone(w.counts), Elapsed: e.Elapsed}
	case *event.Report:
		return w.report(e)
	}
	return nil
}

// started numbers a task when it is first met.
func (w *watcher) started(start *event.TaskStart) Task {
	task, known := w.tasks[start]
	if !known {
		w.lastTask++
		task = w.describe(start.Task, start.Name)
		task.ID = w.lastTask
		w.tasks[start] = task
	}
	return task
}

func (w *watcher) describe(t *expand.Task, name string) Task {
	return Task{
		Name: w.mask(name), Action: t.Action, Tags: slices.Compact(slices.Sorted(slices.Values(t.Tags))),
		Handler: t.Handler, File: w.mask(t.At.File), Line: t.At.Line,
	}
}

func (w *watcher) label(r *event.Result) string {
	if w.Unmasked {
		return r.ItemLabel()
	}
	return w.mask.Label(r)
}

func (w *watcher) result(r *event.Result) TaskResult {
	data := r.Data
	if !w.Unmasked {
		data = w.mask.Result(r)
	}
	result := TaskResult{
		Task: w.started(r.Task), Host: r.Host, Delegate: w.mask(r.Delegate),
		Status: string(r.Status), Changed: r.Changed, Ignored: r.Ignored, Data: asJSON(r, data),
	}
	for _, diff := range r.Diffs(data) {
		if text := event.DiffText(diff, w.settings); text != "" {
			result.Diffs = append(result.Diffs, Diff{
				Before: side(diff, "before"), After: side(diff, "after"),
				BeforeHeader: diff.Text("before_header"), AfterHeader: diff.Text("after_header"), Text: text,
			})
		}
	}
	return result
}

func side(diff *value.Dict, name string) string {
	if state := diff.Dict(name); state != nil {
		return value.JSON(state, value.JSONStyle{SortKeys: true})
	}
	return diff.Text(name)
}

func (w *watcher) report(r *event.Report) Report {
	converted := Report{Stopped: w.secrets.Hide(r.Stopped), Unfinished: r.Unfinished}
	for _, loss := range r.Losses {
		for _, f := range loss.Failures {
			converted.Failures = append(converted.Failures, Failure{
				Host: loss.Host, Task: f.Task, File: f.At.File, Line: f.At.Line, Unreachable: f.Unreachable, Cause: f.Cause,
				Command: f.Command, Output: f.Output, Item: f.Item, Attempts: f.Attempts, Notes: f.Notes,
			})
		}
	}
	return converted
}
