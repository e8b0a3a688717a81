package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/pep440"
	"github.com/gplay-project/gplay/internal/py/re"
)

const longestVersion = 64 << 10

var errLongVersion = fmt.Errorf("a version may not have more than %d characters", longestVersion)

func (l library) addVersions() {
	l.addTest("version version_compare", versionTest, jinja.Rewraps, jinja.LazyArguments, jinja.ChecksChoices)
	l.AddFilter("community.general.version_sort", func(c *jinja.Call, in any) (any, error) {
		var reverse bool
		items, err := itemsOf(c, in, "reverse?", &reverse)
		if err != nil {
			return nil, err
		}
		items, err = jinja.Sort(c.Context(), items, func(item any) (any, error) {
			if isMissing(item) {
				return nil, item.(*jinja.Undefined)
			} else if _, isText := item.(string); !isText || item == "" && len(items) > 1 {
				return nil, fmt.Errorf("%s: %s is no version", c.Name, value.Repr(item))
			} else if len(value.Str(item)) > longestVersion {
				return nil, errLongVersion
			}
			return looseVersion(value.Str(item)), nil
		}, reverse)
		return value.NewList(items...), err
	})
}

// CompareVersions orders two versions of a kind that the version test knows.
func CompareVersions(kind, first, second string) (int, error) {
	switch kind {
	case "loose":
		return jinja.Compare(looseVersion(first), looseVersion(second))
	case "strict":
		if a, b := strictVersion(first), strictVersion(second); a != nil && b != nil {
			return jinja.Compare(a, b)
		}
	case "pep440":
		a, isFirstValid := pep440.Parse(first)
		if b, isValid := pep440.Parse(second); isFirstValid && isValid {
			return a.Compare(b), nil
		}
	default:
		isWhole := func(v string) bool { return semver.Canonical(v)+semver.Build(v) == v } // Go also takes 1 and 1.2
		if a, b := "v"+first, "v"+second; isWhole(a) && isWhole(b) {
			return semver.Compare(a, b), nil
		}
	}
	return 0, fmt.Errorf("'%s' and '%s' are not both %s versions", first, second, kind)
}

func versionTest(c *jinja.Call, in any) (bool, error) {
	var strict, wanted, scheme any
	operator := "eq"
	text, err := textOf(c, in, "version", &wanted, "operator?", (*jinja.String)(&operator), "strict?", &strict, "version_type?", &scheme)
	other, kind := value.Str(wanted), "loose"
	c.Unread(strict)
	switch {
	case strict != nil && scheme != nil:
		return false, errors.New("Cannot specify both 'strict' and 'version_type'")
	case !value.Truthy(in):
		return false, errors.New("Input version value cannot be empty")
	case err != nil:
		return false, err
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
	order, err := CompareVersions(kind, text, other)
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
	} else if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	n, _ := new(big.Int).SetString("0"+text, 10)
	return value.Int(n)
}

// looseVersion gives the runs of digits, of small letters and of anything else, which dots only part.
func looseVersion(text string) (parts value.Tuple) {
	kind := func(c byte) byte {
		switch {
		case '0' <= c && c <= '9':
			return '0'
		case 'a' <= c && c <= 'z':
			return 'a'
		}
		return 0
	}
	for field := range strings.SplitSeq(text, ".") {
		for start, end := 0, 1; end <= len(field); end++ {
			if end == len(field) || kind(field[end]) != kind(field[start]) {
				parts, start = append(parts, component(field[start:end])), end
			}
		}
	}
	return parts
}

func strictVersion(text string) value.Tuple {
	m := re.MustCompile(`(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?`, re.ASCII).FullMatch(text)
	if m == nil {
		return nil
	}
	return value.Map([]string{m.Group(1), m.Group(2), m.Group(3), cmp.Or(m.Group(4), "final"), m.Group(5)}, component)
}
