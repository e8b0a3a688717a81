package scheduler

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/debugger"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// errQuit ends the run at once, with no recap.
var errQuit = errors.New("the user quit the debugger")

// opensDebugger reports whether an outcome calls for the task debugger.
func (b *batch) opensDebugger(s *step, o *executor.Outcome) (bool, error) {
	failed := o.Status == event.Failed && (!o.Ignored || !b.Settings.DebuggerSkipsIgnored)
	opens := (b.Settings.TaskDebugger || b.strategy == expand.DebugStrategy) && (failed || o.Status == event.Unreachable)
	setting := s.start.Task.Keyword(expand.Debugger)
	if setting == nil {
		return opens, nil
	}
	k := executor.Keywords{Scope: s.scope}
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
func (b *batch) debug(ctx context.Context, s *step, m *member, o *executor.Outcome) (last *executor.Outcome, shown bool) {
	var session *debugger.Session
	for {
		opens, err := b.opensDebugger(s, o)
		if err != nil {
			b.err = err
		}
		if !opens || b.err != nil || b.isInterrupted(ctx) {
			return o, false
		}
		b.emit(&o.Result)
		if session == nil {
			scope, err := b.Vars.Scope(m.Host, &s.start.Task.Context.Vars)
			if err != nil { // which is why the task failed
				return o, true
			}
			session = debugger.New(s.start, m.Name, scope)
		}
		switch b.converse(ctx, session, o) {
		case debugger.Continue:
			return o, true
		case debugger.Quit:
			b.emit(&event.Notice{Text: "User interrupted execution"})
			b.err = errQuit
			b.Interrupt()
			return o, true
		}
		if o.Status == event.OK && o.Changed { // the change was made, whatever the next run finds
			b.notify(s, m, o)
		}
		if o.Status != event.OK && !o.Ignored { // Ansible's recap takes back an ok whatever the outcome was
			m.OK = max(m.OK-1, 0)
		}
		b.unlocked(func() { o = b.executor.Redo(ctx, s.start, m.Host, session.Args, session.Variables) })
	}
}

// converse takes commands until one ends the conversation, as the end of the input does.
func (b *batch) converse(ctx context.Context, session *debugger.Session, o *executor.Outcome) debugger.Choice {
	for {
		line, err := "", io.EOF
		if b.options.ReadCommand != nil {
			line, err = b.options.ReadCommand(ctx, session.Prompt())
		}
		if err != nil {
			return debugger.Quit
		}
		reply, choice := session.Do(strings.TrimSpace(line), &o.Result)
		if reply != "" {
			b.emit(&event.Notice{Text: reply})
		}
		if choice != debugger.Stay {
			return choice
		}
	}
}
