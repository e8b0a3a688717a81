package packages

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/pyre"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// rpmPackage identifies a package. Its version is [epoch:]version-release.
type rpmPackage struct{ name, version, arch string }

func (p rpmPackage) String() string { return p.name + "-" + p.version + "." + p.arch }

// queryRPM lists the packages that rpm's query options select.
func queryRPM(ctx context.Context, t *kit.Task, options ...string) ([]rpmPackage, error) {
	text, err := t.MustTool(ctx, append([]string{"rpm", "-q", "--qf", `%{NAME} %|EPOCH?{%{EPOCH}:}:{}|%{VERSION}-%{RELEASE} %{ARCH}\n`}, options...)...)
	var packages []rpmPackage
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) == 3 && f[0] != "gpg-pubkey" {
			packages = append(packages, rpmPackage{f[0], f[1], f[2]})
		}
	}
	return packages, err
}

// compareTo reports whether a spec such as "tree", "tree-1.8*", "tree.noarch" or "tree >= 1.8" is about this
// package and, if so, whether the package's version is below (-1), among (0) or above (1) those it asks for.
func (p rpmPackage) compareTo(spec string) (order int, about bool) {
	if at := strings.IndexAny(spec, "<=>"); at > 0 {
		version := strings.TrimLeft(spec[at:], "<=> ")
		relation := strings.TrimSpace(strings.TrimSuffix(spec[at:], version))
		order = compareRPMVersions(p.version, version)
		if strings.Contains(relation, string("<=>"[order+1])) {
			order = 0
		} else if order == 0 {
			order = strings.Count(relation, "<") - strings.Count(relation, ">")
		}
		return order, strings.TrimSpace(spec[:at]) == p.name
	}
	spec = strings.TrimSuffix(spec, "."+p.arch)
	_, plain, hasEpoch := strings.Cut(p.version, ":")
	if !hasEpoch {
		plain = p.version
	}
	upstream, _, _ := strings.Cut(plain, "-")
	for _, form := range []string{p.name, p.name + "-" + upstream, p.name + "-" + plain, p.name + "-" + p.version} {
		if form == spec || pyre.HasGlob(spec) && pyre.Fnmatch(form, spec) {
			return 0, true
		}
	}
	// A version has a dot or stands alone; "python3-3to2" is another package's name.
	version, found := strings.CutPrefix(spec, p.name+"-")
	if first, _, _ := strings.Cut(strings.NewReplacer(":", ".", "-", ".").Replace(version), "."); found && first != "" && strings.Trim(first, "0123456789*") == "" && first != "*" {
		return compareRPMVersions(p.version, version), true
	}
	return 0, false
}

// compareRPMVersions orders two [epoch:]version[-release] texts. A part that either lacks is not compared.
func compareRPMVersions(a, b string) int {
	parts := func(text string) (all [3]string) {
		if epoch, rest, found := strings.Cut(text, ":"); found {
			all[0], text = epoch, rest
		}
		all[1], all[2], _ = strings.Cut(text, "-")
		return all
	}
	for i, x := range parts(a) {
		if y := parts(b)[i]; x != "" && y != "" && compareSegments(x, y) != 0 {
			return compareSegments(x, y)
		}
	}
	return 0
}

var versionSegment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`~|\^|[0-9]+|[A-Za-z]+`) })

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
