package output

import (
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/config"
	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/event"
)

// View passes each event to the callbacks that the settings select. It is safe for concurrent use.
type View struct {
	console *Console
	rerun   Rerun

	mu        sync.Mutex
	callbacks []event.Observer
}

// Rerun returns the command that runs the same thing again on some hosts.
type Rerun func(hosts []string) string

// NewView sets up the stdout callback and those in callbacks_enabled.
func NewView(console *Console, s *config.Settings, rerun Rerun) (*View, error) {
	v := &View{console: console, rerun: rerun}
	short := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	switch short(s.StdoutCallback) {
	case "default":
		v.callbacks = append(v.callbacks, &defaultCallback{console: console, settings: s})
	default:
		return nil, &diag.Error{Msg: "gplay does not implement the stdout callback '" + s.StdoutCallback + "'", Hint: "Set ANSIBLE_STDOUT_CALLBACK=default."}
	}
	var enabled []string
	for _, name := range s.Callbacks {
		if slices.Contains(enabled, short(name)) {
			continue
		}
		switch enabled = append(enabled, short(name)); short(name) {
		case "profile_tasks":
			v.callbacks = append(v.callbacks, newProfileTasks(console, s))
		default:
			console.Warning(&diag.Error{Msg: "gplay does not implement the callback '" + name + "', and runs without it"})
		}
	}
	return v, nil
}

// Observe implements event.Observer.
func (v *View) Observe(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch e := e.(type) {
	case *event.Warning:
		v.console.Warning(e.Error)
	case *event.Notice:
		v.console.Println(Plain, e.Text)
	case *event.Report:
		printReport(v.console, e, v.rerun)
	}
	for _, callback := range v.callbacks {
		callback.Observe(e)
	}
}
