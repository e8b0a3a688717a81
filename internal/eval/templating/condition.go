package templating

import (
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Condition evaluates one item of when, until, changed_when, failed_when or that.
//
// If unknown is not nil, it picks the undefined values that mean "not known". `unknown or true` is
// then true, `unknown and false` is false, and a whole that is not known gives an *UnknownError.
func (e *Engine) Condition(raw any, at diag.Pos, env Env, unknown func(*UndefinedError) bool) (bool, error) {
	if truth, ok := raw.(bool); ok {
		return truth, nil
	}
	c := condition{Engine: e, at: at, env: env}
	if unknown != nil {
		c.unknown = func(u *jinja.Undefined) bool {
			return u.Nothing() || !u.Fatal && !u.Blank() && unknown(e.describe(u, at))
		}
	}
	truth, err := c.decide(raw)
	if err == nil {
		return truth, nil
	}
	if u, ok := errors.AsType[*jinja.Undefined](err); ok && unknown != nil && c.unknown(u) {
		return false, &UnknownError{e.describe(u, at)}
	}
	return false, e.explain(err, at, env)
}

// A condition is one evaluation of a conditional.
type condition struct {
	*Engine
	at      diag.Pos
	env     Env
	unknown func(*jinja.Undefined) bool
}

func (c condition) decide(raw any) (bool, error) {
	if t, ok := raw.(*value.Template); ok {
		return c.decideTemplate(t)
	}
	text, isText := raw.(string)
	switch {
	case raw == nil || isText && strings.TrimSpace(text) == "":
		if c.level.BooleanConditionals {
			return true, c.refuse(c.env, diag.Errorf(c.at, "Empty conditional expressions are not allowed"))
		}
		return true, nil
	case !isText:
		return c.verdict(raw)
	case c.level.BareConditionals && isName(text):
		if v, _, err := c.env.Get(text); err == nil {
			if inner, ok := v.(string); ok && inner != "" && c.env.UntrustedReads() == 0 {
				text = inner
			}
		}
	}
	return c.evaluate(c.compile(conditionForm, text))
}

func (c condition) evaluate(expression *compiled) (bool, error) {
	if expression.err != nil {
		return false, expression.err
	}
	v, err := expression.Evaluate(c.runtime(expression.Template, c.env, c.unknown))
	if err != nil {
		return false, err
	}
	return c.verdict(v)
}

// verdict gives the truth of a conditional's value.
func (c condition) verdict(v any) (bool, error) {
	if u, ok := v.(*jinja.Undefined); ok && u.Nothing() {
		return false, nil
	}
	truth, err := jinja.Truth(v)
	if _, isBool := v.(bool); isBool || err != nil || !c.level.BooleanConditionals {
		return truth, err
	}
	if u := jinja.FindUndefined(v); u != nil && !c.level.Unpinned {
		return false, u
	}
	problem := diag.Errorf(c.at, "Conditional result was derived from value of type '%s'. Conditionals must have a boolean result", value.TypeName(v))
	return truth, c.refuse(c.env, problem.WithHint("Add '| bool', '| length > 0' or a comparison."))
}

// decideTemplate handles a conditional that has delimiters in it. As a rule it is rendered, and
// the text is the expression. From 2.19 that holds only if the delimiters enclose all of it.
func (c condition) decideTemplate(t *value.Template) (bool, error) {
	if c.level.BooleanConditionals && !isEnclosed(t.Source) {
		expression := c.compile(embeddingForm, t.Source)
		if expression.err == nil {
			return c.evaluate(expression)
		}
		if !c.level.Unpinned || c.compiledTemplate(t).err != nil {
			return false, expression.err
		}
		_ = c.refuse(c.env, diag.Errorf(c.at, "Template delimiters are not supported in expressions").WithHint("Remove the braces."))
	}
	if c.level.TemplatedConditionWarns { // laid out as Ansible's, which scripts compare with
		c.warnOnce(c.env, &diag.Error{Msg: "conditional statements should not include jinja2 templating\ndelimiters such as {{ }} or {% %}. Found: " + t.Source})
	}
	reads := c.env.UntrustedReads()
	v, err := c.render(t, c.env, c.unknown)
	if err != nil {
		return false, err
	}
	text, isText := v.(string)
	switch {
	case !isText:
		return c.verdict(v)
	case strings.TrimSpace(text) == "":
		return c.verdict("")
	case c.env.UntrustedReads() != reads:
		return false, diag.Errorf(c.at, "Conditional is marked as unsafe, and cannot be evaluated: its text comes from a host or a lookup").
			WithHint("Remove the braces, so that the data is compared and not run.")
	case c.level.BooleanConditionals && isEnclosed(t.Source) && !c.mayBeWritten(text, t):
		problem := diag.Errorf(c.at, "Encountered untrusted template or expression: the conditional's text is made by a template")
		if err := c.refuse(c.env, problem.WithHint("Remove the braces, and give a boolean.")); err != nil {
			return false, err
		}
	}
	return c.evaluate(c.compile(conditionForm, text))
}

// mayBeWritten reports whether t can have found text in a variable. From 2.19 no other text is evaluated.
func (c condition) mayBeWritten(text string, t *value.Template) bool {
	holdsText := func(v any) bool {
		written, isText := v.(string)
		return isText && written == text || value.Is[value.Mapping](v)
	}
	return slices.ContainsFunc(c.compiledTemplate(t).References(), func(r jinja.Reference) bool {
		if r.Called {
			return true
		}
		v, _, _ := c.env.Get(r.Name)
		return value.Holds(v, holdsText)
	})
}

func isEnclosed(source string) bool {
	source = strings.TrimSpace(source)
	return len(source) >= 4 && value.HasTemplateSyntax(source[:2]) && strings.Contains("}} %} #}", source[len(source)-2:])
}
