package scheduler

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/run/debugger"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// errQuit ends the run at once, with no recap.
var errQuit = errors.New("the user quit the debugger")

// opensDebugger reports whether an outcome calls for the task debugger.
func (s *step) opensDebugger(o *executor.Outcome) (bool, error) {
	failed := o.Status == event.Failed && (!o.Ignored || !s.run.Settings.DebuggerSkipsIgnored)
	opens := (s.run.Settings.TaskDebugger || s.batch.play.strategy == expand.DebugStrategy) && (failed || o.Status == event.Unreachable)
	setting := s.start.Task.Keyword(expand.Debugger)
	if setting == nil {
		return opens, nil
	}
	k := rules.Keywords{Scope: s.scope}
	switch when := k.Text(setting, ""); when {
	case "":
		return opens, k.Err
	case "always", "never":
		return when == "always", nil
	case "on_failed":
		return opens || failed, nil
	case "on_unreachable":
		return opens || o.Status == event.Unreachable, nil
	case "on_skipped":
		return opens || o.Status == event.Skipped, nil
	default:
		return false, diag.Syntaxf(*setting.At, "'%s' is not a valid value for debugger", when).
			WithHint("Use always, never, on_failed, on_skipped or on_unreachable.")
	}
}

// debug lets the user look at an outcome and run the task again, for as long as the outcome calls for it.
// It returns the outcome that counts, and whether that has been shown.
func (s *step) debug(ctx context.Context, m *member, o *executor.Outcome) (last *executor.Outcome, shown bool) {
	var session *debugger.Session
	for {
		opens, err := s.opensDebugger(o)
		s.run.abort(err)
		if !opens || s.run.foresees() || s.run.options.Journal.IsPast(m.Name) || s.run.state.Fault() != nil || s.run.isInterrupted(ctx) {
			return o, false
		}
		s.run.emit(&o.Result)
		if session == nil {
			scope, err := s.run.Vars.Scope(m.Host, &s.start.Task.Context.Vars)
			if err != nil { // which is why the task failed
				return o, true
			}
			session = debugger.New(s.start, m.Name, scope)
		}
		switch s.run.converse(ctx, session, o) {
		case debugger.Continue:
			return o, true
		case debugger.Quit:
			s.run.emit(&event.Notice{Text: "User interrupted execution"})
			s.run.abort(errQuit)
			s.run.Interrupt()
			return o, true
		}
		if o.Status == event.OK && o.Changed { // the change was made, whatever the next run finds
			s.notify(m, o)
		}
		if o.Status != event.OK && !o.Ignored { // Ansible's recap takes back an ok whatever the outcome was
			s.run.count(m, event.Counts{OK: -1})
		}
		s.run.unlocked(func() { o = s.run.executor.Redo(ctx, s.start, m.Host, session.Args, session.Variables) })
	}
}

// converse takes commands until one ends the conversation, as the end of the input does.
func (r *Run) converse(ctx context.Context, session *debugger.Session, o *executor.Outcome) debugger.Choice {
	for {
		line, err := "", io.EOF
		if r.options.ReadCommand != nil {
			line, err = r.options.ReadCommand(ctx, session.Prompt())
		}
		if err != nil {
			return debugger.Quit
		}
		reply, choice := session.Do(strings.TrimSpace(line), &o.Result)
		if reply != "" {
			r.emit(&event.Notice{Text: reply})
		}
		if choice != debugger.Stay {
			return choice
		}
	}
}
