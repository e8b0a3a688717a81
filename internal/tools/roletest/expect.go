package roletest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
)

// subject returns the tasks that the expectation is about, or nil if it is of another kind.
func (e *expectation) subject() *subject {
	if e.Handler != "" {
		return &subject{placed: e.placed, Task: e.Handler}
	}
	return cmp.Or(e.Ran, e.Skipped, e.NeverRan)
}

func (s *subject) String() string {
	if s.Task == "" {
		return "the module " + s.Module
	}
	return "'" + s.Task + "'"
}

func (e *expectation) unmetf(format string, args ...any) *Problem {
	return &Problem{At: e.at, Message: fmt.Sprintf(format, args...)}
}

// verify returns nil if an expectation is met. Its error is a mistake in the expectation itself.
func (t *trial) verify(e *expectation) (*Problem, error) {
	hosts, err := t.hostsNamed(e.Hosts, e.pos("hosts"))
	switch {
	case err != nil:
		return nil, err
	case e.Order != nil:
		return t.verifyOrder(e, hosts)
	case e.Var != "":
		return t.verifyVar(e, hosts)
	case e.File != "":
		return t.verifyFile(e, hosts)
	case e.Package+e.Service+e.User+e.Group != "":
		return t.verifySetting(e, hosts), nil
	case e.Failed != "":
		return t.verifyFailed(e, hosts)
	case e.Warning != "":
		return t.verifyWarning(e), nil
	}
	if err := t.checkNames(e.subject(), &e.selection, e.Handler != ""); err != nil {
		return nil, err
	}
	steps := t.stepsOf(e.subject(), e.Handler != "")
	switch {
	case e.NeverRan != nil:
		return e.verifyNeverRan(steps, hosts), nil
	case e.Skipped != nil:
		return e.verifySkipped(steps, hosts), nil
	}
	return e.verifyRan(steps, hosts), nil
}

// mismatch says why a step that ran does not count. It returns "" if it does.
func (e *expectation) mismatch(s step) string {
	if e.Changed != nil && *e.Changed != s.Changed {
		return fmt.Sprintf("expected changed to be %t", *e.Changed)
	}
	return e.differs(s)
}

func (e *expectation) counts(s step) bool { return s.runs > 0 && e.mismatch(s) == "" }

func (e *expectation) qualified() string {
	if e.Args != nil || e.RunsOn != "" || e.Changed != nil {
		return " as described"
	}
	return ""
}

func (e *expectation) verifyRan(steps []step, hosts []string) *Problem {
	runs := map[string]int{}
	for _, s := range steps {
		if e.counts(s) {
			runs[s.Host] += s.runs
		}
	}
	ranOn := slices.Sorted(maps.Keys(runs))
	expected := fmt.Sprintf("expected %s to run%s", e.subject(), e.qualified())
	var problem *Problem
	switch {
	case len(steps) == 0:
		return e.unmetf("%s, but the run never reached it", expected)
	case len(runs) == 0:
		problem = e.unmetf("%s, but it did not", expected)
	case hosts != nil && !slices.Equal(hosts, ranOn):
		problem = e.unmetf("%s for %s, but it did for %s", expected, strings.Join(hosts, ", "), strings.Join(ranOn, ", "))
	default:
		i := slices.IndexFunc(ranOn, func(host string) bool { return e.Times != nil && runs[host] != *e.Times })
		if i < 0 {
			return nil
		}
		problem = e.unmetf("%s %s, but it ran %s for %s", expected, times(*e.Times), times(runs[ranOn[i]]), ranOn[i])
	}
	for _, s := range steps {
		if s.runs == 0 {
			problem.note(s, "")
		} else {
			problem.note(s, e.mismatch(s))
		}
	}
	return problem
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func (e *expectation) verifyNeverRan(steps []step, hosts []string) *Problem {
	problem := e.unmetf("expected %s never to run%s, but it did", e.NeverRan, e.qualified())
	for _, s := range steps {
		// A task that failed on its arguments was not kept from running.
		attempted := s.runs == 0 && s.Status == event.Failed && e.qualified() == ""
		if (e.counts(s) || attempted) && (hosts == nil || slices.Contains(hosts, s.Host)) {
			problem.note(s, "")
		}
	}
	if problem.Notes == nil {
		return nil
	}
	return problem
}

func (e *expectation) verifySkipped(steps []step, hosts []string) *Problem {
	if len(steps) == 0 {
		return e.unmetf("expected %s to be skipped, but the run never reached it (never_ran allows that)", e.Skipped)
	}
	if hosts == nil {
		hosts = hostsOf(steps)
	}
	byHost := stepsByHost(steps)
	for _, host := range hosts {
		own := byHost[host]
		if len(own) == 0 {
			return e.unmetf("expected %s to be skipped, but %s never reached it", e.Skipped, host)
		}
		if i := slices.IndexFunc(own, func(s step) bool { return s.Status != event.Skipped }); i >= 0 {
			problem := e.unmetf("expected %s to be skipped, but it ran", e.Skipped)
			problem.note(own[i], "")
			return problem
		}
	}
	return nil
}

func stepsByHost(steps []step) map[string][]step {
	byHost := map[string][]step{}
	for _, s := range steps {
		byHost[s.Host] = append(byHost[s.Host], s)
	}
	return byHost
}

func hostsOf(steps []step) []string {
	return slices.Sorted(maps.Keys(stepsByHost(steps)))
}

func (t *trial) verifyOrder(e *expectation, hosts []string) (*Problem, error) {
	for _, name := range e.Order {
		if _, err := t.modulesOf(&subject{placed: e.placed, Task: name}, false); err != nil {
			return nil, err
		}
	}
	byHost := stepsByHost(t.steps)
	for _, host := range listOr(hosts, []string{""}) {
		steps, previous, whose := t.steps, -1, ""
		if host != "" {
			steps, whose = byHost[host], " for "+host
		}
		for i, name := range e.Order {
			first := slices.IndexFunc(steps, func(s step) bool { return s.runs > 0 && s.isNamed(name) })
			if first < 0 {
				return e.unmetf("expected '%s' to run in this order, but it never ran%s", name, whose), nil
			} else if first <= previous {
				problem := e.unmetf("expected '%s' to run after '%s', but it ran before%s", name, e.Order[i-1], whose)
				problem.note(steps[first], "")
				problem.note(steps[previous], "")
				return problem, nil
			}
			previous = first
		}
	}
	return nil, nil
}

func (t *trial) verifyVar(e *expectation, hosts []string) (*Problem, error) {
	byHost := stepsByHost(t.steps)
	for _, host := range listOr(hosts, hostsOf(t.steps)) {
		play := t.plan.Plays[len(t.plan.Plays)-1]
		if own := byHost[host]; own != nil {
			play = own[len(own)-1].Task.Task.Play
		}
		scope, err := t.project.Vars.Scope(t.project.Inventory.Host(host), play.Place())
		if err != nil {
			return nil, err
		}
		mark := scope.Mark()
		v, err := evaluate(e.Var, e.at, scope)
		if err != nil {
			return e.unmetf("%s has no value for %s: %s", e.Var, host, diag.Message(err)), nil
		}
		if unmet := e.unmet(v, value.Equal); unmet != "" {
			shown := value.Repr(v)
			if scope.TaintSince(mark)&vars.Secret != 0 {
				shown = "something else, which is secret"
			}
			problem := e.unmetf("expected %s %s, but for %s it is %s", e.Var, unmet, host, shown)
			if binding, found := scope.Binding(e.Var); found && binding.At != nil {
				problem.Notes = []Note{{*binding.At, "it was set here"}}
			}
			return problem, nil
		}
	}
	return nil, nil
}

// evaluate gives an expression's own value. Older levels turn a number into text unless it is in a list.
func evaluate(expression string, at diag.Pos, scope *vars.Scope) (any, error) {
	v, err := scope.Engine().Expression(expression, at, scope)
	if _, isText := v.(string); isText && err == nil {
		wrapped, _ := scope.Engine().Expression("["+expression+"]", at, scope)
		if items, _ := value.Items(wrapped); len(items) == 1 {
			return items[0], nil
		}
	}
	return v, err
}

func (e *expectation) isAbout(warning *diag.Error) bool {
	return strings.Contains(diag.Message(warning), e.Warning)
}

func (t *trial) verifyWarning(e *expectation) *Problem {
	problem := e.unmetf("expected a warning with '%s' in it, but there was none", e.Warning)
	for _, warning := range t.warnings {
		if e.isAbout(warning) {
			return nil
		}
		problem.Notes = append(problem.Notes, Note{warning.At, "there was this one: " + warning.Msg})
	}
	return problem
}
