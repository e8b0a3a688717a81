package spec

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

var dictType = reflect.TypeFor[*value.Dict]()

// assign converts v to the field's type as Ansible converts an option, and checks the choices.
func (o *Option) assign(field reflect.Value, v any) *Refusal {
	if field.Kind() == reflect.Pointer && field.Type() != dictType {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	if field.Kind() == reflect.Slice {
		items := asList(v)
		field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
		for i, item := range items {
			if refusal := o.assign(field.Index(i), item); refusal != nil {
				return refusal
			}
		}
		return nil
	}
	if v == nil {
		return nil
	}
	if len(o.Choices) > 0 {
		choice, ok := o.choose(v)
		if !ok {
			return Refusef(BadValue, o.Name, "value of %s must be one of: %s, got: %s", o.Name, strings.Join(o.Choices, ", "), value.Str(v))
		}
		v = choice
	}
	kind := typeName(field.Type())
	converted, ok := Convert(v, kind)
	if !ok {
		return Refusef(BadValue, o.Name, "argument '%s' is of type %s and we were unable to convert to %s", o.Name, value.TypeName(v), kind)
	}
	field.Set(reflect.ValueOf(converted).Convert(field.Type()))
	return nil
}

// choose finds v among the choices. YAML reads a bare yes as a boolean, so a boolean selects
// the choice that spells it.
func (o *Option) choose(v any) (string, bool) {
	text := value.Str(v)
	if slices.Contains(o.Choices, text) {
		return text, true
	}
	if text == "True" || text == "False" {
		for _, choice := range o.Choices {
			if b, ok := value.Bool(choice); ok && b == (text == "True") {
				return choice, true
			}
		}
	}
	return "", false
}

func asList(v any) []any {
	if items, ok := value.Items(v); ok {
		return items
	}
	if text, ok := v.(string); ok {
		return value.From(strings.Split(text, ",")).(*value.List).Items
	}
	return []any{v}
}

// sizes match an amount such as "10M", by the type of an option.
var sizes = map[string]func() *regexp.Regexp{
	"bytes": lazy.Regexp(`^\s*[0-9]*\.?[0-9]+\s*((?i:[BKMGTPEZY]|[a-z]*bytes?)|(?i:[KMGTPEZY])B)?\s*$`),
	"bits":  lazy.Regexp(`^\s*[0-9]*\.?[0-9]+\s*((?i:[BKMGTPEZY]|[a-z]*bits?)|(?i:[KMGTPEZY])b)?\s*$`),
}

// Convert reads v as Ansible reads an option of a type, such as "int", and reports whether it can.
func Convert(v any, kind string) (converted any, ok bool) {
	switch kind {
	case "str", "path":
		return value.Str(v), true
	case "bool":
		return value.Bool(v)
	case "int":
		if value.Is[int](v) {
			return v, true
		}
		f, isNumber := value.Number(v)
		return int(f), isNumber && f == math.Trunc(f) && math.Abs(f) < math.MaxInt64
	case "float":
		return value.Number(v)
	case "list":
		if _, isNumber := value.Float(v); isNumber {
			v = value.Str(v)
		}
		return value.NewList(asList(v)...), v != nil && !value.Is[*value.Dict](v)
	case "dict":
		return asDict(v)
	case "json", "jsonarg":
		_, isNumber := value.Float(v)
		return v, v != nil && !isNumber
	case "bytes", "bits":
		return v, sizes[kind]().MatchString(value.Str(v))
	}
	return v, kind == "raw"
}

// asDict also accepts text: JSON, a Python literal, or "k=v, k=v", whose values may be quoted.
func asDict(v any) (*value.Dict, bool) {
	text, isText := v.(string)
	if isText && !strings.HasPrefix(text, "{") {
		return parsePairs(text)
	} else if isText {
		v, _ = value.ParseJSON(literalAsJSON(text))
	}
	d, ok := v.(*value.Dict)
	return d, ok
}

var literalToken = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|True|False|None`)

// literalAsJSON respells Python's single quotes and constants. JSON stays as it is.
func literalAsJSON(text string) string {
	requote := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`)
	return literalToken().ReplaceAllStringFunc(text, func(token string) string {
		switch token[0] {
		case '"':
			return token
		case '\'':
			return `"` + requote.Replace(token[1:len(token)-1]) + `"`
		case 'N':
			return "null"
		}
		return strings.ToLower(token)
	})
}

func parsePairs(text string) (*value.Dict, bool) {
	var quote rune
	separates := func(r rune) bool {
		if r == quote {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return quote == 0 && (r == ',' || r == ' ')
	}
	pairs := value.NewDict(0)
	for _, pair := range strings.FieldsFunc(text, separates) {
		key, item, found := strings.Cut(pair, "=")
		if !found {
			return nil, false
		}
		if len(item) >= 2 && strings.ContainsAny(item[:1], `"'`) && item[0] == item[len(item)-1] {
			item = item[1 : len(item)-1]
		}
		pairs.Set(key, item)
	}
	return pairs, pairs.Len() > 0
}
