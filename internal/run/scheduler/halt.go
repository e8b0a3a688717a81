package scheduler

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/state"
)

const (
	haltVariable = "gplay_halt_when"
	failFast     = "failed + unreachable > 0"
)

// haltFacts is what a --halt-when expression sees.
type haltFacts struct {
	Failed       int      `expr:"failed"`
	Unreachable  int      `expr:"unreachable"`
	Total        int      `expr:"total"`
	FailedHosts  []string `expr:"failed_hosts"`
	FailedGroups []string `expr:"failed_groups"`
	Play         string   `expr:"play"`
	Task         string   `expr:"task"`
}

var haltNames = strings.Fields("failed unreachable total failed_hosts failed_groups play task")

// haltRules holds the compiled expressions.
type haltRules struct {
	always   []string // from the settings
	programs map[string]*vm.Program
}

func newHaltRules(s *config.Settings) (*haltRules, error) {
	h := &haltRules{programs: map[string]*vm.Program{}}
	if s.FailFast {
		h.always = append(h.always, failFast)
	}
	if s.HaltWhen != "" {
		h.always = append(h.always, s.HaltWhen)
	}
	for _, source := range h.always {
		if err := h.compile(source, diag.Pos{File: "--halt-when"}); err != nil {
			return nil, err
		}
	}
	return h, nil
}

func (h *haltRules) compile(source string, at diag.Pos) error {
	if h.programs[source] != nil {
		return nil
	}
	program, err := expr.Compile(source, expr.Env(haltFacts{}), expr.AsBool())
	if err == nil {
		h.programs[source] = program
		return nil
	}
	problem, _, _ := strings.Cut(err.Error(), "\n")
	hint := "It can use " + strings.Join(haltNames, ", ") + "."
	if words := strings.Fields(problem); strings.HasPrefix(problem, "unknown name ") {
		hint = strings.TrimSpace(diag.DidYouMean(words[2], haltNames) + " " + hint)
	}
	return &diag.Error{Kind: diag.Options, At: at, Msg: "cannot use '" + source + "' to halt: " + problem, Hint: hint}
}

// checkHaltVariable compiles gplay_halt_when where a play or -e sets it, so that a mistake shows before the first task.
func (r *Run) checkHaltVariable(play *expand.Play) error {
	scope, err := r.Vars.Scope(nil, play.Place())
	if err != nil {
		return nil // the play reports it when it starts
	}
	binding, _ := scope.Binding(haltVariable)
	if source, isPlain := binding.Raw.(string); isPlain && source != "" {
		return r.halt.compile(source, *binding.At)
	}
	return nil
}

// haltVariableFor returns gplay_halt_when as a host sees it at a place, compiled.
func (s *step) haltVariableFor() (string, error) {
	binding, set := s.scope.Binding(haltVariable)
	if !set {
		return "", nil
	}
	v, _, err := s.scope.Var(haltVariable)
	if err != nil || !value.Truthy(v) {
		return "", err
	}
	at := s.start.Task.At
	if binding.At != nil {
		at = *binding.At
	}
	return value.Str(v), s.run.halt.compile(value.Str(v), at)
}

// needsFailure reports whether only a failure can make the settings halt a run.
func (h *haltRules) needsFailure() bool {
	return !slices.ContainsFunc(h.always, func(source string) bool { return source != failFast })
}

// checkHalt stops the run if an expression holds after a task.
func (s *step) checkHalt() error {
	sources := s.run.halt.always
	if s.haltWhen != "" {
		sources = append(slices.Clip(sources), s.haltWhen)
	}
	if len(sources) == 0 || s.run.state.Stopped() != "" {
		return nil
	}
	facts := haltFacts{Total: len(s.run.state.Hosts()), Play: s.batch.play.name, Task: s.start.Name, FailedHosts: s.run.state.With(state.Lost)}
	facts.Unreachable = len(s.run.state.With(state.Unreachable))
	facts.Failed = len(facts.FailedHosts) - facts.Unreachable
	for _, name := range facts.FailedHosts {
		if host := s.run.Inventory.Host(name); host != nil {
			view, err := s.run.Inventory.View(host, s.batch.play.plan.Place().Play.BaseDir)
			if err != nil {
				return err
			}
			facts.FailedGroups = append(append(facts.FailedGroups, "all"), value.Strings(view.GroupNames)...)
		}
	}
	facts.FailedGroups = slices.Compact(slices.Sorted(slices.Values(facts.FailedGroups)))
	for _, source := range sources {
		holds, err := expr.Run(s.run.halt.programs[source], facts)
		if err != nil {
			problem, _, _ := strings.Cut(err.Error(), "\n")
			s.run.Warn(diag.Errorf(diag.Pos{}, "the halt condition '%s' cannot be evaluated, and counts as false: %s", source, problem))
		} else if holds == true {
			s.run.apply(state.Stop{Reason: "the halt condition '" + source + "' held after '" + s.start.Name + "'"})
			s.run.executor.HoldAll()
		}
	}
	return nil
}
