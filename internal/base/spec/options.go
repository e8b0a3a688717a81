package spec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Option is one field of an argument struct:
//
//	State string `arg:"state,aliases=s|st,choices=present|absent,default=present" doc:"…"`
//
// After the name come any of required, nolog, unlogged, conditions, expression, lax, source=, aliases=,
// fallbacks=, choices= and, last since it may hold commas, default=. An alias wins over the main name,
// and a fallback yields to it. The tag refusal words the option's absence or a bad value.
//
// The field's type is the option's: string, bool, int, float64, []string, []int, []any, *value.Dict or
// any (raw). The tag type gives the reference another word for it. A pointer to a scalar is nil when the
// option is not given. An embedded struct adds its options.
type Option struct {
	Name, Doc, TypeName string
	Aliases, Choices    []string
	Default             string
	Required, NoLog     bool
	Unlogged            bool   // kept out of the host's log, but unlike NoLog not masked in the result
	Conditions          bool   // it holds conditionals, which reach the action as they were written
	Expression          bool   // it holds an expression with no braces
	Source              string // it names a file on the controller, in this folder of a role
	Type                reflect.Type

	hasDefault   bool
	boxedDefault any
	preset       reflect.Value // the default, converted once, if tasks can share it
	mainWins     bool
	lax          bool // a value that is no boolean counts as not given
	refusal      string
	field        []int
}

// Names returns the option's name and its aliases.
func (o *Option) Names() []string { return append([]string{o.Name}, o.Aliases...) }

// takes reports whether the argument of a name is the one that counts for the option.
func (o *Option) takes(args *value.Dict, name string) bool {
	if o.lax {
		_, isBool := value.Bool(args.Get(name))
		return isBool
	} else if len(o.Aliases) == 0 {
		return true
	}
	isSet := func(name string) bool { return args.Get(name) != nil }
	if names := o.Names(); o.mainWins {
		return name == names[slices.IndexFunc(names, isSet)]
	}
	return name != o.Name || !slices.ContainsFunc(o.Aliases, isSet)
}

func optionsOf(structure reflect.Type, path []int) []Option {
	var options []Option
	for i := range structure.NumField() {
		field, at := structure.Field(i), append(slices.Clone(path), i)
		tag, tagged := field.Tag.Lookup("arg")
		if !tagged {
			if field.Anonymous {
				options = append(options, optionsOf(field.Type, at)...)
			}
			continue
		}
		option := Option{Doc: field.Tag.Get("doc"), Type: field.Type, field: at, refusal: field.Tag.Get("refusal")}
		option.TypeName = cmp.Or(field.Tag.Get("type"), typeName(field.Type))
		tag, option.Default, option.hasDefault = strings.Cut(tag, ",default=")
		parts := strings.Split(tag, ",")
		option.Name = parts[0]
		switches := map[string]*bool{
			"required": &option.Required, "nolog": &option.NoLog, "unlogged": &option.Unlogged,
			"conditions": &option.Conditions, "expression": &option.Expression, "lax": &option.lax,
		}
		for _, part := range parts[1:] {
			switch key, list, _ := strings.Cut(part, "="); {
			case switches[key] != nil:
				*switches[key] = true
			case key == "aliases" || key == "fallbacks":
				option.Aliases, option.mainWins = strings.Split(list, "|"), key == "fallbacks"
			case key == "choices":
				option.Choices = strings.Split(list, "|")
			case key == "source":
				option.Source = list
			default:
				panic(fmt.Sprintf("option %s has the unknown tag %q", option.Name, part))
			}
		}
		if option.boxedDefault = option.Default; option.hasDefault && !slices.Contains(sharedKinds, field.Type.Kind()) {
			if preset := reflect.New(field.Type).Elem(); option.assign(preset, option.Default) == nil {
				option.preset = preset
			}
		}
		options = append(options, option)
	}
	return options
}

// A module could change a value of these kinds for the tasks after it.
var sharedKinds = []reflect.Kind{reflect.Slice, reflect.Pointer}

// typeName gives Ansible's word for the type of a field.
func typeName(t reflect.Type) string {
	if t == dictType {
		return "dict"
	} else if t.Kind() == reflect.Pointer {
		return typeName(t.Elem())
	}
	return cmp.Or(kindNames[t.Kind()], t.Kind().String())
}

var kindNames = map[reflect.Kind]string{reflect.Slice: "list", reflect.String: "str", reflect.Int64: "int", reflect.Float64: "float", reflect.Interface: "raw"}
