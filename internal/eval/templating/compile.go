package templating

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// A form is a way to read a source.
type form uint8

const (
	templateForm   form = iota
	expressionForm      // debug's var
	conditionForm
	embeddingForm // a conditional whose string literals may be templates
)

type sourceKey struct {
	form form
	text string
}

// compiled is a source that an engine has parsed. It has no position, so equal sources share it.
type compiled struct {
	*jinja.Template
	err    error
	engine *Engine

	trailingNewlines int
	loneVariable     string // set if the source is exactly "{{ name }}"
}

func (e *Engine) compile(f form, text string) *compiled {
	key := sourceKey{f, text}
	if c, ok := e.sources.Load(key); ok {
		return c.(*compiled)
	}
	c, syntax := &compiled{engine: e}, e.syntax
	switch f {
	case templateForm:
		c.Template, c.err = compileTemplate(text, syntax, e.level.StrictTemplateHeader)
		c.trailingNewlines, c.loneVariable = trailingNewlines(text), loneVariable(text)
	case expressionForm:
		c.Template, c.err = jinja.CompileExpression(text, syntax)
	default:
		syntax.Escapes = jinja.PythonEscapes
		if f == embeddingForm {
			syntax.EmbedAnywhere, syntax.EmbedInOperands = true, true
		}
		if e.level.BooleanConditionals {
			c.Template, c.err = jinja.CompileExpression(text, syntax)
		} else {
			c.Template, c.err = jinja.CompileCondition(text, syntax)
		}
	}
	e.sources.Store(key, c)
	return c
}

// compiledTemplate spares the hashing of a template's source after its first use.
func (e *Engine) compiledTemplate(t *value.Template) *compiled {
	if c, ok := t.Compiled.Load().(*compiled); ok && c.engine == e {
		return c
	}
	c := e.compile(templateForm, t.Source)
	t.Compiled.Store(c)
	return c
}

func compileTemplate(text string, syntax jinja.Syntax, strict bool) (*jinja.Template, error) {
	text, err := applyHeader(text, &syntax, strict)
	if err != nil {
		return nil, err
	}
	return jinja.Compile(text, syntax)
}

func trailingNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }

// restoreNewlines makes text end with as many line breaks as its source did, as Jinja drops one.
func restoreNewlines(text string, wanted int, newline string) string {
	return text + strings.Repeat(newline, max(wanted-trailingNewlines(text), 0))
}

func loneVariable(text string) string {
	inner, opens := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "{{")
	inner, closes := strings.CutSuffix(inner, "}}")
	if name := strings.TrimSpace(inner); opens && closes && isName(name) && !isConstant(name) {
		return name
	}
	return ""
}

func isName(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// runtime prepares to run t. Its includes are found along env's search path.
func (e *Engine) runtime(t *jinja.Template, env Env, unknown func(*jinja.Undefined) bool) jinja.Runtime {
	r := jinja.Runtime{Dialect: &e.inline, Variables: env, Unknown: unknown}
	if supposing, ok := env.(SupposingEnv); ok && supposing.Absent() != nil {
		r.Absent = func(u *jinja.Undefined) bool { return supposing.Absent()(e.describe(u, diag.Pos{})) }
	}
	if t.Loads() {
		env.MarkImpure()
		r.Load = e.loader(env.SearchPath(), e.fileSyntax(), env)
	}
	return r
}

func isConstant(word string) bool {
	return word[0] >= '0' && word[0] <= '9' || word == "none" || word == "None"
}
