package packages

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
)

// rpmSeparators has an entry for each reading of a spec, in the order that dnf tries them: NAME-VERSION-RELEASE.ARCH,
// NAME.ARCH, NAME, NAME-VERSION-RELEASE and NAME-VERSION. It holds what divides the parts, from the right.
var rpmSeparators = [...]string{".--", ".", "", "--", "-"}

// epochFirst matches yum's own spelling, EPOCH:NAME-VERSION-RELEASE.ARCH.
var epochFirst = lazy.Regexp(`^(\d+:)(.+-)([^-]+-[^-]+)$`)

// spellings returns the ways to name a package in each reading.
func (p rpmPackage) spellings() [len(rpmSeparators)][]string {
	epoch, version, release := splitVersion(p.version)
	plain, full := p.name+"-"+version, p.name+"-"+epoch+":"+version
	return [...][]string{
		{plain + "-" + release + "." + p.arch, full + "-" + release + "." + p.arch},
		{p.name + "." + p.arch},
		{p.name},
		{plain + "-" + release, full + "-" + release},
		{plain, full},
	}
}

// bestRPMMatches returns the packages that a spec names, in the first of its readings that names any.
func bestRPMMatches(packages []rpmPackage, spec string) []rpmPackage {
	for reading, separators := range rpmSeparators {
		matches := value.Filter(packages, func(p rpmPackage) bool {
			return slices.ContainsFunc(p.spellings()[reading], func(text string) bool { return matchesByPart(text, spec, separators) })
		})
		if len(matches) > 0 {
			return matches
		}
	}
	return nil
}

// matchesByPart matches a spelling's name, version, release and architecture each against its own part of a pattern.
func matchesByPart(text, pattern, separators string) bool {
	for _, separator := range []byte(separators) {
		i, j := strings.LastIndexByte(text, separator), strings.LastIndexByte(pattern, separator)
		if i < 0 || j < 0 || !re.Fnmatch(text[i+1:], pattern[j+1:]) {
			return false
		}
		text, pattern = text[:i], pattern[:j]
	}
	return re.Fnmatch(text, pattern)
}

// isSurely reports whether a spec names this package whatever else there is. A version with no dot does not count,
// since "cuda-12" can be the name of another package.
func (p rpmPackage) isSurely(spec string) bool {
	if wanted, isRange := parseRPMRange(spec); isRange {
		return wanted.holds(p)
	}
	spellings := p.spellings()
	return spec == p.name || slices.Contains(slices.Concat(spellings[:]...), spec) && strings.ContainsAny(spec[len(p.name):], ".:")
}

// mayBeVersionedBy reports whether a spec could be this package's name with a version.
func (p rpmPackage) mayBeVersionedBy(spec string) bool {
	rest, found := strings.CutPrefix(spec, p.name+"-")
	return found && strings.ContainsAny(rest, "0123456789")
}

// rpmRange is a spec such as "tree >= 1.8".
type rpmRange struct{ name, relation, version string }

func parseRPMRange(spec string) (r rpmRange, isRange bool) {
	at := strings.IndexAny(spec, "<=>")
	if at <= 0 {
		return rpmRange{}, false
	}
	version := strings.TrimLeft(spec[at:], "<=> ")
	return rpmRange{strings.TrimSpace(spec[:at]), strings.TrimSpace(strings.TrimSuffix(spec[at:], version)), version}, true
}

func (r rpmRange) holds(p rpmPackage) bool {
	return p.name == r.name && strings.Contains(r.relation, string("<=>"[compareRPMVersions(p.version, r.version)+1]))
}

// isBelow reports whether every version in the range is older than a package's.
func (r rpmRange) isBelow(p rpmPackage) bool {
	return !r.holds(p) && !strings.Contains(r.relation, ">") && compareRPMVersions(p.version, r.version) >= 0
}
