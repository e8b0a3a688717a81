// Package callback shows a run as it goes: Ansible's callbacks, the event log, the trace and the failure report.
package callback

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// View passes each event to the callbacks that the settings select. It is safe for concurrent use.
type View struct {
	// Watch says which of the optional events the callbacks need.
	Watch event.Watch

	console *console.Console
	rerun   Rerun
	status  event.Observer // nil if there is no live status
	page    *runPage       // nil without --report
	// These name the callbacks that are not built in, for Bridge.
	foreignStdout string
	foreign       []string
	isRead        bool // standard output is read by a program, or written by a plugin, so it is no place for the live status

	mu        sync.Mutex
	callbacks []event.Observer
}

// Rerun gives the commands that a failure report offers.
type Rerun interface {
	// Resume carries on from the journal of an ID.
	Resume(id string) string
	// Limited runs the same thing again on some hosts.
	Limited(hosts []string) string
}

// NewView sets up the stdout callback and those in callbacks_enabled. Those that gplay lacks wait for Bridge.
// Without rerun there is no failure report, as suits an ad hoc command.
func NewView(c *console.Console, s *config.Settings, rerun Rerun) *View {
	v := &View{console: c, rerun: rerun, Watch: event.Watch{Starts: s.ShowPerHostStart}}
	stdout, isBuiltIn := stdoutCallback(c, s)
	if v.callbacks = append(v.callbacks, stdout); !isBuiltIn {
		v.foreignStdout = s.StdoutCallback
	}
	v.Watch.Invocations = spec.ShortName(s.StdoutCallback) == "json"
	if s.StdoutCallback == awxName {
		v.Watch.Starts, v.Watch.Invocations, v.isRead = true, true, true
	}
	var enabled []string
	for _, name := range s.Callbacks {
		if slices.Contains(enabled, spec.ShortName(name)) || spec.ShortName(name) == spec.ShortName(s.StdoutCallback) {
			continue
		}
		switch enabled = append(enabled, spec.ShortName(name)); spec.ShortName(name) {
		case "profile_tasks", "profile_roles":
			v.callbacks = append(v.callbacks, newStopwatch(c, s, spec.ShortName(name) == "profile_roles"))
		case "timer":
			v.callbacks = append(v.callbacks, newTimer(c))
		case "junit":
			v.callbacks = append(v.callbacks, &junitCallback{console: c, settings: s})
		case "tree":
			v.callbacks = append(v.callbacks, newTree(c, s.TreeDir))
		case "default", "yaml", "debug", "minimal", "oneline", "json": // only stdout_callback chooses among these
		default:
			v.foreign = append(v.foreign, name)
		}
	}
	return v
}

// stdoutCallback gives the default one in place of any that is not built in.
func stdoutCallback(c *console.Console, s *config.Settings) (_ event.Observer, isBuiltIn bool) {
	format, name := configuredFormat(s), spec.ShortName(s.StdoutCallback)
	switch name {
	case "minimal", "oneline":
		return &terseCallback{console: c, settings: s, oneLine: name == "oneline"}, true
	case "json":
		return &jsonCallback{console: c, settings: s}, true
	case awxName:
		return newAWX(c, s), true
	case "yaml":
		format = communityYAML
	case "debug":
		format = debugFormat
	}
	return &defaultCallback{console: c, settings: s, format: format}, name == "default" || name == "yaml" || name == "debug"
}

// Observe implements event.Observer.
func (v *View) Observe(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch e := e.(type) {
	case *event.Notice:
		v.console.Println(console.Plain, e.Text)
	case *event.Detail:
		v.console.Println(console.Blue, e.Text)
	case *event.Report:
		if v.rerun != nil {
			printReport(v.console, e, v.rerun)
		}
	}
	for _, callback := range v.callbacks {
		callback.Observe(e)
	}
}

// Close takes the live status off the screen, and completes the files that were being written.
func (v *View) Close() (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, callback := range v.callbacks {
		if closer, holdsSomething := callback.(io.Closer); holdsSomething {
			err = errors.Join(err, closer.Close())
		}
	}
	v.callbacks = nil
	return err
}

// Stream shows the lines that commands print as they come. They go to standard error, so that
// standard output stays the callback's.
func (v *View) Stream() {
	v.Watch.Output = true
	v.callbacks = append(v.callbacks, event.ObserverFunc(func(e event.Event) {
		if line, isOutput := e.(*event.Output); isOutput {
			label := console.Span{Color: console.Blue, Text: "[" + line.Host + "] "}
			if line.Stderr {
				label = console.Span{Color: console.Yellow, Text: "[" + line.Host + " stderr] "}
			}
			v.console.PrintError(label, console.Span{Color: console.Plain, Text: v.console.Hide(line.Line)})
		}
	}))
}

// ShowStatus adds the live status, if standard output is a terminal that can show it.
func (v *View) ShowStatus() {
	if v.isRead {
		return
	}
	if status := v.console.LiveStatus(); status != nil {
		v.Watch.Starts, v.Watch.Transfers, v.status = true, true, status
		v.callbacks = slices.Insert(v.callbacks, 0, status) // so that it is gone before the recap
	}
}

// Needs returns Watch, once all the callbacks have been added.
func (v *View) Needs() event.Watch {
	watch := v.Watch
	watch.ItemsOnly = !slices.ContainsFunc(v.callbacks, func(callback event.Observer) bool {
		switch callback.(type) {
		case *defaultCallback, *stopwatch, *trace, *runPage, *forksAdvice:
			return false
		}
		return callback != v.status
	})
	watch.NoSkippedItems = watch.ItemsOnly && !slices.ContainsFunc(v.callbacks, func(callback event.Observer) bool {
		printer, prints := callback.(*defaultCallback)
		return prints && printer.settings.DisplaySkipped
	})
	return watch
}
