package roletest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
)

// failedSteps returns the steps behind one of a host's failures.
func (t *trial) failedSteps(host string, f *event.Failure) []step {
	if t.failures == nil {
		t.failures = map[spot][]step{}
		for _, s := range t.steps {
			if at := (spot{s.Host, s.Task.Task.At}); s.Status == event.Failed || s.Status == event.Unreachable {
				t.failures[at] = append(t.failures[at], s)
			}
		}
	}
	return t.failures[spot{host, f.At}]
}

// spot is a task on a host.
type spot struct {
	host string
	at   diag.Pos
}

// hintFor says how to give a host what a task failed for want of.
func (t *trial) hintFor(host string, f *event.Failure) string {
	for _, s := range t.failedSteps(host, f) {
		if l := s.sent.lack; l != nil && !s.isSecret() {
			return "The host has no " + l.String() + ". If a real one would, add it to the test's '" + l.key() + "'."
		}
	}
	return ""
}

func (t *trial) fits(e *expectation, host string, f *event.Failure) bool {
	texts, named := slices.Concat([]string{f.Cause}, f.Output, f.Notes), e.Task == "" || e.Task == f.Task
	for _, s := range t.failedSteps(host, f) {
		texts, named = append(texts, s.message, s.stderr), named || s.isNamed(e.Task)
	}
	return named && strings.Contains(strings.Join(texts, "\n"), e.Failed) && strings.Contains(strings.Join(reasonsOf(f), "\n"), e.Because)
}

func reasonsOf(f *event.Failure) (lines []string) {
	for _, reason := range f.Why {
		lines = append(lines, reason.Text)
		for _, setting := range reason.Settings {
			lines = append(lines, setting.Name+" = "+setting.Value)
		}
	}
	return lines
}

func describeFailure(host string, f *event.Failure) Note {
	text := "'" + f.Task + "' failed for " + host + ": " + f.Cause
	for _, line := range slices.Concat(f.Output, f.Notes) {
		text += "\n" + line
	}
	return Note{f.At, text}
}

func (t *trial) verifyFailed(e *expectation, hosts []string) (*Problem, error) {
	if e.Task != "" {
		if _, err := t.modulesOf(&subject{placed: placed{at: e.pos("task")}, Task: e.Task}, false); err != nil {
			return nil, err
		}
	}
	if e.Task == "" && e.Because == "" && hosts == nil && t.fatal != nil && strings.Contains(t.fatal.Error(), e.Failed) {
		t.fatalExpected = true
		return nil, nil
	}
	matched := map[string]bool{}
	problem := e.unmetf("expected the run to fail with %s, but it failed otherwise", value.Repr(e.Failed))
	for _, loss := range t.report.Losses {
		for _, f := range loss.Failures {
			if t.fits(e, loss.Host, f) {
				matched[loss.Host], t.expectedLosses[loss.Host] = true, true
			}
			note := describeFailure(loss.Host, f)
			if e.Because != "" {
				note.Text += "\nit ran because of: " + strings.Join(reasonsOf(f), "; ")
			}
			problem.Notes = append(problem.Notes, note)
		}
	}
	switch failedOn := slices.Sorted(maps.Keys(matched)); {
	case len(failedOn) > 0 && (hosts == nil || slices.Equal(hosts, failedOn)):
		return nil, nil
	case len(failedOn) > 0:
		problem.Message = "expected the failure for " + strings.Join(hosts, ", ") + ", but it came for " + strings.Join(failedOn, ", ")
	case problem.Notes == nil && t.fatal == nil:
		problem.Message = "expected the run to fail with " + value.Repr(e.Failed) + ", but no host failed"
	}
	for _, loss := range t.report.Losses { // the notes have shown them
		t.expectedLosses[loss.Host] = true
	}
	return problem, nil
}

// unexpectedFailures reports what went wrong in the run that no expectation accounts for.
func (t *trial) unexpectedFailures() (problems []Problem) {
	if t.fatal != nil && !t.fatalExpected {
		problems = append(problems, problemOf(diag.Locate(t.fatal, t.at)))
	}
	lost := Problem{At: t.at, Message: "the run failed"}
	for _, loss := range t.report.Losses {
		for _, f := range loss.Failures {
			if !t.expectedLosses[loss.Host] {
				lost.Notes = append(lost.Notes, describeFailure(loss.Host, f))
				lost.Hint = cmp.Or(lost.Hint, t.hintFor(loss.Host, f))
			}
		}
	}
	switch {
	case lost.Notes != nil:
		problems = append(problems, lost)
	case len(t.report.Losses) == 0 && t.report.Stopped != "":
		problems = append(problems, Problem{At: t.at, Message: "the run was stopped: " + t.report.Stopped})
	case len(t.steps) == 0 && t.fatal == nil:
		problems = append(problems, Problem{At: t.at, Message: "the run reached no task on any host", Hint: "Check the hosts, the groups and the tags."})
	}
	return problems
}
