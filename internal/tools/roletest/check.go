package roletest

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

func (c *check) isEmpty() bool {
	return !c.Equals.given && !c.Contains.given && !c.Lacks.given && c.Matches.Regexp == nil
}

// unmet describes the first part of the check that v does not meet. It returns "" if there is none.
func (c *check) unmet(v any, equal func(a, b any) bool) string {
	if c.Equals.given && !equal(v, c.Equals.value) {
		return "to equal " + value.Repr(c.Equals.value)
	}
	for _, part := range c.Contains.parts() {
		if !contains(v, part, equal) {
			return "to contain " + value.Repr(part)
		}
	}
	for _, part := range c.Lacks.parts() {
		if contains(v, part, equal) {
			return "to lack " + value.Repr(part)
		} else if value.Is[string](v) && (value.Is[bool](part) || value.Is[*value.Dict](part)) { // such as yes, or debug: true
			return "to lack a text, but YAML has read that as " + value.Repr(part) + " (put it in quotes)"
		}
	}
	if c.Matches.Regexp != nil && c.Matches.Search(value.Str(v)) == nil {
		return "to match " + strings.TrimPrefix(c.Matches.String(), "(?m)")
	}
	return ""
}

func (l literal) parts() []any {
	if items, isList := value.Items(l.value); isList || !l.given {
		return items
	}
	return []any{l.value}
}

func contains(whole, part any, equal func(a, b any) bool) bool {
	if items, isList := value.Items(whole); isList {
		return slices.ContainsFunc(items, func(item any) bool { return equal(item, part) })
	} else if mapping, isMapping := whole.(*value.Dict); isMapping {
		_, found := mapping.Lookup(part)
		return found
	}
	return strings.Contains(value.Str(whole), value.Str(part))
}

// sameData compares as a file's reader would, to which true is not 1.
func sameData(got, want any) bool {
	return value.Equal(got, want) && value.Is[bool](got) == value.Is[bool](want)
}

// sameMode is sameArgument for permissions, of which 0644 without quotes is the number 420.
func sameMode(got, want any) bool {
	given, isOctal := permissionsOf(got)
	wanted, isOctalToo := permissionsOf(want)
	return isOctal && isOctalToo && given == wanted || sameArgument(got, want)
}

// sameArgument compares as a module would, to which enabled=yes is true, "80" is 80 and [a] is a.
func sameArgument(got, want any) bool {
	got, want = soleItem(got), soleItem(want)
	if truth, isBool := want.(bool); isBool {
		given, valid := value.Bool(got)
		return valid && given == truth
	}
	_, gotText := got.(string)
	_, wantText := want.(string)
	return value.Equal(got, want) || gotText != wantText && value.Str(got) == value.Str(want)
}

func soleItem(v any) any {
	if items, _ := value.Items(v); len(items) == 1 {
		return items[0]
	}
	return v
}
