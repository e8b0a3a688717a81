package check

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// Admit refuses a run that is sure to reach a module or a plugin which cannot run here, and warns of those that
// it may reach. inFull is false for a run that may pass tasks by, of which nothing is sure. p stays fit for the run.
func Admit(p *session.Session, playbooks []*expand.Playbook, inFull bool) error {
	var paths []string
	for _, playbook := range playbooks {
		if paths = append(paths, playbook.Path); sys.Exists(playbook.Path) && !sys.IsFile(playbook.Path) {
			return nil // a pipe cannot be read again
		}
	}
	if !newGlance(p).doubts(playbooks, paths) {
		return nil
	}
	// Cached facts may spare the user a warning. They may be stale, so no refusal rests on them.
	lacks, isSure, err := lookAhead(p, paths, p.Vars.FactCache != nil)
	if isSure && p.Vars.FactCache != nil {
		lacks, isSure, err = lookAhead(p, paths, false)
	}
	switch {
	case err != nil || len(lacks) == 0:
		return err
	case !isSure || !inFull:
		p.Warn(diag.Errorf(diag.Pos{}, "a task that needs %s will fail here: see 'gplay check'", routing.Names(lacks)))
		return nil
	case len(lacks) == 1:
		return lacks[0].Refusal()
	}
	return diag.Syntaxf(diag.Pos{}, "nothing was run, because gplay cannot run these here:\n%s", routing.Summary(lacks, func(at diag.Pos) string {
		if relative, err := filepath.Rel(p.BaseDir, at.File); err == nil && filepath.IsLocal(relative) {
			at.File = relative
		}
		return at.String()
	}))
}

// lookAhead previews a run for what it may reach and cannot run, and says if it is sure to reach any.
func lookAhead(p *session.Session, paths []string, believesCachedFacts bool) (lacks []*routing.Lack, isSure bool, err error) {
	fork, err := p.Fork()
	if err != nil {
		return nil, false, err
	}
	defer fork.Close()
	if believesCachedFacts {
		fork.Vars.Believes = p.Vars
	}
	c, g := newChecker(fork), newGlance(p)
	c.onlyLacks, c.needsNoReading = true, g.clears
	c.walker.Everything, c.walker.EndPlay, c.walker.Visit = false, func(*expand.Play, []preview.Case) {}, c.visitTask
	c.walker.Loaded = func(loaded *value.Dict) { g.variables(loaded) }
	c.walk(paths)
	return c.lacksOf(Warning), len(c.lacksOf(Error)) > 0, nil
}

// A ratedLack is the weightiest use of something that cannot run.
type ratedLack struct {
	*routing.Lack
	severity Severity
}

// lacksOf lists what cannot run, if its severity is at least least.
func (c *checker) lacksOf(least Severity) (lacks []*routing.Lack) {
	for _, subject := range slices.Sorted(maps.Keys(c.lacks)) {
		if lack := c.lacks[subject]; lack.severity >= least {
			lacks = append(lacks, lack.Lack)
		}
	}
	return lacks
}

// noteLack keeps a lack for the summary, and returns how severe it is after all.
func (c *checker) noteLack(lack *routing.Lack, at diag.Pos, severity Severity) Severity {
	if c.installs || c.isSteered || len(c.Withheld()) > 0 || slices.Contains(c.Settings.RunWithout, lack.Name()) {
		severity = min(severity, Warning)
	}
	if known, met := c.lacks[lack.Subject]; !met || known.severity < severity {
		located := *lack
		located.At = at
		c.lacks[lack.Subject] = ratedLack{&located, severity}
	}
	return severity
}

// mayInstall reports whether a task on the controller may bring what a later task needs.
func mayInstall(t *expand.Task) bool {
	text := t.Module.FullName + value.Repr(t.Args)
	return !t.Is(spec.ReadOnly|spec.ControllerOnly) && t.Module.Kind != routing.Flow &&
		slices.ContainsFunc([]string{"galaxy", "collections", "library", "module_utils", "_plugins"}, func(word string) bool { return strings.Contains(text, word) })
}
