package packages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// rpmPackage identifies a package. Its version is [epoch:]version-release.
type rpmPackage struct{ name, version, arch string }

func newRPMPackage(name, version, arch string) rpmPackage {
	return rpmPackage{name, strings.TrimPrefix(version, "0:"), arch}
}

func (p rpmPackage) String() string { return p.name + "-" + p.version + "." + p.arch }

// queryRPM lists the packages that rpm's query options select.
func queryRPM(ctx context.Context, t *kit.Task, options ...string) ([]rpmPackage, error) {
	text, err := t.MustTool(ctx, append([]string{"rpm", "-q", "--qf", `%{NAME} %|EPOCH?{%{EPOCH}:}:{}|%{VERSION}-%{RELEASE} %{ARCH}\n`}, options...)...)
	return parseRPMs(text), err
}

// parseRPMs reads lines of a name, a version and an architecture.
func parseRPMs(text string) (packages []rpmPackage) {
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) == 3 && f[0] != "gpg-pubkey" {
			packages = append(packages, newRPMPackage(f[0], f[1], f[2]))
		}
	}
	return packages
}

func withRPMName(packages []rpmPackage, name string) []rpmPackage {
	return value.Filter(packages, func(p rpmPackage) bool { return p.name == name })
}

// replaces reports whether two packages are versions of the same thing.
func (p rpmPackage) replaces(other rpmPackage) bool {
	return p.name == other.name && (p.arch == other.arch || p.arch == "noarch" || other.arch == "noarch")
}

func compareRPMs(a, b rpmPackage) int { return compareRPMVersions(a.version, b.version) }

// compareRPMVersions orders two versions. Releases count only if both have one.
func compareRPMVersions(a, b string) int {
	aEpoch, aVersion, aRelease := splitVersion(a)
	bEpoch, bVersion, bRelease := splitVersion(b)
	if aRelease == "" || bRelease == "" {
		aRelease, bRelease = "", ""
	}
	return cmp.Or(compareSegments(aEpoch, bEpoch), compareSegments(aVersion, bVersion), compareSegments(aRelease, bRelease))
}

var versionSegment = lazy.Regexp(`~|\^|[0-9]+|[A-Za-z]+`)

// compareSegments compares runs of digits and of letters in turn, as rpm does.
func compareSegments(a, b string) int {
	// From the oldest: a tilde, the end, a caret, letters, digits.
	rank := func(segment string) int {
		if i := slices.Index([]string{"~", "", "^"}, segment); i >= 0 {
			return i
		} else if isDigit(segment[0]) {
			return 4 + len(strings.TrimLeft(segment, "0"))
		}
		return 3
	}
	return slices.CompareFunc(append(versionSegment().FindAllString(a, -1), ""), append(versionSegment().FindAllString(b, -1), ""), func(x, y string) int {
		return cmp.Or(cmp.Compare(rank(x), rank(y)), cmp.Compare(strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")))
	})
}
