package templating

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// render evaluates a template in a playbook. Its error is the evaluator's, not yet explained.
func (e *Engine) render(t *value.Template, env Env, unknown func(*jinja.Undefined) bool) (any, error) {
	c := e.compiledTemplate(t)
	if c.err != nil {
		return nil, c.err
	}
	out, err := c.Render(e.runtime(c.Template, env, unknown))
	if err != nil {
		return nil, err
	}
	if u, ok := out.Value.(*jinja.Undefined); ok && u.Nothing() {
		return u, nil
	}
	switch {
	case !e.level.NativeTemplates:
		if c.loneVariable != "" && keepsType(c.loneVariable, out.Value, env) {
			return out.Value, nil
		}
	case e.level.Unpinned:
		// Otherwise a variable may hold a range, a timedelta or `a if false`, and only a task's use of it is refused.
		if out.Value, err = e.storable(out.Value, t.At, env); err != nil {
			return nil, err
		}
	case jinja.IsUndefined(out.Value):
		u := out.Value.(*jinja.Undefined)
		if !u.Blank() {
			return nil, u
		}
		out.Value = u.Stored()
	}
	if _, isText := out.Value.(string); !e.level.VaultSurvivesTemplates && (isText || !e.config.Native) {
		out.Value = e.inClear(out.Value)
	}
	v, err := e.outputValue(out)
	if text, ok := v.(string); ok && c.trailingNewlines > 0 {
		v = restoreNewlines(text, c.trailingNewlines, "\n")
	}
	return v, err
}

// keepsType reports whether "{{ name }}", whose value is v, gives v itself up to 2.18.
func keepsType(name string, v any, env Env) bool {
	if _, isNumber := value.Float(v); !isNumber && v != nil {
		return false
	}
	if env, ok := env.(RawEnv); ok {
		raw, _ := env.Raw(name)
		return !value.Is[*value.Template](raw)
	}
	return true
}

// storable refuses the values that exist only inside a template, from 2.19.
func (e *Engine) storable(v any, at diag.Pos, env Env) (any, error) {
	object, ok := v.(value.Object)
	if !ok || jinja.IsMapping(v) {
		return v, nil
	}
	problem := diag.Errorf(at, "Type '%s' is unsupported for variable storage", object.TypeName())
	if _, isRange := v.(jinja.Range); isRange {
		if err := e.refuse(env, problem.WithHint("Add '| list'.")); err != nil {
			return nil, err
		}
		items, err := jinja.Iterate(v)
		return value.NewList(items...), err
	}
	if u, ok := v.(*jinja.Undefined); ok {
		if !u.Blank() {
			return nil, u
		}
		problem = diag.Errorf(at, "The inline if is false and has no else").WithHint("Add an else.")
	}
	if err := e.refuse(env, problem); err != nil {
		return nil, err
	}
	return jinja.Text(v)
}

// print gives the text of one printed value.
func (e *Engine) print(v any) (string, error) {
	switch v := v.(type) {
	case nil:
		if !e.config.Native || e.level.NativeTemplates {
			return "", nil
		}
	case value.Bytes:
		return string(v), nil
	case *value.List, value.Tuple, *value.Dict, value.Mapping:
		if e.level.NativeTemplates {
			finalize := e.finalizer(diag.Pos{}, nil)
			plain, _, err := jinja.Rewrite(v, func(v any) (any, jinja.Edit, error) {
				u, _ := v.(*jinja.Undefined)
				if u != nil && u.Blank() || value.Is[jinja.Range](v) || value.Is[jinja.Duration](v) || value.IsGroup(v) { // these print as they are
					return nil, jinja.Keep, nil
				}
				return finalize(v)
			})
			return value.Str(plain), err
		}
		plain, err := jinja.Text(v)
		if u, _ := errors.AsType[*jinja.Undefined](err); u != nil && u.Quoted {
			err = jinja.FindUndefined(v) // what is printed is searched first
		}
		return plain, err
	}
	return jinja.Text(v)
}

// outputValue gives the value of a template, a macro or a set block from what it printed.
func (e *Engine) outputValue(out jinja.Output) (any, error) {
	v := out.Value
	if e.level.NativeTemplates {
		return v, nil
	}
	text, isText := v.(string)
	if !isText {
		if u := jinja.FindUndefined(v); u != nil && jinja.IsUnforeseen(u) {
			return v, nil
		} else if u != nil {
			return nil, u
		}
		// Most lists and dictionaries would come back from their text unchanged.
		if e.config.Native && !jinja.IsUndefined(v) || (value.Is[bool](v) || jinja.IsContainer(v) && !value.Is[value.Tuple](v)) && isLiteral(v) {
			return v, nil
		}
		var err error
		if text, err = e.print(v); err != nil {
			return nil, err
		}
		v = text
	}
	switch {
	case !e.config.Native && !looksLikeLiteral(text), out.Filter == "" && e.verbatim.Has(text):
		return v, nil
	case givesVerbatim(out.Filter):
		return e.verbatim.Add(text, true), nil
	}
	if literal, ok := e.readBack(text); ok {
		return literal, nil
	}
	return v, nil
}

// givesVerbatim reports whether a filter's result is never read back as a literal.
func givesVerbatim(filter string) bool {
	filter = filter[strings.LastIndexByte(filter, '.')+1:]
	return slices.Contains([]string{"string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json"}, filter)
}

func looksLikeLiteral(text string) bool {
	return text == "True" || text == "False" || text != "" && (text[0] == '[' || text[0] == '{')
}

func (e *Engine) readBack(text string) (any, bool) {
	if e.config.Native && (strings.HasPrefix(text, " ") || strings.HasPrefix(text, "\t")) {
		return nil, false
	}
	if strings.HasSuffix(strings.TrimRight(text, " \t"), "\n") && !strings.HasSuffix(text, "\n") { // Python takes it for an indent
		return nil, false
	}
	v, ok := jinja.ParseLiteral(text, !e.config.Native)
	return v, ok && !value.Is[string](v)
}

// isLiteral reports whether the repr of v is a Python literal.
func isLiteral(v any) bool {
	switch v := v.(type) {
	case nil, bool, int, string, *big.Int, value.Bytes, value.Mapping:
		return true
	case float64:
		return !math.IsInf(v, 0) && !math.IsNaN(v)
	case *value.Dict:
		return !slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return !isLiteral(e.Key) || !isLiteral(e.Value) })
	}
	items, isSequence := value.Items(v)
	return isSequence && !slices.ContainsFunc(items, func(item any) bool { return !isLiteral(item) })
}
