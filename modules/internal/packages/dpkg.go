package packages

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

const dpkgStatusPath = "/var/lib/dpkg/status"

// stanza is one paragraph of a Debian control file.
type stanza string

func stanzas(text string) iter.Seq[stanza] {
	return func(yield func(stanza) bool) {
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			if paragraph = strings.TrimLeft(paragraph, "\n"); paragraph != "" && !yield(stanza(paragraph)) {
				return
			}
		}
	}
}

// field returns the first line of a field's value.
func (s stanza) field(name string) string {
	rest, found := strings.CutPrefix(string(s), name+":")
	if !found {
		_, rest, _ = strings.Cut(string(s), "\n"+name+":")
	}
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}

// status returns what is wanted of a package (install, hold, ...) and how far dpkg has come with it.
func (s stanza) status() (selection, state string) {
	if words := strings.Fields(s.field("Status")); len(words) == 3 {
		return words[0], words[2]
	}
	return "", "not-installed"
}

// installed reports whether dpkg has finished with a package. One whose set-up failed or was cut short is only on disk.
func (s stanza) installed() bool {
	_, state := s.status()
	return state == "installed"
}

func (s stanza) onDisk() bool {
	_, state := s.status()
	return state != "not-installed" && state != "config-files"
}

// related returns the names in a field such as Replaces.
func (s stanza) related(field string) (names []string) {
	unfolded := stanza(strings.ReplaceAll(string(s), "\n ", " "))
	for relation := range strings.SplitSeq(unfolded.field(field), ",") {
		if words := strings.FieldsFunc(relation, func(r rune) bool { return strings.ContainsRune(" (:", r) }); len(words) > 0 {
			names = append(names, words[0])
		}
	}
	return names
}

// dpkgDatabase is dpkg's status file, by name:architecture and, for the host's own, by name alone.
type dpkgDatabase map[string]stanza

func readDpkg() (dpkgDatabase, error) {
	text, err := kit.ReadConfig(dpkgStatusPath)
	if err == nil && text == "" {
		err = kit.Failf("%s is missing or empty: this host does not use dpkg", dpkgStatusPath)
	}
	return parseDpkg(text + dpkgJournal(filepath.Dir(dpkgStatusPath))), err
}

// dpkgJournal returns the entries that a dpkg which was cut short has not yet merged into its status file.
func dpkgJournal(folder string) (text string) {
	paths, _ := filepath.Glob(folder + "/updates/[0-9]*")
	for _, path := range paths {
		entry, _ := kit.ReadConfig(path)
		text += "\n\n" + entry
	}
	return text
}

func parseDpkg(text string) dpkgDatabase {
	all := slices.Collect(stanzas(text))
	var native string
	if i := slices.IndexFunc(all, func(s stanza) bool { return s.field("Package") == "dpkg" }); i >= 0 {
		native = all[i].field("Architecture")
	}
	db := make(dpkgDatabase, 2*len(all))
	for _, s := range all {
		name, architecture := s.field("Package"), s.field("Architecture")
		if db[name+":"+architecture] = s; architecture == native || architecture == "all" {
			db[name], db[name+":"+native] = s, s
		}
	}
	return db
}

// compareDebianVersions orders two versions as deb-version(7) describes.
func compareDebianVersions(a, b string) int {
	aEpoch, aUpstream, aRevision := splitVersion(a)
	bEpoch, bUpstream, bRevision := splitVersion(b)
	return cmp.Or(compareFragments(aEpoch, bEpoch), compareFragments(aUpstream, bUpstream), compareFragments(aRevision, bRevision))
}

func compareFragments(a, b string) int {
	// A tilde sorts before the end, which sorts before letters, which sort before the rest.
	weight := func(text string) int {
		switch {
		case text == "" || isDigit(text[0]):
			return 0
		case text[0] == '~':
			return -1
		case text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z':
			return int(text[0])
		}
		return int(text[0]) + 256
	}
	for a != "" || b != "" {
		for weight(a) != 0 || weight(b) != 0 {
			if order := cmp.Compare(weight(a), weight(b)); order != 0 {
				return order
			}
			a, b = a[1:], b[1:]
		}
		var aNumber, bNumber string
		aNumber, a = cutNumber(a)
		bNumber, b = cutNumber(b)
		if order := cmp.Or(cmp.Compare(len(aNumber), len(bNumber)), cmp.Compare(aNumber, bNumber)); order != 0 {
			return order
		}
	}
	return 0
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// cutNumber splits off the leading digits, without their leading zeros.
func cutNumber(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return strings.TrimLeft(text[:len(text)-len(rest)], "0"), rest
}
