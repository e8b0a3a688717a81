package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// aftermath draws the consequences of a finished step for the batch as a whole.
func (b *batch) aftermath(s *step) {
	lostHere := false
	for _, m := range s.members {
		lostHere = lostHere || m.failing || m.unreachable
	}
	if lostHere && b.lockstep() {
		b.spreadFailure(s)
	}
	if (lostHere || b.tooManyFailed) && b.lockstep() && b.maxFailed >= 0 {
		b.checkMaxFailed(s)
	}
	if lostHere {
		b.publishHosts()
	}
	if err := b.checkHalt(s); err != nil && b.err == nil {
		b.err = err
	}
}

// spreadFailure applies run_once and any_errors_fatal.
func (b *batch) spreadFailure(s *step) {
	last := s.members[len(s.members)-1]
	if s.shared && last.failing {
		b.failWith(s, last)
	}
	if s.fatal {
		b.writeOffOthers(s)
	}
}

// checkMaxFailed applies max_fail_percentage. Hosts that have just failed and have a section to
// go to get one more task.
func (b *batch) checkMaxFailed(s *step) {
	lost := 0
	for _, m := range b.members {
		if m.writtenOff {
			lost++
		}
	}
	if b.tooManyFailed = float64(lost)/float64(len(b.members))*100 > b.maxFailed; !b.tooManyFailed {
		return
	}
	b.aborted = fmt.Sprintf("more than %v%% of the hosts failed (max_fail_percentage)", b.maxFailed)
	b.emit(&event.NoHostsLeft{})
	own, over := s.failedThemselves(), true
	for _, m := range b.members {
		if !m.unreachable && !own[m] {
			m.failing, m.failed, m.writtenOff = true, true, true
		}
		over = over && (m.writtenOff || m.unreachable)
	}
	if over {
		b.emit(&event.NoHostsLeft{}) // Ansible says so again
		for _, m := range b.members {
			m.ended = true
		}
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
func (b *batch) failWith(s *step, runner *member) {
	for _, m := range b.members {
		if m == runner || m.ended || m.unreachable {
			continue
		}
		again := s.fatal || m.failing
		m.failing, m.failed = true, m.failed || !s.at.rescuable
		if again && slices.Contains(s.present, m) {
			m.passesOver = s.at.block // Ansible fails it a second time, in the section that it has just moved to
		}
	}
}

// writeOffOthers fails the hosts on which the task did not fail itself. Unlike the others they go
// through a rescue in vain: they run to the end of this play, and take no part in the next.
func (b *batch) writeOffOthers(s *step) {
	own := s.failedThemselves()
	cutOff := slices.ContainsFunc(s.members, func(m *member) bool { return m.unreachable })
	for _, m := range b.members {
		if own[m] || m.unreachable || m.ended {
			continue
		}
		m.failing, m.failed, m.writtenOff = true, true, true
		if s.at.rescuable && !cutOff {
			b.Warn(diag.Errorf(s.start.Task.At, "As in Ansible, a rescue does not save the other hosts from a failure under run_once or any_errors_fatal"))
		}
	}
	switch {
	case s.at.rescuable && !cutOff:
	case s.runOnce:
		b.aborted = "'" + s.start.Name + "' runs once for all hosts (run_once)"
	default:
		b.aborted = "a failure on one host stops all (any_errors_fatal)"
	}
}

// decideRunOnce returns how many of the step's hosts run its task: each in turn, up to the first
// for which run_once holds. Any text holds, even "no", which is read as a boolean only afterwards.
func (b *batch) decideRunOnce(s *step, t *expand.Task, k *executor.Keywords) (runners int, err error) {
	setting := t.Keyword(expand.RunOnce)
	if setting == nil || k.Scope == nil {
		return len(s.members), nil
	}
	once := k.Value(setting)
	for runners = 1; runners < len(s.members) && !value.Truthy(once) && expand.HasTemplate(expand.Innermost(setting.Value)); runners++ {
		var next executor.Keywords
		if next.Scope, err = b.Vars.Scope(s.members[runners].Host, &t.Context.Vars); err != nil {
			return 0, err
		}
		once = next.Value(setting)
		k.Err = cmp.Or(k.Err, next.Err)
	}
	s.runOnce = value.Truthy(once)
	s.shared, _ = value.Bool(once)
	return runners, nil
}

func (b *batch) errorsAreFatal(t *expand.Task) bool {
	if setting := t.Keyword(expand.AnyErrorsFatal); setting != nil {
		return isSet(setting)
	}
	return b.Settings.AnyErrorsFatal
}

// isSet reads a keyword that Ansible does not evaluate in time, so that any text or template is true.
func isSet(setting *value.Entry) bool {
	return setting != nil && (expand.HasTemplate(expand.Innermost(setting.Value)) || value.Truthy(setting.Value))
}
