package config

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
)

// The ansible package N ships ansible-core 2.(N+packageOffset), from package 3 on.
const packageOffset = 7

var (
	requirementLine = lazy.Regexp(`(?mi)^\s*(ansible(?:[-_](?:core|base))?)\s*(?:\[[^\]]*\])?\s*([<>=!~][^#;\\\n]*)`)
	runtimeLine     = lazy.Regexp(`(?m)^(requires_ansible)\s*:\s*["']?([^"'#\n]+)`)
)

// Level returns the compatibility level: the one that was asked for, else the pin of the project
// that holds playbookDir, else the default. pin names the file that decided, if one did.
func (s *Settings) Level(playbookDir string) (level compat.Level, pin string, err error) {
	if s.Compat != "" {
		if level, err = compat.Parse(s.Compat); err != nil {
			return level, "", &diag.Error{Kind: diag.Options, Msg: err.Error()}
		}
		return level, "", nil
	}
	for _, folder := range append(projectFolders(absolute(playbookDir)), absolute(".")) {
		others, _ := filepath.Glob(filepath.Join(folder, "requirements*.txt"))
		for _, path := range slices.Concat([]string{filepath.Join(folder, "requirements.txt")}, others) {
			if level, found := pinnedIn(path, requirementLine); found {
				return level, path, nil
			}
		}
		path := filepath.Join(folder, "meta", "runtime.yml")
		if level, found := pinnedIn(path, runtimeLine); found {
			return level, path, nil
		}
	}
	return compat.Default(), "", nil
}

// projectFolders lists start and its parents up to the repository's root. Outside a repository,
// such as in an unpacked release, the nearest folder with an ansible.cfg stands for the root.
func projectFolders(start string) []string {
	var folders []string
	nearestConfig := 0
	for folder := start; ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		if sys.Exists(filepath.Join(folder, ".git")) {
			return folders
		}
		if sys.Exists(filepath.Join(folder, "ansible.cfg")) && nearestConfig == 0 {
			nearestConfig = len(folders)
		}
		if folder == filepath.Dir(folder) {
			return folders[:max(nearestConfig, 1)]
		}
	}
}

func pinnedIn(path string, line func() *regexp.Regexp) (compat.Level, bool) {
	data, err := sys.ReadInput(context.Background(), path)
	if err != nil {
		return compat.Level{}, false
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	// Older projects keep a one-line requirements.txt that names the real file.
	if other := strings.TrimSpace(strings.TrimPrefix(text, "-r")); strings.HasSuffix(other, ".txt") && filepath.Base(other) == other {
		data, _ = sys.ReadInput(context.Background(), filepath.Join(filepath.Dir(path), other))
		text = string(data)
	}
	var specifiers string
	var isPackage bool
	for _, match := range line().FindAllStringSubmatch(text, -1) {
		// A pin on the core is more exact than one on the package.
		if names := strings.EqualFold(match[1], "ansible"); specifiers == "" || !names {
			specifiers, isPackage = match[2], names
		}
	}
	if specifiers == "" {
		return compat.Level{}, false
	}
	return levelWithin(specifiers, isPackage)
}

// levelWithin returns the newest level that a list of pip's version specifiers allows. A range that is open
// to recorded and later levels alike has the values of the former, and the syntax of the latter.
func levelWithin(specifiers string, isPackage bool) (compat.Level, bool) {
	newest, found := newestWithin(specifiers, isPackage, compat.NewestMinor)
	if recorded, allowed := newestWithin(specifiers, isPackage, compat.RecordedMinor); allowed {
		return recorded.WithSyntaxOf(newest.Minor), true
	}
	return newest, found
}

func newestWithin(specifiers string, isPackage bool, highestMinor int) (compat.Level, bool) {
	const highestPatch = 30
	for minor := highestMinor; minor >= compat.OldestMinor; minor-- {
		last := compat.MustParse(fmt.Sprintf("2.%d", minor))
		for step := range highestPatch + 1 {
			// Count down from the last known patch, and only then try later ones.
			patch := last.Patch - step
			if patch < 0 {
				patch = step
			}
			if isPackage && minor > 10 || isPackage && minor == 10 && !strings.Contains(specifiers, "2.10") {
				if allowsPackage(specifiers, minor-packageOffset, step) {
					return last, true
				}
			} else if Allows(specifiers, []int{2, minor, patch}) {
				return compat.New(minor, patch, false), true
			}
		}
	}
	return compat.Level{}, false
}

func allowsPackage(specifiers string, major, minor int) bool {
	return slices.ContainsFunc([]int{0, 1, 2}, func(patch int) bool { return Allows(specifiers, []int{major, minor, patch}) })
}

// Allows reports whether a version of three numbers meets a list of pip's version specifiers.
func Allows(specifiers string, version []int) bool {
	for specifier := range strings.SplitSeq(specifiers, ",") {
		specifier = strings.TrimSpace(specifier)
		text := strings.TrimLeft(specifier, "<>=!~ ")
		operator := strings.TrimSpace(specifier[:len(specifier)-len(text)])
		text, _, _ = strings.Cut(text, " ")
		var bound []int
		for part := range strings.SplitSeq(strings.TrimSuffix(text, ".*"), ".") {
			n, _ := strconv.Atoi(part[:len(part)-len(strings.TrimLeft(part, "0123456789"))])
			bound = append(bound, n)
		}
		bound = bound[:min(len(bound), len(version))]
		order := slices.Compare(version, append(slices.Clone(bound), 0, 0)[:len(version)])
		samePrefix := func(n int) bool { return slices.Equal(version[:n], bound[:n]) }
		holds := map[string]bool{
			"==": samePrefix(len(bound)), "===": order == 0, "!=": !samePrefix(len(bound)),
			"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
			"~=": order >= 0 && samePrefix(len(bound)-1),
		}
		if !holds[operator] {
			return false
		}
	}
	return true
}
