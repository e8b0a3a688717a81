package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Keywords evaluates keywords in a scope. After an error it returns defaults, and keeps the first in Err.
type Keywords struct {
	Scope *vars.Scope
	Err   error
}

// Value evaluates a keyword. It gives nil for one that is not set, or is omitted.
func (k *Keywords) Value(e *value.Entry) any {
	if v := k.ValueOrOmit(e); v != value.Omit {
		return v
	}
	return nil
}

// ValueOrOmit is Value for a keyword to which None and omit are not the same.
func (k *Keywords) ValueOrOmit(e *value.Entry) any {
	if e == nil || k.Scope == nil {
		return nil
	}
	mark := k.Scope.Mark()
	v, err := k.Scope.Value(expand.Innermost(e.Value))
	k.Scope.HideIfSecret(mark, v)
	if overriding, overrides := e.Value.(*expand.Overriding); overrides && v == value.Omit {
		return k.ValueOrOmit(overriding.Outer)
	}
	if err != nil {
		k.refuse(e, err)
		return nil
	}
	return v
}

func (k *Keywords) refuse(e *value.Entry, err error) {
	if k.Err == nil && e.At != nil {
		k.Err = diag.Locate(err, *e.At)
	} else if k.Err == nil {
		k.Err = err
	}
}

func (k *Keywords) invalid(e *value.Entry, v any, wanted string) {
	k.refuse(e, diag.Errorf(diag.Pos{}, "the field '%s' has an invalid value: this %s is not %s", value.Str(e.Key), value.TypeName(v), wanted))
}

// Text evaluates a keyword to text.
func (k *Keywords) Text(e *value.Entry, otherwise string) string {
	if v := k.Value(e); v != nil {
		return value.Str(v)
	}
	return otherwise
}

// Bool evaluates a keyword that must be a boolean.
func (k *Keywords) Bool(e *value.Entry, otherwise bool) bool {
	v := k.Value(e)
	if v == nil {
		return otherwise
	}
	b, ok := value.Bool(v)
	if !ok {
		k.invalid(e, v, "a valid boolean")
	}
	return b
}

// Float evaluates a keyword that must be a number.
func (k *Keywords) Float(e *value.Entry, otherwise float64) float64 {
	v := k.Value(e)
	if v == nil {
		return otherwise
	}
	f, ok := value.Number(v)
	if !ok {
		k.invalid(e, v, "a number")
		return otherwise
	}
	return f
}

// Int is Float for a whole number.
func (k *Keywords) Int(e *value.Entry, otherwise int) int { return int(k.Float(e, float64(otherwise))) }

// Placeholder matches a print tag, and captures its expression.
var Placeholder = lazy.Regexp(`(?s)\{\{-?(.*?)-?\}\}`)

// TaskName evaluates a task's name. One that cannot be evaluated is shown as it was written.
func TaskName(t *expand.Task, scope *vars.Scope) string {
	name, err := scope.Value(t.RawName())
	if template, isTemplate := t.RawName().(*value.Template); isTemplate && err != nil && t.Play.Level().NativeTemplates {
		name = markErrors(template, scope, new(int), nil)
	} else if err != nil || t.Is(spec.Steers) {
		name = t.RawName()
	}
	if name == nil || name == value.Omit {
		return ""
	}
	return strings.TrimSpace(value.Str(name))
}

// markErrors renders a name with a numbered note in place of each placeholder that is undefined, also
// inside the variables that it names. within lists the templates that have led to this one.
func markErrors(name *value.Template, scope *vars.Scope, count *int, within []*value.Template) string {
	return Placeholder().ReplaceAllStringFunc(name.Source, func(source string) string {
		v, err := scope.Value(value.Trusted(source, name.At))
		if vars.IsUndefined(err) {
			raw, _ := scope.Raw(strings.Trim(source, "{}- "))
			if inner, isTemplate := raw.(*value.Template); isTemplate && !slices.Contains(within, inner) {
				return markErrors(inner, scope, count, append(within, inner))
			}
			*count++
			return "<< error " + strconv.Itoa(*count) + " - " + vars.UndefinedMessage(err) + " >>"
		} else if err != nil {
			return source
		}
		return value.Str(v)
	})
}
