package scheduler

import (
	"slices"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/event"
	"github.com/gplay-project/gplay/internal/executor"
	"github.com/gplay-project/gplay/internal/plan"
	"github.com/gplay-project/gplay/internal/playbook"
)

// refuseDebugger ends the run where Ansible would open its interactive debugger.
func refuseDebugger(s *step, o *executor.Outcome) error {
	setting := s.start.Task.Keyword(plan.Debugger)
	if setting == nil {
		return nil
	}
	k, opens := executor.Keywords{Scope: s.scope}, false
	when := k.Text(setting, "never")
	switch when {
	case "never":
	case "always":
		opens = true
	case "on_failed":
		opens = o.Status == event.Failed && !o.Ignored
	case "on_unreachable":
		opens = o.Status == event.Unreachable
	case "on_skipped":
		opens = o.Status == event.Skipped
	default:
		return diag.Syntaxf(*setting.At, "'%s' is not a valid value for debugger", when).
			WithHint("Use always, never, on_failed, on_skipped or on_unreachable.")
	}
	if opens {
		return diag.Errorf(*setting.At, "'debugger: %s' asks for the task debugger at '%s', and gplay has none", when, s.start.Name).
			WithHint("Remove the keyword to run on.")
	}
	return k.Err
}

// warnOfReservedNames points at the play's variables that are named like a keyword or a function of templates.
func (p *playRun) warnOfReservedNames() {
	for name := range p.plan.Play.Vars.All() {
		if name != "vars" && playbook.IsKeyword(name) || slices.Contains(templateFunctions, name) {
			p.Warn(diag.Errorf(p.plan.Play.Vars.Pos(name), "Found variable using reserved name: %s", name))
		}
	}
}

var templateFunctions = []string{"cycler", "dict", "joiner", "lipsum", "lookup", "namespace", "now", "q", "query", "range", "undef"}
