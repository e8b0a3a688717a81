package re

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// TranslateGlob is fnmatch.translate: a pattern to use with Match, for a shell-style one.
func TranslateGlob(glob string) string {
	var b strings.Builder
	runes := []rune(glob)
	for i := 0; i < len(runes); i++ {
		switch class, size := globClass(runes[i:]); {
		case size > 0:
			b.WriteString(class)
			i += size - 1
		case runes[i] == '*':
			b.WriteString(".*")
		case runes[i] == '?':
			b.WriteString(".")
		default:
			b.WriteString(Escape(string(runes[i])))
		}
	}
	return `(?s:` + b.String() + `)\Z`
}

// globClass translates the [...] at the start of glob. Its size is 0 if there is none.
func globClass(glob []rune) (class string, size int) {
	if len(glob) < 3 || glob[0] != '[' {
		return "", 0
	}
	open, first := "[", 1
	if glob[1] == '!' {
		open, first = "[^", 2
	}
	for i := first; i < len(glob); i++ {
		switch {
		case glob[i] == ']' && i > first && class != "":
			return open + class + "]", i + 1
		case glob[i] == ']' && i > first && open == "[": // Only backward ranges, which are empty.
			return "(?!)", i + 1
		case glob[i] == ']' && i > first:
			return ".", i + 1
		case i+2 < len(glob) && glob[i+1] == '-' && glob[i+2] != ']':
			if glob[i] <= glob[i+2] {
				class += Escape(string(glob[i])) + "-" + Escape(string(glob[i+2]))
			}
			i += 2
		default:
			class += Escape(string(glob[i]))
		}
	}
	return "", 0
}

// HasGlob reports whether text has a wildcard.
func HasGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

// EscapeGlob returns the glob that matches only text.
func EscapeGlob(text string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(text)
}

// Fnmatch is fnmatch.fnmatchcase. A wildcard also matches slashes and leading dots.
func Fnmatch(name, glob string) bool {
	if !HasGlob(glob) {
		return name == glob
	}
	return MustCompile(TranslateGlob(glob), 0).Match(name) != nil
}

// FnmatchAny reports whether a name matches one of some globs.
func FnmatchAny(name string, globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Fnmatch(name, glob) })
}

// Glob is glob.glob, but sorted: the paths that match, where a wildcard does not match a leading dot.
func Glob(glob string) []string { return GlobIn(sys.Real, glob) }

// GlobIn is Glob among the files of a disk.
func GlobIn(disk sys.Disk, glob string) []string {
	if !HasGlob(glob) {
		if _, err := disk.Lstat(glob); err != nil {
			return nil
		}
		return []string{glob}
	}
	cut := strings.LastIndexByte(glob, '/') + 1
	folders, base := []string{glob[:cut]}, glob[cut:]
	if HasGlob(glob[:cut]) {
		folders = GlobIn(disk, glob[:cut-1])
		for i := range folders {
			folders[i] += "/"
		}
	}
	var paths []string
	for _, folder := range folders {
		if !HasGlob(base) {
			if _, err := disk.Lstat(folder + base); err == nil {
				paths = append(paths, folder+base)
			}
			continue
		}
		entries, _ := disk.ReadDir(folder + ".") // What cannot be listed has no matches.
		for _, entry := range entries {
			if name := entry.Name(); (name[0] != '.' || base[0] == '.') && Fnmatch(name, base) {
				paths = append(paths, folder+name)
			}
		}
	}
	return paths
}
