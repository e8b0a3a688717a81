package lookups

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// A call is one run of a lookup.
type call struct {
	*Set
	env     templating.Env
	terms   []any
	options *value.Dict
	sought  []string // the files that it has looked for by name
}

// context ends when the lookup must.
func (c *call) context() context.Context { return jinja.ContextOf(c.env) }

// each joins what f gives for the text of each term.
func (c *call) each(f func(term string) ([]any, error)) ([]any, error) {
	var all []any
	var budget value.Budget
	for _, term := range c.terms {
		results, err := f(value.Str(term))
		if err = cmp.Or(context.Cause(c.context()), err, budget.SpendAll(value.Tuple(results))); err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}

// playbookDir is where commands run and where password files are kept.
func (c *call) playbookDir() string {
	dir, _, _ := c.env.Get("playbook_dir")
	text, _ := dir.(string)
	return text
}

// inlineOptions splits a term such as "key file=a.csv" into its leading text and the call's
// options, overridden by the term's. known lists the names that are allowed.
func (c *call) inlineOptions(term, known string) (text string, options *value.Dict, err error) {
	pairs, err := playbook.ParseKeyValues(term, false, diag.Pos{})
	if err != nil {
		return "", nil, fmt.Errorf("a quote is not closed in '%s'", term)
	}
	text = strings.TrimSpace(pairs.Text(spec.RawParams))
	pairs.Delete(spec.RawParams)
	for name := range pairs.All() {
		if !slices.Contains(strings.Fields(known), name) {
			return "", nil, &unknownOption{name, known}
		}
	}
	return text, c.options.With(pairs), nil
}

type unknownOption struct{ name, known string }

func (e *unknownOption) Error() string {
	return fmt.Sprintf("%s is not a valid option. The options are: %s", e.name, e.known)
}

// readOptions fills variables from the options that are set. It takes pairs of a name and a *string,
// *bool, *int or *float64, and converts text as Ansible's settings do.
func readOptions(options *value.Dict, targets ...any) error {
	for pair := range slices.Chunk(targets, 2) {
		name := pair[0].(string)
		v := options.Get(name)
		if v == nil {
			continue
		}
		if _, wantsText := pair[1].(*string); wantsText && !isScalar(v) {
			return &templating.OptionError{Option: name, Want: "text"}
		} else if !isScalar(v) {
			return jinja.Quoting(v, fmt.Errorf("Invalid type for option %s: it cannot be a %s", name, value.TypeName(v)))
		}
		var want string
		var err error
		switch target := pair[1].(type) {
		case *string:
			*target = value.Str(v)
		case *bool:
			var ok bool
			if *target, ok = value.Bool(v); !ok {
				want = "a boolean"
			}
		case *int:
			if flag, isBool := v.(bool); isBool {
				*target, _ = jinja.Index(flag)
			} else if *target, err = strconv.Atoi(value.Str(v)); err != nil {
				want = "a whole number"
			}
		case *float64:
			if *target, err = strconv.ParseFloat(value.Str(v), 64); err != nil {
				want = "a number"
			}
		}
		if want != "" {
			return &templating.OptionError{Option: name, Want: want}
		}
	}
	return nil
}

func isScalar(v any) bool {
	_, isNumber := value.Float(v)
	return isNumber || value.Is[string](v)
}

// refuseOptions fails if any of the named options is turned on.
func refuseOptions(options *value.Dict, names ...string) error {
	isOn := func(name string) bool {
		on, isBool := value.Bool(options.Get(name))
		return on || !isBool && options.Flag(name)
	}
	if i := slices.IndexFunc(names, isOn); i >= 0 {
		return fmt.Errorf("gplay does not support its option %s", names[i])
	}
	return nil
}

func texts(list []string) []any { return value.From(list).(*value.List).Items }

// flags lists the boolean options, but for validate_certs, where a slip must not turn the check off.
var flags = strings.Fields(`allow_no_value allow_none convert_data force force_basic_auth interpolation
	jinja2_native lstrip re rstrip show_origin skip skip_missing split_lines trim_blocks use_netrc use_proxy`)

// withFlagsRead takes a flag that is no boolean for false, as Ansible does, and warns of it.
func (c *call) withFlagsRead(options *value.Dict) *value.Dict {
	for name, v := range options.All() {
		if _, isBool := value.Bool(v); !isBool && v != nil && (c.config.Level.AnyFlagIsFalse || !isCollection(v)) && slices.Contains(flags, name) {
			c.env.Warn(diag.Errorf(diag.Pos{}, "the lookup's option %s is no boolean, so it counts as false", name))
			options = options.Clone()
			options.Set(name, false)
		}
	}
	return options
}

func isCollection(v any) bool {
	return value.Is[*value.List](v) || jinja.IsMapping(v)
}
