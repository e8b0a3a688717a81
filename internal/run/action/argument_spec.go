package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

type validateArgs struct {
	Options  *value.Dict `arg:"argument_spec,required" refusal:"\"argument_spec\" arg is required, and must be a dict" doc:"The options, as in a role's argument_specs. Each is checked against the variable of its name."`
	Provided *value.Dict `arg:"provided_arguments" refusal:"Incorrect type for provided_arguments, expected dict" doc:"Values to check in place of those variables."`
	Context  *value.Dict `arg:"validate_args_context" doc:"Is copied to the result, to say what was checked."`
}

func validateArgumentSpecAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.validate_argument_spec", Summary: "Checks variables against an argument specification.",
		Traits: onController, Returns: []string{"argument_errors", "argument_spec_data", "validate_args_context"},
	}, runValidateArgumentSpec)
}

func runValidateArgumentSpec(_ context.Context, t *Task, args *validateArgs) (*value.Dict, error) {
	given := value.NewDict(args.Options.Len())
	for name := range args.Options.All() {
		v, found, err := t.Var(name)
		if err != nil {
			return nil, err
		} else if found {
			given.Set(name, v)
		}
	}
	given.Update(args.Provided)
	result := value.DictOf("changed", false, "msg", "The arg spec validation passed", "validate_args_context", args.Context.Clone())
	check := specCheck{level: t.Level, secrets: &t.Environment().Files.Secrets.Redactor}
	check.options(args.Options, given, nil)
	if problems := check.problems; len(problems) > 0 {
		result.Update(value.DictOf("argument_errors", problems, "argument_spec_data", args.Options))
		return result, errors.New("Validation of arguments failed:\n" + strings.Join(problems, "\n"))
	}
	return result, nil
}

// specCheck collects what is wrong with arguments, in Ansible's words.
type specCheck struct {
	level    compat.Level
	secrets  *secret.Redactor
	problems []string
}

func (c *specCheck) report(format string, args ...any) {
	c.problems = append(c.problems, fmt.Sprintf(format, args...))
}

// foundIn words the options that enclose another, outermost first.
func foundIn(format string, parents []string) string {
	if len(parents) == 0 {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(parents, " -> "))
}

func (c *specCheck) options(options, given *value.Dict, parents []string) {
	var missing, known, unknown []string
	first := len(c.problems)
	for name := range options.All() {
		option := options.Dict(name)
		names := append([]string{name}, value.Strings(option.Get("aliases"))...)
		known = append(known, names...)
		i := slices.IndexFunc(names, given.Has)
		if i >= 0 && option.Flag("no_log") {
			c.secrets.Note(given.Get(names[i]))
		}
		switch {
		case i >= 0:
			c.option(name, option, given.Get(names[i]), parents)
		case option.Get("default") != nil:
			c.option(name, option, option.Get("default"), parents)
		case option.Flag("required"):
			missing = append(missing, name)
		case option.Flag("apply_defaults"):
			c.option(name, option, value.NewDict(0), parents)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		c.problems = slices.Insert(c.problems, first, "missing required arguments: "+strings.Join(missing, ", ")+foundIn(" found in %s", parents))
	}
	for name := range given.All() {
		if !slices.Contains(known, name) {
			unknown = append(unknown, strings.Join(append(slices.Clip(parents), name), "."))
		}
	}
	if len(unknown) > 0 {
		slices.Sort(known)
		c.report("%s. Supported parameters include: %s.", strings.Join(unknown, ", "), strings.Join(known, ", "))
	}
}

func (c *specCheck) option(name string, option *value.Dict, v any, parents []string) {
	kind, converted, ok := cmp.Or(option.Text("type"), "str"), v, true
	if v != nil || option.Flag("required") || option.Get("default") != nil {
		converted, ok = c.convert(v, kind)
	}
	if !ok {
		c.report("argument '%s' is of type %s%s and we were unable to convert to %s: %s", name, c.typeOf(v), foundIn(" found in '%s'.", parents), kind, c.whyNot(v, kind))
		if _, isText := v.(string); isText && option.Dict("options") != nil {
			c.report("%s", c.whyNot(v, "dict"))
			c.report("value of '%s' must be of type dict or list of dicts", name)
		}
		return
	}
	elements, isList := value.Items(converted)
	if !isList {
		elements = []any{converted}
	}
	choices, hasChoices := value.Items(option.Get("choices"))
	for _, element := range elements {
		if wanted := option.Text("elements"); isList && wanted != "" {
			if converted, ok = c.convert(element, wanted); ok {
				element = converted
			} else {
				c.report("Elements value for option '%s'%s is of type %s and we were unable to convert to %s: %s",
					name, foundIn(" found in '%s'", parents), c.typeOf(element), wanted, c.whyNot(element, wanted))
			}
		}
		isChoice := func(choice any) bool {
			b, isBool := value.Bool(choice) // YAML has read a bare yes as a boolean
			return value.Equal(choice, element) || isBool && !isList && element == value.Str(b)
		}
		if hasChoices && !slices.ContainsFunc(choices, isChoice) {
			c.report("value of %s must be one of: %s, got: %s%s", name, strings.Join(value.Map(choices, value.Str), ", "), value.Str(element), foundIn(" found in %s", parents))
		}
		if inner, isDict := element.(*value.Dict); isDict && option.Dict("options") != nil {
			c.options(option.Dict("options"), inner, append(slices.Clip(parents), name))
			c.rules(option, inner, append(slices.Clip(parents), name))
		}
	}
}

func (c *specCheck) typeOf(v any) string {
	if c.level.PlainTypeNames {
		return value.TypeName(v)
	}
	return "<class '" + value.TypeName(v) + "'>"
}

func (c *specCheck) whyNot(v any, kind string) string {
	_, isText := v.(string)
	switch {
	case kind == "bool" && isText:
		return fmt.Sprintf("The value '%s' is not a valid boolean.  Valid booleans include: true, false, yes, no, on, off, 1, 0", v)
	case kind == "dict" && isText:
		return "dictionary requested, could not parse JSON or key=value"
	case v == nil && (kind == "str" || kind == "path"):
		return "'None' is not a string and conversion is not allowed"
	}
	named := map[string]string{"int": "an int", "bytes": "a Byte value", "bits": "a Bit value"}
	return c.typeOf(v) + " cannot be converted to " + cmp.Or(named[kind], "a "+kind)
}

func (c *specCheck) convert(v any, kind string) (any, bool) {
	converted, ok := spec.Convert(v, kind)
	switch {
	case v == nil && (kind == "str" || kind == "path"):
		return "", c.level.NullIsEmptyText
	case kind == "int" && value.Is[*big.Int](v):
		return v, true
	case kind == "int" && !c.level.WholeFloatsAreInts && !value.Is[bool](v):
		return converted, ok && !strings.ContainsAny(value.Str(v), ".eE")
	}
	return converted, ok
}

// rules checks what an option's specification says of its suboptions together, such as required_if.
func (c *specCheck) rules(option, given *value.Dict, parents []string) {
	where, effective := foundIn(" found in %s", parents), withDefaults(option.Dict("options"), given)
	groups := func(rule string) (names [][]string) {
		items, _ := value.Items(option.Get(rule))
		return value.Map(items, value.Strings)
	}
	rules := spec.Info{
		MutuallyExclusive: groups("mutually_exclusive"), RequiredTogether: groups("required_together"), RequiredOneOf: groups("required_one_of"),
	}
	conditions, _ := value.Items(option.Get("required_if"))
	for _, condition := range conditions { // [option, value, needs, one is enough]
		if parts, _ := value.Items(condition); len(parts) >= 3 {
			rule := spec.RequiredIf{Option: value.Str(parts[0]), Is: parts[1], Needs: value.Strings(parts[2])}
			rule.Any = len(parts) > 3 && value.Truthy(parts[3])
			rules.RequiredIf = append(rules.RequiredIf, rule)
		}
	}
	for _, breach := range rules.Breaches(given, effective) {
		c.report("%s%s", breach.Msg, where)
	}
	for name, needs := range option.Dict("required_by").All() {
		missing := slices.DeleteFunc(value.Strings(needs), func(need string) bool { return effective.Get(need) != nil })
		if len(missing) > 0 && effective.Get(name) != nil {
			c.report("missing parameter(s) required by '%s': %s%s", name, strings.Join(missing, ", "), where)
		}
	}
}

// withDefaults returns given with each option under its main name, and with the defaults of the rest.
func withDefaults(options, given *value.Dict) *value.Dict {
	effective := given.Clone()
	for name := range options.All() {
		aliases := value.Strings(options.Dict(name).Get("aliases"))
		if i := slices.IndexFunc(aliases, given.Has); i >= 0 {
			effective.Set(name, given.Get(aliases[i]))
		} else if fallback := options.Dict(name).Get("default"); fallback != nil && !given.Has(name) {
			effective.Set(name, fallback)
		}
	}
	return effective
}
