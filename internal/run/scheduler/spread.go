package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/run/event"
)

// aftermath draws the consequences of a finished step for the batch as a whole.
func (s *step) aftermath() {
	lostHere := false
	for i, m := range s.members {
		isFatalLoss := s.fatal && s.outcomes[i] != nil && s.outcomes[i].Status == event.Unreachable // even under ignore_unreachable
		lostHere = lostHere || m.failing || m.isUnreachable() || isFatalLoss
	}
	if s.run.options.Journal.MustGoOn() {
		if lostHere && s.batch.lockstep() { // hosts that were ahead of it by their own pace had seen it in the play
			s.batch.publishHosts()
		}
		return
	}
	if lostHere && s.batch.lockstep() {
		s.spreadFailure()
	}
	if (lostHere || s.batch.tooManyFailed) && s.batch.lockstep() && s.batch.play.maxFailed >= 0 {
		s.batch.checkMaxFailed(s.failedThemselves())
	}
	if lostHere {
		s.batch.publishHosts()
	}
	s.run.abort(s.checkHalt())
}

// spreadFailure applies run_once and any_errors_fatal.
func (s *step) spreadFailure() {
	last := len(s.members) - 1
	if s.shared && s.members[last].failing && s.outcomes[last] != nil && s.outcomes[last].Status == event.Failed {
		s.failWith(s.members[last])
	}
	if s.fatal {
		s.writeOffOthers()
	}
}

// checkMaxFailed applies max_fail_percentage. The hosts that have just failed themselves get one more task,
// if they have a section to go to.
func (b *batch) checkMaxFailed(own map[*member]bool) {
	lost := 0
	for _, m := range b.members {
		if m.writtenOff {
			lost++
		}
	}
	if b.tooManyFailed = float64(lost)/float64(len(b.members))*100 > b.play.maxFailed; !b.tooManyFailed {
		return
	}
	b.run.tooManyFailed = true
	b.aborted = fmt.Sprintf("more than %v%% of the hosts failed (max_fail_percentage)", b.play.maxFailed)
	b.run.emit(&event.NoHostsLeft{})
	over := true
	for _, m := range b.members {
		if !m.isUnreachable() && !own[m] {
			m.failForAnother()
			b.run.writeOff(m)
			m.writtenOff = true
		}
		over = over && (m.writtenOff || m.isUnreachable())
	}
	if over {
		b.run.emit(&event.NoHostsLeft{}) // Ansible says so again
		for _, m := range b.members {
			m.ended = true
		}
	}
}

// recheckMaxFailed follows a meta action, which uses up that one more task too.
func (b *batch) recheckMaxFailed() {
	if b.tooManyFailed {
		b.checkMaxFailed(nil)
	}
}

func (s *step) failedThemselves() map[*member]bool {
	own := map[*member]bool{}
	for i, m := range s.members {
		o := s.outcomes[i]
		own[m] = o != nil && (o.Status == event.Failed || o.Status == event.OK && m.failing && s.start.Task.Is(spec.Includes))
	}
	return own
}

// failWith fails the hosts for which one has run a task.
func (s *step) failWith(runner *member) {
	for _, m := range s.batch.members {
		if m == runner || m.ended || m.isUnreachable() {
			continue
		}
		if m.failForAnother(); !s.at.rescuable {
			s.run.fail(m)
		}
	}
}

// writeOffOthers fails the hosts on which the task did not fail itself. Unlike the others they go
// through a rescue in vain: they run to the end of this play, and take no part in the next.
func (s *step) writeOffOthers() {
	own := s.failedThemselves()
	cutOff := slices.ContainsFunc(s.members, func(m *member) bool { return m.isUnreachable() })
	isOld := slices.ContainsFunc(s.members, func(m *member) bool { return own[m] && s.run.options.Journal.FailedBefore(m.Name) })
	for _, m := range s.members {
		m.writtenOff = m.writtenOff || m.isUnreachable()
	}
	for _, m := range s.batch.members {
		if own[m] || m.isUnreachable() {
			continue
		}
		if m.ended { // it has nothing left to fail in, but is written off all the same
			s.run.writeOff(m)
		} else {
			m.failForAnother()
			s.run.fail(m)
		}
		m.writtenOff, m.isPardoned = true, isOld
		if s.at.rescuable && !cutOff {
			s.run.Warn(diag.Errorf(s.start.Task.At, "As in Ansible, a rescue does not save the other hosts from a failure under run_once or any_errors_fatal"))
		}
	}
	switch {
	case s.at.rescuable && !cutOff:
	case s.errorsAreFatal(s.start.Task):
		s.batch.aborted = "a failure on one host stops all (any_errors_fatal)"
	default:
		s.batch.lostTogether = "'" + s.start.Name + "' runs once for all hosts (run_once)"
	}
}

// decideRunOnce returns how many of the step's hosts run its task: each in turn, up to the first
// for which run_once holds. Any text holds, even "no", which is read as a boolean only afterwards.
func (s *step) decideRunOnce(t *expand.Task, k *rules.Keywords) (runners int, err error) {
	setting := t.Keyword(expand.RunOnce)
	if setting == nil || k.Scope == nil {
		return len(s.members), nil
	}
	once := k.Value(setting)
	for runners = 1; runners < len(s.members) && !value.Truthy(once) && expand.HasTemplate(expand.Innermost(setting.Value)); runners++ {
		var next rules.Keywords
		if next.Scope, err = s.run.Vars.Scope(s.members[runners].Host, &t.Context.Vars); err != nil {
			return 0, err
		}
		once = next.Value(setting)
		k.Err = cmp.Or(k.Err, next.Err)
	}
	s.runOnce = value.Truthy(once)
	s.shared, _ = value.Bool(once)
	return runners, nil
}

func (s *step) errorsAreFatal(t *expand.Task) bool {
	if setting := t.Keyword(expand.AnyErrorsFatal); setting != nil {
		return isSet(setting)
	}
	return s.run.Settings.AnyErrorsFatal
}

// isSet reads a keyword that Ansible does not evaluate in time, so that any text or template is true.
func isSet(setting *value.Entry) bool {
	return setting != nil && (expand.HasTemplate(expand.Innermost(setting.Value)) || value.Truthy(setting.Value))
}
