// Package core keeps releases of ansible-core in the user's cache, for the Python bridge.
//
// Modules need a release only as data. Plugins on the controller also need a Python environment, which
// PreparePlugins makes. Only Fetch, PreparePlugins and Bundle download anything, and a run calls none of them.
//
//	release, err := core.Fetch(ctx, options)
//	plugins, err := release.PreparePlugins(ctx, options) // err says what is lost, and is only a warning
package core

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/pep440"
)

const (
	project = "ansible-core"
	// layout is the version of the cache's format: VERSION-HASH/ holds release.json, the wheel, site/ and python/.
	layout     = "v1"
	recordName = "release.json"
	// firstWithWheels is the oldest line that was published as wheels. It serves the levels before it too.
	firstWithWheels = 13
)

// Pin names one wheel, as a lock file does. The zero Pin names none, and SHA256 alone may be empty.
type Pin struct {
	Version string `json:"version"`
	SHA256  string `json:"sha256"`
}

func (p Pin) admits(other Pin) bool {
	return p.Version == other.Version && (p.SHA256 == "" || strings.EqualFold(p.SHA256, other.SHA256))
}

// Release is an unpacked ansible-core.
type Release struct {
	Pin
	File           string `json:"file"` // the wheel's name
	RequiresPython string `json:"requires_python"`
	// Fresh says that this call of Fetch has put it in the cache.
	Fresh bool `json:"-"`

	folder  string
	version pep440.Version
}

// Wheel is the path of the wheel itself.
func (r *Release) Wheel() string { return filepath.Join(r.folder, r.File) }

// Site is the folder that holds the Python package "ansible".
func (r *Release) Site() string { return filepath.Join(r.folder, "site") }

func cacheFolder(env sys.Environ) (string, error) {
	for _, base := range []string{env.Get("XDG_CACHE_HOME"), env.ExpandUser("~/.cache")} {
		if filepath.IsAbs(base) {
			return filepath.Join(base, "gplay", project, layout), nil
		}
	}
	return "", errors.New("there is no cache to keep ansible-core in: set HOME or XDG_CACHE_HOME")
}

// Line is the line of releases that serves a level, such as "2.17".
func Line(level compat.Level) string { return fmt.Sprintf("2.%d", max(level.Minor, firstWithWheels)) }

// Serves reports whether a version is of the line that serves a level.
func Serves(version string, level compat.Level) bool {
	return strings.HasPrefix(version, Line(level)+".")
}

// preference orders a line's versions from the worst to the best: the level's own if the project
// has chosen it, and otherwise the newest final one.
func preference(level compat.Level, a, b pep440.Version) int {
	rank := func(v pep440.Version) int {
		switch {
		case !level.Unpinned && v.Text == level.String():
			return 2
		case v.IsFinal():
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Compare(b))
}

// Find returns the cached release that a pin names, or with no pin the best for a level. It is nil if there is none.
func Find(env sys.Environ, level compat.Level, pin Pin) *Release {
	cache, err := cacheFolder(env.OrProcess())
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(cache)
	var found []*Release
	for _, entry := range entries {
		if version, _, _ := strings.Cut(entry.Name(), "-"); version == pin.Version || pin.Version == "" && Serves(version, level) {
			if r := readRelease(filepath.Join(cache, entry.Name())); r != nil && (pin.Version == "" || pin.admits(r.Pin)) {
				found = append(found, r)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return slices.MaxFunc(found, func(a, b *Release) int { return preference(level, a.version, b.version) })
}

// readRelease returns nil for a folder that a cleaner of caches has been through.
func readRelease(folder string) *Release {
	r, isVersion := &Release{folder: folder}, false
	text, _ := os.ReadFile(filepath.Join(folder, recordName))
	if json.Unmarshal(text, r) != nil || !sys.IsFile(r.Wheel()) || !IsIn(r.Site()) {
		return nil
	}
	if r.version, isVersion = pep440.Parse(r.Version); !isVersion {
		return nil
	}
	return r
}

// IsIn reports whether a folder of Python packages holds ansible-core.
func IsIn(site string) bool {
	return sys.IsFile(filepath.Join(site, "ansible", "module_utils", "basic.py"))
}
