package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

// missing reports something that is not there: as a value where undefined values are deferred, else at once.
func (c *call) missing(u *jinja.Undefined) ([]any, error) {
	if c.config.Level.DeferredUndefined {
		return []any{u}, nil
	}
	return nil, u
}

// eachName is each for terms that must be text.
func (c *call) eachName(f func(term string) ([]any, error)) ([]any, error) {
	n := slices.IndexFunc(c.terms, func(term any) bool { return !value.Is[string](term) })
	if n < 0 {
		return c.each(f)
	}
	earlier := *c
	earlier.terms = c.terms[:n]
	_, err := earlier.each(f) // whose failure comes first, and may be one that nothing forgives
	return nil, cmp.Or(err, fmt.Errorf(`Invalid setting identifier, "%s" is not a string, it is a %s`, value.Str(c.terms[n]), value.TypeName(c.terms[n])))
}

func variables(c *call) ([]any, error) {
	return c.eachName(func(name string) ([]any, error) {
		v, found, err := c.env.Get(name)
		if undefined, ok := v.(*jinja.Undefined); ok && !undefined.Fatal && !c.config.Level.DeferredUndefined {
			err = undefined
		}
		_, valueIsUndefined := errors.AsType[*jinja.Undefined](err)
		switch fallback := c.options.Get("default"); {
		case fallback != nil && (valueIsUndefined && !c.config.Level.DeferredUndefined || err == nil && !found):
			return []any{fallback}, nil
		case err != nil || found:
			return []any{v}, err
		case c.config.Level.DeferredUndefined:
			return c.missing(&jinja.Undefined{Key: name, Reason: fmt.Sprintf("No variable named '%s' was found.", name)})
		}
		return c.missing(&jinja.Undefined{Key: name, Reason: "No variable found with this name: " + name})
	})
}

func varnames(c *call) ([]any, error) {
	names := c.env.Names()
	if c.config.Level.SortedVarnames {
		names = slices.Sorted(slices.Values(names))
	}
	return c.eachName(func(pattern string) ([]any, error) {
		expr, err := re.Compile(pattern, 0)
		if err != nil {
			return nil, fmt.Errorf(`Unable to use "%s" as a search parameter: %w`, pattern, err)
		}
		var found []any
		for _, name := range names {
			if expr.Search(name) != nil {
				found = append(found, c.listedName(name))
			}
		}
		return found, nil
	})
}

// listedName lets debug's var accept a name, although it comes from a lookup.
func (c *call) listedName(name string) string {
	if c.config.Engine == nil {
		return name
	}
	return c.config.Engine().VariableNames.Add(name, true)
}

func environment(c *call) ([]any, error) {
	return c.each(func(term string) ([]any, error) {
		name, _, _ := strings.Cut(strings.TrimSpace(term), " ")
		text, isSet := c.environ().Lookup(name)
		fallback := c.options.Get("default")
		switch {
		case isSet || fallback == nil:
			return []any{text}, nil
		case jinja.IsUndefined(fallback):
			return c.missing(&jinja.Undefined{Key: name, Reason: fmt.Sprintf("The environment variable '%s' is not set.", name)})
		}
		return []any{fallback}, nil
	})
}

func inventoryHostnames(c *call) ([]any, error) {
	if c.config.MatchHosts == nil {
		return nil, errors.New("there is no inventory here")
	}
	hosts, err := c.config.MatchHosts(strings.Join(value.Strings(value.Tuple(filters.Flatten(c.terms, 1, false))), ","))
	if err != nil { // host_pattern_mismatch does not apply to a lookup
		c.env.Warn(&diag.Error{Msg: err.Error()})
	}
	return slices.Clip(hosts.Items), nil
}
