package filters

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

func (l library) addRegexes() {
	l.AddFilter("regex_replace", regexReplace, jinja.LazyArguments)
	l.AddFilter("regex_search", regexSearch)
	l.AddFilter("regex_findall", regexFindall)
	l.AddFilter("regex_escape", l.regexEscape)
	l.AddTest("match", regexTest("match"))
	l.AddTest("search", regexTest("search"))
	l.AddTest("regex", regexTest("search"))
}

// regex holds the arguments that every regular-expression filter has.
type regex struct {
	pattern               jinja.String
	ignoreCase, multiline bool
}

// prepare binds params, which point into r, and returns the compiled pattern and the input as text.
func (r *regex) prepare(c *jinja.Call, in any, params ...any) (*re.Regexp, string, error) {
	text, err := textOf(c, in, params...)
	if err != nil {
		return nil, "", jinja.Quoting(in, err) // the input is made text first
	}
	var flags re.Flags
	if r.ignoreCase {
		flags |= re.IgnoreCase
	}
	if r.multiline {
		flags |= re.Multiline
	}
	expr, err := re.Compile(string(r.pattern), flags)
	if err != nil {
		return nil, "", fmt.Errorf("%s: invalid regular expression: %w", c.Name, err)
	}
	return expr, text, nil
}

func regexReplace(c *jinja.Call, in any) (any, error) {
	var r regex
	var replacement any = ""
	var limit int
	var required any
	expr, text, err := r.prepare(c, in, "pattern?", &r.pattern, "replacement??", &replacement,
		"ignorecase?", &r.ignoreCase, "multiline?", &r.multiline, "count?", &limit, "mandatory_count?", &required)
	if err != nil {
		return nil, err
	}
	template, isText := replacement.(string)
	if !isText && !jinja.IsUndefined(replacement) {
		return nil, jinja.WrongType(c, "a string for the replacement", replacement)
	} else if !isText { // Python takes it for a function, to be called for each match
		found, err := re.Guarded(c.Context(), expr, text, func(expr *re.Regexp) (bool, error) { return expr.Search(text) != nil, nil })
		c.Unused("replacement", !found && err == nil)
	}
	return re.Guarded(c.Context(), expr, text, func(expr *re.Regexp) (string, error) {
		replaced, count, err := expr.Sub(template, text, limit)
		if err == nil && value.Truthy(required) && !value.Equal(count, required) {
			err = fmt.Errorf("'%s' should match %s times, but matches %d times", r.pattern, value.Str(required), count)
		}
		return replaced, err
	})
}

func regexSearch(c *jinja.Call, in any) (any, error) {
	var r regex
	var references []any
	var unknown *value.Dict
	expr, text, err := r.prepare(c, in, "regex", &r.pattern, "*", &references, "ignorecase?", &r.ignoreCase, "multiline?", &r.multiline, "**", &unknown)
	if err != nil {
		return nil, err
	}
	passOver(c, unknown)
	m, err := re.Guarded(c.Context(), expr, text, func(expr *re.Regexp) (*re.Match, error) { return expr.Search(text), nil })
	if err != nil {
		return nil, err
	}
	groups := value.NewList()
	for _, reference := range references {
		if !value.Is[string](reference) {
			return nil, jinja.WrongType(c, "a string for a group", reference)
		}
		name, escaped := "", false
		if parts := re.MustCompile(`\\(?:g<(\S+)>|(\d+))`, 0).Match(value.Str(reference)); parts != nil {
			name, escaped = parts.Group(1)+parts.Group(2), true
		}
		group, err := strconv.Atoi(name)
		if err != nil {
			group = expr.GroupIndex(name)
		}
		switch {
		case !escaped || m != nil && (group < 0 || group > expr.NumGroups()):
			return nil, fmt.Errorf(`%s: %s names no group; write \1 or \g<name>`, c.Name, value.Repr(reference))
		case m != nil && m.Start(group) >= 0:
			groups.Items = append(groups.Items, m.Group(group))
		default:
			groups.Items = append(groups.Items, nil)
		}
	}
	switch {
	case m == nil:
		return nil, nil
	case len(references) == 0:
		return m.Group(0), nil
	}
	return groups, nil
}

func regexFindall(c *jinja.Call, in any) (any, error) {
	var r regex
	expr, text, err := r.prepare(c, in, "regex", &r.pattern, "multiline?", &r.multiline, "ignorecase?", &r.ignoreCase)
	if err != nil {
		return nil, err
	}
	matches, err := re.Guarded(c.Context(), expr, text, func(expr *re.Regexp) ([]*re.Match, error) { return expr.FindAll(text, 0), nil })
	if err != nil {
		return nil, err
	}
	found := value.NewList()
	for _, m := range matches {
		if expr.NumGroups() <= 1 {
			found.Items = append(found.Items, m.Group(expr.NumGroups()))
			continue
		}
		groups, _ := value.Items(value.From(m.Groups()))
		found.Items = append(found.Items, value.Tuple(groups))
	}
	return found, nil
}

// What has a meaning in POSIX's two kinds of expression.
var basicSpecial, extendedSpecial = lazy.Regexp(`[][.^$*\\]`), lazy.Regexp(`[][.^$*+?(){}|\\]`)

func (l library) regexEscape(c *jinja.Call, in any) (any, error) {
	dialect := jinja.Choice("python")
	text, err := textOf(c, in, "re_type?", &dialect)
	if err != nil {
		return nil, err
	}
	switch {
	case dialect == "python":
		return re.Escape(text), nil
	case dialect == "posix_basic":
		return basicSpecial().ReplaceAllString(text, `\$0`), nil
	case dialect != "posix_extended":
		return nil, fmt.Errorf("Invalid regex type (%s)", dialect)
	case !l.level.ExtendedRegexEscape:
		return nil, fmt.Errorf("Regex type (%s) not yet implemented", dialect)
	}
	return extendedSpecial().ReplaceAllString(text, `\$0`), nil
}

func regexTest(defaultType string) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		var r regex
		matchType := jinja.Choice(defaultType)
		expr, text, err := r.prepare(c, in, "pattern?", &r.pattern, "ignorecase?", &r.ignoreCase,
			"multiline?", &r.multiline, "match_type?", &matchType)
		if err = cmp.Or(err, checkChoice(c, "match_type", string(matchType), "search", "match", "fullmatch")); err != nil {
			return false, err
		}
		return re.Guarded(c.Context(), expr, text, func(expr *re.Regexp) (bool, error) {
			switch matchType {
			case "match":
				return expr.Match(text) != nil, nil
			case "fullmatch":
				return expr.FullMatch(text) != nil, nil
			}
			return expr.Search(text) != nil, nil
		})
	}
}
