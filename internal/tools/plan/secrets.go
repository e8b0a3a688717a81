package plan

import (
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// A run shows a diff only when it is asked to, but a plan always does. So it holds back more than a run would.

// whyWithheld says why the content that a task writes is not to be shown, or nothing.
func whyWithheld(p *executor.Pass) string {
	k := rules.Keywords{Scope: p.Scope}
	isRemote, _ := value.Bool(p.Args.Get("remote_src"))
	switch {
	case p.NoLog:
		return "a task that writes it has no_log"
	case !k.Bool(p.Task.Task.Keyword(expand.Diff), true):
		return "a task that writes it has diff: false"
	case p.Secret:
		return "it is made from a secret"
	case isRemote && p.Module.Is(spec.WritesSource) || p.Module.Is(spec.OnlyFiles) && p.Module.Is(spec.SkipIsFinal):
		return "it is copied from other files on the host" // which may have been withheld
	}
	return ""
}

func maskAssignments(text string) string { return secret.MaskValues(text, jinja.Placeholder) }
func maskDiff(diff string) string        { return secret.MaskDiff(diff, jinja.Placeholder) }
