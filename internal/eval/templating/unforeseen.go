package templating

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// SketchOption makes RenderFile and RenderText print a placeholder for each statement that needs an unforeseen value.
const SketchOption = "_sketch"

// structural lists the filters, tests, methods and functions that give the right answer for a container with an
// unforeseen value inside. They pass it on, or fail if they need it. The answer of any other is unforeseen.
var structural = strings.Fields(`append attr batch combine copy d default defined dict dict2items extract first get items items2dict
	iterable keys last length list lookup mandatory map mapping namespace none product q query reject rejectattr reverse select selectattr
	sequence slice string subelements ternary undefined update values zip zip_longest
	change changed failed failure finished reachable skip skipped started succeeded success successful unreachable`)

// FinalizeAsFarAsKnown is Finalize that leaves unforeseen values in their places.
func (e *Engine) FinalizeAsFarAsKnown(v any) (any, error) {
	finalize := e.finalizer(diag.Pos{}, nil)
	v, _, err := jinja.Rewrite(v, func(v any) (any, jinja.Edit, error) {
		if jinja.IsUnforeseen(v) {
			return v, jinja.Replace, nil
		}
		return finalize(v)
	})
	return v, e.explain(err, diag.Pos{}, nil)
}

// HasGlobal reports whether templates can use name without a variable.
func (e *Engine) HasGlobal(name string) bool { return e.file.Library.HasGlobal(name) }

// awaitedSource returns an unforeseen value if, in a plan, an earlier task may write the template at a path.
func awaitedSource(env Env, path string) error {
	if plan, mayForesee := env.(interface{ AwaitedSource(...string) error }); mayForesee {
		return plan.AwaitedSource(path)
	}
	return nil
}
