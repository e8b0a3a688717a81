package scheduler

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/state"
)

// metaWording holds what Ansible says of each action when it is done, and when it is skipped.
var metaWording = map[string]struct{ done, skipped string }{
	"clear_facts":       {"facts cleared", ", not clearing facts and fact cache for HOST"},
	"clear_host_errors": {"cleared host errors", ", not clearing host error state for HOST"},
	"end_batch":         {"ending batch", ", continuing current batch"},
	"end_host":          {"ending play for HOST", ", continuing execution for HOST"},
	"end_play":          {"ending play", ", continuing play"},
	"end_role":          {"ending role for HOST", ", continuing role for HOST"},
	"flush_handlers":    {"triggered running handlers for HOST", ", not running handlers for HOST"},
	"noop":              {done: "noop"},
	"refresh_inventory": {done: "inventory successfully refreshed"},
	"reset_connection":  {done: "reset connection"},
}

func metaText(wording string, m *member) string { return strings.Replace(wording, "HOST", m.Name, 1) }

// meta carries out a meta action. It counts for nothing in the recap.
func (s *step) meta(ctx context.Context) {
	t := s.start.Task
	var flushing []*member
	for _, m := range s.members {
		s.run.emit(s.start)
		o := s.run.executor.Run(ctx, s.start, m.Host, nil, nil)
		name := t.Args.Text(spec.RawParams)
		switch {
		case s.foreseeMeta(ctx, m, o):
		case o.Status == event.Skipped:
			reason := name + " conditional evaluated to False" + metaText(metaWording[name].skipped, m)
			o.Data = value.DictOf("msg", reason, "skip_reason", reason, "skipped", true)
			s.run.detail("META:", reason)
			s.run.emit(&o.Result)
		case o.Status != event.OK:
			s.run.abort(diag.Errorf(t.At, "%s", o.Data.Text("msg")))
		default:
			if name = o.Passes[0].Args.Text(spec.RawParams); name == "flush_handlers" && !t.Handler {
				flushing = append(flushing, m)
				rules.MakeDue(&s.batch.handlers, m, s.batch.noteDue)
			} else {
				s.run.abort(s.doMeta(name, m))
			}
			if s.run.state.Fault() == nil {
				s.run.detail("META:", metaText(metaWording[name].done, m))
			}
		}
		if s.run.state.Fault() != nil || !rules.IsForEachHost(name) {
			break
		}
	}
	s.batch.recheckMaxFailed()
	s.batch.flush(ctx, flushing, s.at)
}

func (s *step) doMeta(name string, m *member) error {
	t, excuses := s.start.Task, s.at.rescuing && s.run.Level.EndingRescues && !s.start.Task.Handler
	switch name {
	case "noop":
	case "refresh_inventory":
		s.run.apply(state.Refresh{At: t.At})
		s.batch.publishHosts()
	case "clear_facts":
		s.run.apply(state.ClearFacts{Hosts: namesOf(s.batch.members)})
	case "clear_host_errors":
		for _, other := range s.batch.members {
			if other.record.Is(state.Lost) {
				s.batch.gone = append(s.batch.gone, other.Name)
			}
			other.writtenOff = false
			if other.Active() && (other.suspended > 0 || other.record.Is(state.Lost)) { // it has come to an always section or a rescue, and goes on
				other.suspended = 0
				s.run.apply(state.Forgive{Host: other.record, Standing: state.Failed})
				s.run.options.Journal.Cleared(other.Name)
			} else if other.record.Is(state.Lost) {
				if other.failing = false; other.comeback != nil {
					s.batch.recall(other)
				} else {
					other.ended = true // it comes back with the next play
				}
				s.run.apply(state.Forgive{Host: other.record, Standing: state.Lost})
				s.run.options.Journal.Cleared(other.Name)
			}
		}
		if s.batch.lostTogether = ""; !s.run.tooManyFailed { // once max_fail_percentage is passed, this play is the last
			s.batch.aborted = ""
		}
		s.batch.tooManyFailed = false
		s.batch.publishHosts()
	case "end_play", "end_batch":
		s.batch.play.ended = s.batch.play.ended || name == "end_play"
		for _, other := range s.batch.members {
			other.ended, other.excused = true, other.excused || excuses
		}
	case "end_host":
		m.ended, m.excused, s.batch.gone = true, excuses, append(s.batch.gone, m.Name)
		s.batch.publishHosts()
	case "end_role":
		if t.Role == nil || t.Handler {
			return diag.Syntaxf(t.At, "Cannot execute 'end_role' from outside of a role's tasks")
		}
		m.progress.Leave(t.Role)
	case "reset_connection":
		scope, err := s.run.Vars.Scope(m.Host, &t.Context.Vars)
		if err != nil {
			return err
		}
		target, err := s.run.executor.Target(t, scope, scope, m.Name)
		if err == nil {
			s.run.options.Runner.Reset(target)
		}
		return diag.Locate(err, t.At)
	case "flush_handlers":
		return diag.Syntaxf(t.At, "flush_handlers cannot be used as a handler")
	default:
		return diag.Errorf(t.ActionAt, "invalid meta action requested: %s", name).WithHint(diag.DidYouMean(name, spec.MetaActions()))
	}
	return nil
}
