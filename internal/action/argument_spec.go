package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/value"
)

func runValidateArgumentSpec(_ context.Context, t *Task) (*value.Dict, error) {
	spec := t.Args.Dict("argument_spec")
	if spec == nil {
		return nil, errors.New(`"argument_spec" arg is required, and must be a dict`)
	}
	if t.Args.Has("provided_arguments") && t.Args.Dict("provided_arguments") == nil {
		return nil, errors.New("Incorrect type for provided_arguments, expected dict")
	}
	given := value.NewDict(spec.Len())
	for name := range spec.All() {
		v, found, err := t.Var(name)
		if err != nil {
			return nil, err
		} else if found {
			given.Set(name, v)
		}
	}
	given.Update(t.Args.Dict("provided_arguments"))
	result := value.DictOf("changed", false, "msg", "The arg spec validation passed", "validate_args_context", t.Args.Dict("validate_args_context").Clone())
	if problems := checkOptions(spec, given, ""); len(problems) > 0 {
		result.Update(value.DictOf("argument_errors", problems, "argument_spec_data", spec))
		return result, errors.New("Validation of arguments failed:\n" + strings.Join(problems, "\n"))
	}
	return result, nil
}

// checkOptions lists what is wrong with given. where names the option that holds them, if any.
func checkOptions(spec, given *value.Dict, where string) (problems []string) {
	var missing, known []string
	for name := range spec.All() {
		option := spec.Dict(name)
		names := append([]string{name}, value.Strings(option.Get("aliases"))...)
		known = append(known, names...)
		i := slices.IndexFunc(names, given.Has)
		if i < 0 && option.Flag("required") {
			missing = append(missing, name)
		} else if i >= 0 && (given.Get(names[i]) != nil || option.Flag("required") || option.Get("default") != nil) {
			problems = append(problems, checkOption(name, option, given.Get(names[i]), where)...)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		problems = slices.Insert(problems, 0, "missing required arguments: "+strings.Join(missing, ", ")+where)
	}
	if unknown := slices.DeleteFunc(given.Names(), func(name string) bool { return slices.Contains(known, name) }); len(unknown) > 0 {
		slices.Sort(known)
		problems = append(problems, fmt.Sprintf("%s. Supported parameters include: %s.", strings.Join(unknown, ", "), strings.Join(known, ", ")))
	}
	return problems
}

func checkOption(name string, option *value.Dict, v any, where string) (problems []string) {
	kind := option.Text("type")
	if !converts(v, kind) {
		return []string{fmt.Sprintf("argument '%s' is of type %s%s and we were unable to convert to %s", name, value.TypeName(v), where, kind)}
	}
	elements := []any{v}
	if items, isList := value.Items(v); kind == "list" && isList {
		elements = items
	} else if text, isText := v.(string); kind == "list" && isText {
		elements, _ = value.Items(value.From(strings.Split(text, ",")))
	}
	choices := value.Strings(option.Get("choices"))
	for _, element := range elements {
		if wanted := option.Text("elements"); kind == "list" && wanted != "" && !converts(element, wanted) {
			problems = append(problems, fmt.Sprintf("Elements value for option '%s'%s is of type %s and we were unable to convert to %s",
				name, where, value.TypeName(element), wanted))
		}
		isChoice := func(choice string) bool {
			b, isBool := value.Bool(choice)
			return choice == value.Str(element) || isBool && element == b
		}
		if choices != nil && !slices.ContainsFunc(choices, isChoice) {
			problems = append(problems, fmt.Sprintf("value of %s must be one of: %s, got: %s%s", name, strings.Join(choices, ", "), value.Str(element), where))
		}
		if inner, isDict := element.(*value.Dict); isDict && option.Dict("options") != nil {
			problems = append(problems, checkOptions(option.Dict("options"), inner, " found in "+name)...)
		}
	}
	return problems
}

// converts reports whether Ansible would accept v for an option of the type.
func converts(v any, kind string) bool {
	text, isText := v.(string)
	number, isNumber := value.Float(v)
	if isText {
		var err error
		number, err = strconv.ParseFloat(strings.TrimSpace(text), 64)
		isNumber = err == nil
	}
	_, isDict := v.(*value.Dict)
	switch kind {
	case "bool":
		_, isBool := value.Bool(v)
		return isBool
	case "int":
		return isNumber && number == float64(int(number))
	case "float":
		return isNumber
	case "list":
		return !isDict && v != nil
	case "dict":
		return isDict || strings.HasPrefix(text, "{") || strings.Contains(text, "=")
	case "bytes", "bits":
		return isNumber || text != "" && text[0] >= '0' && text[0] <= '9'
	case "raw":
		return true
	}
	return v != nil
}
