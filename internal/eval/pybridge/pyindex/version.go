package pyindex

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

// Version is a release's number in the normal form of PEP 440, which the names of wheels have.
type Version struct {
	Text    string
	Release []int // at least three numbers
	// stage orders the versions of one release: its kind of pre-release and that one's number, then post, then dev.
	stage [4]int
}

var versionPattern = lazy.Regexp(`^(\d+(?:\.\d+)*)(?:(a|b|rc)(\d+))?(?:\.post(\d+))?(?:\.dev(\d+))?(?:\+[a-z0-9.]+)?$`)

const final = 4

// ParseVersion reports false for text that is no version.
func ParseVersion(text string) (Version, bool) {
	match := versionPattern().FindStringSubmatch(text)
	if match == nil {
		return Version{}, false
	}
	number := func(digits string, absent int) int {
		if n, err := strconv.Atoi(digits); err == nil {
			return n
		}
		return absent
	}
	v := Version{Text: text}
	for part := range strings.SplitSeq(match[1], ".") {
		v.Release = append(v.Release, number(part, 0))
	}
	for len(v.Release) < 3 {
		v.Release = append(v.Release, 0)
	}
	kind := map[string]int{"a": 1, "b": 2, "rc": 3, "": final}[match[2]]
	if kind == final && match[4] == "" && match[5] != "" {
		kind = 0 // 1.0.dev1 comes before 1.0a1
	}
	v.stage = [4]int{kind, number(match[3], 0), number(match[4], -1), number(match[5], math.MaxInt)}
	return v, true
}

// IsFinal is false for an alpha, a beta, a release candidate and a development release.
func (v Version) IsFinal() bool { return v.stage[0] == final && v.stage[3] == math.MaxInt }

// Compare orders versions from the oldest to the newest.
func (v Version) Compare(other Version) int {
	return cmp.Or(slices.Compare(v.Release, other.Release), slices.Compare(v.stage[:], other.stage[:]), cmp.Compare(v.Text, other.Text))
}
