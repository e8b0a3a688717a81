package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/pep440"
	"github.com/gplay-project/gplay/internal/py/re"
)

const longestVersion = 64 << 10

var errLongVersion = fmt.Errorf("a version may not have more than %d characters", longestVersion)

func (l library) addVersions() {
	l.addTest("version version_compare", versionTest, jinja.Rewraps)
	l.AddFilter("community.general.version_sort", func(c *jinja.Call, in any) (any, error) {
		var reverse bool
		items, err := itemsOf(c, in, "reverse?", &reverse)
		if err != nil {
			return nil, err
		}
		items, err = jinja.Sort(c.Context(), items, func(item any) (any, error) {
			if _, isText := item.(string); !isText || item == "" && len(items) > 1 {
				return nil, fmt.Errorf("%s: %s is no version", c.Name, value.Repr(item))
			} else if len(value.Str(item)) > longestVersion {
				return nil, errLongVersion
			}
			return looseVersion(value.Str(item)), nil
		}, reverse)
		return value.NewList(items...), err
	})
}

func compareVersions(kind, first, second string) (int, error) {
	// Each of these gives a tuple that sorts as the version does, or nil if the text is no such version.
	schemes := map[string]func(string) value.Tuple{"loose": looseVersion, "strict": strictVersion, "semver": semanticVersion, "semantic": semanticVersion}
	if parse := schemes[kind]; parse != nil {
		if a, b := parse(first), parse(second); a != nil && b != nil {
			return jinja.Compare(a, b)
		}
	} else if a, isValid := pep440.Parse(first); isValid {
		if b, isValid := pep440.Parse(second); isValid {
			return a.Compare(b), nil
		}
	}
	return 0, fmt.Errorf("'%s' and '%s' are not both %s versions", first, second, kind)
}

func versionTest(c *jinja.Call, in any) (bool, error) {
	var strict, wanted, scheme any
	operator := "eq"
	text, err := textOf(c, in, "version", &wanted, "operator?", (*jinja.String)(&operator), "strict?", &strict, "version_type?", &scheme)
	other, kind := value.Str(wanted), "loose"
	switch {
	case err != nil:
		return false, err
	case strict != nil && scheme != nil:
		return false, errors.New("Cannot specify both 'strict' and 'version_type'")
	case !value.Truthy(in):
		return false, errors.New("Input version value cannot be empty")
	case !value.Truthy(wanted):
		return false, errors.New("Version parameter to compare against cannot be empty")
	case max(len(text), len(other)) > longestVersion:
		return false, errLongVersion
	case value.Truthy(strict):
		kind = "strict"
	case value.Truthy(scheme):
		kind = value.Str(scheme)
	}
	kinds := []string{"loose", "strict", "semver", "semantic", "pep440"}
	operators := []string{"<", "lt", "<=", "le", "==", "eq", "=", "!=", "ne", "<>", ">=", "ge", ">", "gt"}
	if err := cmp.Or(checkChoice(c, "version_type", kind, kinds...), checkChoice(c, "operator", operator, operators...)); err != nil {
		return false, err
	}
	order, err := compareVersions(kind, text, other)
	if err != nil {
		return false, fmt.Errorf("Version comparison failed: %w", err)
	}
	switch operator {
	case "<", "lt":
		return order < 0, nil
	case "<=", "le":
		return order <= 0, nil
	case ">", "gt":
		return order > 0, nil
	case ">=", "ge":
		return order >= 0, nil
	case "!=", "ne", "<>":
		return order != 0, nil
	}
	return order == 0, nil
}

// component gives digits as a number, nothing as 0, and other text as it is.
func component(text string) any {
	if strings.Trim(text, "0123456789") != "" {
		return text
	}
	n, _ := new(big.Int).SetString("0"+text, 10)
	return value.Int(n)
}

func components(texts ...string) value.Tuple {
	return value.Map(texts, component)
}

// ranked orders a mix of numbers and words, putting numbers first.
func ranked(texts []string) value.Tuple {
	parts := components(texts...)
	for i, part := range parts {
		_, isWord := part.(string)
		parts[i] = value.Tuple{isWord, part}
	}
	return parts
}

func looseVersion(text string) value.Tuple {
	matches := re.MustCompile(`[0-9]+|[a-z]+|[^0-9a-z.]+`, 0).FindAll(text, 0)
	return value.Map(matches, func(m *re.Match) any { return component(m.Group(0)) })
}

func strictVersion(text string) value.Tuple {
	m := re.MustCompile(`(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?`, re.ASCII).FullMatch(text)
	if m == nil {
		return nil
	}
	return components(m.Group(1), m.Group(2), m.Group(3), cmp.Or(m.Group(4), "final"), m.Group(5))
}

func semanticVersion(text string) value.Tuple {
	const number, names = `(0|[1-9]\d*)`, `[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`
	m := re.MustCompile(number+`\.`+number+`\.`+number+`(?:-(`+names+`))?(?:\+`+names+`)?`, re.ASCII).FullMatch(text)
	if m == nil {
		return nil
	}
	return append(components(m.Groups()[:3]...), m.Group(4) == "", ranked(strings.Split(m.Group(4), ".")))
}
