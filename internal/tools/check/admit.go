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
	g := &glance{Session: p, seen: map[any]bool{}}
	if g.playbooks(playbooks); !g.suspects && !g.includes {
		return nil
	}
	fork, err := p.Fork()
	if err != nil {
		return err
	}
	defer fork.Close()
	if !g.suspects && !g.intoIncludes(fork, paths) {
		return nil
	}
	c := newChecker(fork)
	c.walker.Everything, c.walker.Loaded, c.walker.EndPlay, c.walker.Visit = false, nil, func(*expand.Play, []preview.Case) {}, c.visitTask
	c.onlyLacks = true
	c.walk(paths)
	lacks, isSure := c.lacksOf(Warning), inFull && len(c.lacksOf(Error)) > 0
	place := func(at diag.Pos) string {
		if relative, err := filepath.Rel(p.BaseDir, at.File); err == nil && filepath.IsLocal(relative) {
			at.File = relative
		}
		return at.String()
	}
	switch {
	case isSure && len(lacks) == 1:
		return lacks[0].Refusal()
	case isSure:
		return diag.Syntaxf(diag.Pos{}, "nothing was run, because gplay cannot run these here:\n%s", routing.Summary(lacks, place))
	case len(lacks) > 0:
		p.Warn(diag.Errorf(diag.Pos{}, "gplay cannot run these here, so a task that reaches one will fail: %s", routing.OneLine(lacks, place)))
	}
	return nil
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
	name := lack.Subject[strings.LastIndexByte(lack.Subject, ' ')+1:]
	if c.installs || c.isSteered || len(c.Withheld()) > 0 || slices.Contains(c.Settings.RunWithout, name) {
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
