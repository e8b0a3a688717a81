package kit

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Option is one field of an argument struct:
//
//	State string `arg:"state,aliases=s|st,choices=present|absent,default=present" doc:"…"`
//
// After the name come any of required, nolog, unlogged, aliases=, choices= and, last since it may hold
// commas, default=. The field's type is the option's: string, bool, int, float64, []string,
// []int, []any, *value.Dict or any (raw). A pointer to a scalar is nil when the option is not
// given. An embedded struct adds its options.
type Option struct {
	Name, Doc        string
	Aliases, Choices []string
	Default          string
	Required, NoLog  bool
	Unlogged         bool // kept out of the host's log, but unlike NoLog not masked in the result
	Type             reflect.Type

	hasDefault bool
	field      []int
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
		option := Option{Doc: field.Tag.Get("doc"), Type: field.Type, field: at}
		tag, option.Default, option.hasDefault = strings.Cut(tag, ",default=")
		parts := strings.Split(tag, ",")
		option.Name = parts[0]
		for _, part := range parts[1:] {
			switch key, list, _ := strings.Cut(part, "="); key {
			case "required":
				option.Required = true
			case "nolog":
				option.NoLog = true
			case "unlogged":
				option.Unlogged = true
			case "aliases":
				option.Aliases = strings.Split(list, "|")
			case "choices":
				option.Choices = strings.Split(list, "|")
			default:
				panic(fmt.Sprintf("option %s has the unknown tag %q", option.Name, part))
			}
		}
		options = append(options, option)
	}
	return options
}

// decode fills a new argument struct. It also returns the given options under their main names.
func (m *Module) decode(raw *value.Dict) (args any, given *value.Dict, err error) {
	if given, err = m.canonical(raw); err != nil {
		return nil, nil, err
	}
	target := reflect.New(m.argsType)
	effective := value.NewDict(given.Len())
	var missing []string
	for _, option := range m.Options() {
		v := given.Get(option.Name)
		if v == nil && option.hasDefault {
			v = option.Default
		}
		if v == nil {
			if option.Required {
				missing = append(missing, option.Name)
			}
			continue
		}
		field := target.Elem().FieldByIndex(option.field)
		if err := option.assign(field, v); err != nil {
			return nil, nil, err
		}
		effective.Set(option.Name, value.From(field.Interface()))
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		return nil, nil, Failf("missing required arguments: %s", strings.Join(missing, ", "))
	}
	return target.Interface(), given, m.checkRules(given, effective)
}

// canonical renames aliases, drops None and refuses unknown options. An alias wins over the main name.
func (m *Module) canonical(raw *value.Dict) (*value.Dict, error) {
	options := m.Options()
	given := value.NewDict(raw.Len())
	var unknown []string
	for name, v := range raw.All() {
		i := slices.IndexFunc(options, func(o Option) bool { return o.Name == name || slices.Contains(o.Aliases, name) })
		if i < 0 {
			unknown = append(unknown, name)
		} else if v != nil && (name != options[i].Name || !given.Has(name)) {
			given.Set(options[i].Name, v)
		}
	}
	if len(unknown) == 0 || m.Forwards {
		return given, nil
	}
	var known []string
	for _, option := range options {
		if !strings.HasPrefix(option.Name, "_") {
			known = append(append(known, option.Name), option.Aliases...)
		}
	}
	slices.Sort(unknown)
	slices.Sort(known)
	return nil, Failf("%s", strings.TrimSpace(fmt.Sprintf(
		"Unsupported parameters for (%s) module: %s. Supported parameters include: %s. %s",
		m.Name, strings.Join(unknown, ", "), strings.Join(known, ", "), diag.DidYouMean(unknown[0], known))))
}

func (m *Module) checkRules(given, effective *value.Dict) error {
	absent := func(from *value.Dict, names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), from.Has)
	}
	for _, names := range m.MutuallyExclusive {
		if len(names)-len(absent(given, names)) > 1 {
			return Failf("parameters are mutually exclusive: %s", strings.Join(names, "|"))
		}
	}
	for _, names := range m.RequiredTogether {
		if n := len(absent(effective, names)); n > 0 && n < len(names) {
			return Failf("parameters are required together: %s", strings.Join(names, ", "))
		}
	}
	for _, names := range m.RequiredOneOf {
		if len(absent(effective, names)) == len(names) {
			return Failf("one of the following is required: %s", strings.Join(names, ", "))
		}
	}
	for _, rule := range m.RequiredIf {
		if missing := absent(effective, rule.Needs); len(missing) > 0 && value.Equal(effective.Get(rule.Option), rule.Is) {
			return Failf("%s is %s but all of the following are missing: %s",
				rule.Option, value.Str(rule.Is), strings.Join(missing, ", "))
		}
	}
	return nil
}
