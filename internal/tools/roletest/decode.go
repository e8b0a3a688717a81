package roletest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
)

// field is a key of the format, read from a tag such as `key:"name,required" doc:"…"`.
type field struct {
	reflect.StructField
	key      string
	required bool
	named    bool // a mapping whose keys name the items of a slice
	listed   bool // a list of names may stand for that mapping
	literal  bool // templates in it are plain text
	// shorthand marks the key that a value which is no mapping stands for. A struct that has
	// variants has no shorthand.
	shorthand bool
	choices   []string
}

func fieldsOf(structure reflect.Type) (fields []field) {
	for _, visible := range reflect.VisibleFields(structure) {
		if tag, tagged := visible.Tag.Lookup("key"); tagged {
			parts := strings.Split(tag, ",")
			has := func(flag string) bool { return slices.Contains(parts[1:], flag) }
			f := field{visible, parts[0], has("required"), has("named"), has("listed"), has("literal"), has("shorthand") && variantsOf(structure) == nil, nil}
			if _, choices, limited := strings.Cut(tag, ",choices="); limited {
				f.choices = strings.Split(choices, "|")
			} else if f.Type == reflect.TypeFor[system]() {
				f.choices = systemNames()
			}
			fields = append(fields, f)
		}
	}
	return fields
}

// A variant is one form of a mapping: the key that leads it, and the others that it may have.
// The variant with no lead applies where no other does.
type variant struct{ lead, others string }

func (v variant) keys() []string { return strings.Fields(v.lead + " " + v.others) }

func variantsOf(structure reflect.Type) []variant {
	if varied, ok := reflect.New(structure).Interface().(interface{ variants() []variant }); ok {
		return varied.variants()
	}
	return nil
}

// placed remembers where a mapping was written.
type placed struct {
	at      diag.Pos
	name    string // its key, in a mapping of named items
	written *value.Dict
}

func (p *placed) place() *placed { return p }

func (p *placed) pos(key string) diag.Pos {
	if at := p.written.Pos(key); at.Known() {
		return at
	}
	return p.at
}

// literal is any value, None included, in which templates are plain text.
type literal struct {
	value any
	given bool
}

// pattern is a regular expression.
type pattern struct{ *re.Regexp }

func inert(raw any) any {
	return value.MapLeavesOf(raw, func(template *value.Template) any { return template.Source })
}

func (f field) mismatch(at diag.Pos, want string, raw any) *diag.Error {
	return diag.Syntaxf(at, "'%s' must be %s, not %s", f.key, want, describeType(raw))
}

func describeType(raw any) string {
	switch raw.(type) {
	case nil:
		return "empty"
	case *value.Dict:
		return "a mapping"
	case *value.List:
		return "a list"
	case bool:
		return "true or false"
	case int, float64:
		return "a number"
	case string, *value.Template:
		return "text"
	}
	return "a " + value.TypeName(raw)
}

// decode stores raw in target, which is f or one of its items.
func (f field) decode(target reflect.Value, raw any, at diag.Pos) error {
	switch target := target.Addr().Interface().(type) {
	case *literal:
		*target = literal{inert(raw), true}
		return nil
	case *pattern:
		source, err := f.text(raw, at)
		if err == nil {
			target.Regexp, err = re.Compile("(?m)"+source, 0)
		}
		return diag.Locate(err, at)
	case **value.Dict:
		if f.literal {
			raw = inert(raw)
		}
		if *target, _ = raw.(*value.Dict); *target == nil {
			return f.mismatch(at, "a mapping", raw)
		}
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return f.decode(target.Elem(), raw, at)
	case reflect.Struct:
		return f.decodeStruct(target, raw, at)
	case reflect.Slice:
		return f.decodeSlice(target, raw, at)
	case reflect.String:
		text, err := f.text(raw, at)
		target.SetString(text)
		return err
	}
	if raw == nil || reflect.TypeOf(raw) != target.Type() {
		return f.mismatch(at, map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number"}[target.Kind()], raw)
	}
	target.Set(reflect.ValueOf(raw))
	return nil
}

func (f field) text(raw any, at diag.Pos) (string, error) {
	text, isText := value.Text(raw)
	switch {
	case !isText && raw != nil:
		return "", f.mismatch(at, "text", raw).WithHint("Put it in quotes.")
	case text == "":
		return "", diag.Syntaxf(at, "'%s' must not be empty", f.key)
	case f.choices != nil && !slices.Contains(f.choices, text):
		return "", diag.Syntaxf(at, "'%s' must be one of %s", f.key, strings.Join(f.choices, ", ")).WithHint(diag.DidYouMean(text, f.choices))
	}
	return text, nil
}

func (f field) decodeSlice(target reflect.Value, raw any, at diag.Pos) error {
	add := func(item any, at diag.Pos) error {
		target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
		return f.decode(target.Index(target.Len()-1), item, at)
	}
	list, isList := raw.(*value.List)
	mapping, isMapping := raw.(*value.Dict)
	if f.listed && isList {
		mapping, isMapping = value.NewDict(len(list.Items)), true
		for i, item := range list.Items {
			name, err := f.text(item, list.Pos(i))
			if err != nil {
				return err
			}
			mapping.Put(value.Entry{Key: name, At: new(list.Pos(i))})
		}
	}
	switch {
	case f.named && !isMapping:
		return f.mismatch(at, "a mapping", raw)
	case f.named:
		for name, item := range mapping.All() {
			if err := add(item, mapping.Pos(name)); err != nil {
				return err
			}
			target.Index(target.Len() - 1).Interface().(interface{ place() *placed }).place().name = name
		}
	case isList:
		for i, item := range list.Items {
			if err := add(item, list.Pos(i)); err != nil {
				return err
			}
		}
	case target.Type().Elem().Kind() == reflect.String:
		return add(raw, at)
	default:
		return f.mismatch(at, "a list", raw).WithHint("Start each item with '- '.")
	}
	if target.Len() == 0 {
		return diag.Syntaxf(at, "'%s' must not be empty", f.key)
	}
	return nil
}

func (f field) decodeStruct(target reflect.Value, raw any, at diag.Pos) error {
	fields := fieldsOf(target.Type())
	mapping, isMapping := raw.(*value.Dict)
	if short := slices.IndexFunc(fields, func(f field) bool { return f.shorthand }); !isMapping && raw != nil && short >= 0 {
		mapping = value.NewDict(1)
		mapping.Put(value.Entry{Key: fields[short].key, Value: raw, At: &at})
	} else if !isMapping && (raw != nil || !f.named) {
		return f.mismatch(at, "made of keys and values", raw)
	}
	if holder, ok := target.Addr().Interface().(interface{ place() *placed }); ok {
		*holder.place() = placed{at: at, written: mapping}
	}
	if err := checkKeys(mapping, fields, variantsOf(target.Type()), at); err != nil {
		return err
	}
	for _, inner := range fields {
		if mapping.Has(inner.key) {
			if err := inner.decode(target.FieldByIndex(inner.Index), mapping.Get(inner.key), mapping.Pos(inner.key)); err != nil {
				return err
			}
		} else if inner.required {
			return diag.Syntaxf(at, "'%s' is missing", inner.key)
		}
	}
	if checked, ok := target.Addr().Interface().(interface{ validate() error }); ok {
		return checked.validate()
	}
	return nil
}

func checkKeys(mapping *value.Dict, fields []field, variants []variant, at diag.Pos) error {
	var known, leads []string
	for _, f := range fields {
		known = append(known, f.key)
	}
	for key := range mapping.All() {
		if !slices.Contains(known, key) {
			hint := cmp.Or(diag.DidYouMean(key, known), "The keys here are "+strings.Join(known, ", ")+".")
			return diag.Syntaxf(mapping.Pos(key), "unknown key '%s'", key).WithHint(hint)
		}
	}
	for _, v := range variants {
		if leads = append(leads, v.lead); v.lead != "" && !mapping.Has(v.lead) {
			continue
		}
		for key := range mapping.All() {
			if !slices.Contains(v.keys(), key) {
				return diag.Syntaxf(mapping.Pos(key), "'%s' does not belong here", key).WithHint("The keys that go together are " + strings.Join(v.keys(), ", ") + ".")
			}
		}
		return nil
	}
	if variants != nil {
		return diag.Syntaxf(at, "this needs one of the keys %s", strings.Join(leads, ", "))
	}
	return nil
}
