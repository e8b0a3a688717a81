package scheduler

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

// warnOfReservedNames points at the play's variables that are named like a keyword or a function of templates.
func (p *playRun) warnOfReservedNames() {
	for name := range p.plan.Play.Vars.All() {
		if name != "vars" && playbook.IsKeyword(name) || slices.Contains(templateFunctions, name) {
			p.Warn(diag.Errorf(p.plan.Play.Vars.Pos(name), "Found variable using reserved name: %s", name))
		}
	}
}

var templateFunctions = []string{"cycler", "dict", "joiner", "lipsum", "lookup", "namespace", "now", "q", "query", "range", "undef"}
