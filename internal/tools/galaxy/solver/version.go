package solver

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// AnyVersion is the version of a collection that states none. It meets every range.
const AnyVersion = "*"

// IsVersion reports whether text is a semantic version, with all three numbers.
func IsVersion(text string) bool {
	withoutBuild, _, _ := strings.Cut("v"+text, "+")
	return semver.Canonical("v"+text) == withoutBuild
}

// IsPrerelease reports whether a version is one such as 2.0.0-beta.
func IsPrerelease(version string) bool { return semver.Prerelease("v"+version) != "" }

// Compare orders two versions.
func Compare(a, b string) int { return semver.Compare("v"+a, "v"+b) }

// A Range is conditions that a version must all meet, such as ">=1.0,!=1.2.3". The zero value allows any.
type Range struct {
	text       string
	conditions []condition
}

type condition struct {
	outcomes []int // of Compare, that meet it
	version  string
}

// operators has each operator before those that it starts with.
var operators = []struct {
	text     string
	outcomes []int
}{{"==", []int{0}}, {"!=", []int{-1, 1}}, {">=", []int{0, 1}}, {"<=", []int{-1, 0}}, {">", []int{1}}, {"<", []int{-1}}, {"=", []int{0}}, {"", []int{0}}}

// ParseRange reads a range. A version in it may leave out its last numbers, which are then zero.
func ParseRange(text string) (Range, error) {
	r := Range{text: strings.TrimSpace(text)}
	if r.text == "" {
		return r, nil
	}
	for part := range strings.SplitSeq(text, ",") {
		for _, operator := range operators {
			version, matches := strings.CutPrefix(strings.TrimSpace(part), operator.text)
			if !matches {
				continue
			}
			if version = strings.TrimSpace(version); semver.IsValid("v" + version) {
				r.conditions = append(r.conditions, condition{operator.outcomes, version})
			} else if version != AnyVersion {
				return r, fmt.Errorf("'%s' is not a version or a range such as '>=1.2.0,<2.0.0'", text)
			}
			break
		}
	}
	return r, nil
}

// Allows reports whether a version is in the range.
func (r Range) Allows(version string) bool {
	return version == AnyVersion || !slices.ContainsFunc(r.conditions, func(c condition) bool {
		return !slices.Contains(c.outcomes, Compare(version, c.version))
	})
}

// Names reports whether the range asks for exactly this version.
func (r Range) Names(version string) bool {
	return slices.ContainsFunc(r.conditions, func(c condition) bool {
		return slices.Equal(c.outcomes, []int{0}) && Compare(version, c.version) == 0
	})
}

func (r Range) String() string {
	if r.text == "" {
		return AnyVersion
	}
	return r.text
}
