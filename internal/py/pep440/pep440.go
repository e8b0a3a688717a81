// Package pep440 orders the versions of Python packages, and matches them with specifiers such as ">=1.2,!=1.3.*".
package pep440

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Version is a release's number.
type Version struct {
	Text string
	// Each of these sorts as text. release has the epoch, and a dot after each number.
	release, pre, post, dev, local string
}

var pattern = lazy.Regexp(`^\s*v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
	`(-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?([-_.]?dev[-_.]?(\d*))?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?\s*$`)

// last stands for a part whose absence makes a version later.
const last = "z"

// sortable spells a number of any size.
func sortable(digits string) string {
	digits = strings.TrimLeft(digits, "0")
	return fmt.Sprintf("%09d%s.", len(digits), digits)
}

// Parse reports false for text that is no version.
func Parse(text string) (Version, bool) {
	m := pattern().FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return Version{}, false
	}
	v := Version{Text: text, pre: last, dev: last}
	v.release = sortable(m[1]) + strings.Join(value.Map(strings.Split(m[2], "."), sortable), "")
	if m[5] != "" {
		v.post = sortable(m[6] + m[7])
	}
	if m[8] != "" {
		v.dev = sortable(m[9])
	}
	if m[3] != "" {
		v.pre = min(m[3][:1], "c") + sortable(m[4])
	} else if v.dev != last && v.post == "" {
		v.pre = "" // 1.0.dev1 comes before 1.0a1
	}
	v.local = localParts().ReplaceAllStringFunc(m[10], func(part string) string {
		if strings.Trim(part, "0123456789") == "" {
			return last + sortable(part)
		}
		return "a" + strings.Trim(part, "-_.") + " "
	})
	return v, true
}

var localParts = lazy.Regexp(`[a-z0-9]+|[-_.]`)

// IsFinal is false for an alpha, a beta, a release candidate and a development release.
func (v Version) IsFinal() bool { return v.pre == last && v.dev == last }

func (v Version) padded(other Version) string {
	return v.release + strings.Repeat(sortable("0"), max(strings.Count(other.release, ".")-strings.Count(v.release, "."), 0))
}

// Compare orders versions from the oldest to the newest.
func (v Version) Compare(other Version) int {
	return slices.Compare([]string{v.padded(other), v.pre, v.post, v.dev, v.local}, []string{other.padded(v), other.pre, other.post, other.dev, other.local})
}

// Meets reports whether the version meets each of some specifiers, which commas divide.
func (v Version) Meets(specifiers string) bool {
	return !slices.ContainsFunc(strings.Split(strings.ReplaceAll(specifiers, " ", ""), ","), func(one string) bool { return one != "" && !v.meets(one) })
}

func (v Version) meets(specifier string) bool {
	text := strings.TrimLeft(specifier, "<>=!~")
	bound, _ := Parse(strings.TrimSuffix(text, ".*"))
	if bound.local == "" {
		v.local = ""
	}
	order, isOfBound := v.Compare(bound), v.padded(bound) == bound.padded(v)
	isSame := order == 0 || strings.HasSuffix(text, ".*") && strings.HasPrefix(v.padded(bound), bound.release)
	series := bound.release[:strings.LastIndexByte(strings.TrimSuffix(bound.release, "."), '.')+1]
	return map[string]bool{
		"==": isSame, "!=": !isSame, "===": v.Text == text, "<=": order <= 0, ">=": order >= 0,
		"<":  order < 0 && !(isOfBound && !v.IsFinal() && bound.IsFinal()),
		">":  order > 0 && !(isOfBound && v.post != "" && bound.post == ""),
		"~=": order >= 0 && strings.HasPrefix(v.padded(bound), series),
	}[strings.TrimSuffix(specifier, text)]
}
