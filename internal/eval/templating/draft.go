package templating

import (
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// DraftTemplate renders as much of a template as is known. The draft's failures are worded as Value's are.
func (e *Engine) DraftTemplate(t *value.Template, env Env, draft *jinja.Draft) string {
	c := e.compiledTemplate(t)
	if c.err != nil {
		return jinja.Hole
	}
	return e.draft(c.Template, e.runtime(c.Template, env, nil), draft, t.At, env)
}

// DraftFile is DraftTemplate with the arguments of RenderFile.
func (e *Engine) DraftFile(path string, options *value.Dict, env Env, draft *jinja.Draft) string {
	syntax := e.fileSyntax()
	if applyOptions(&syntax, options) != nil {
		return jinja.Hole
	}
	file, err := e.loadFile(path, syntax, false)
	if err != nil {
		return jinja.Hole
	}
	variables, err := e.fileVariables(path, options, input.Now(nil), env)
	if err != nil {
		return jinja.Hole
	}
	env = env.With(variables)
	load := e.loader(append(slices.Clip(env.SearchPath()), filepath.Dir(path)), file.syntax, env)
	return e.draft(file.Template, jinja.Runtime{Dialect: &e.file, Variables: env, Load: load}, draft, diag.Pos{File: path}, env)
}

func (e *Engine) draft(t *jinja.Template, r jinja.Runtime, draft *jinja.Draft, at diag.Pos, env Env) string {
	r.Draft = draft
	out, err := t.Render(r)
	if err != nil { // before the first statement, or at a limit
		draft.Failures, out.Value = append(draft.Failures, jinja.Failure{Err: err, Certain: !draft.Guessed}), jinja.Hole
	}
	for i, failure := range draft.Failures {
		draft.Failures[i].Err = e.explain(failure.Err, at, env)
	}
	return value.Str(out.Value)
}
