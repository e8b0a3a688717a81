package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/run/session"
)

// isInspection reports whether a first word names a command that is meant to be safe on a stranger's project.
func isInspection(word string) bool { return word == "check" || word == "explain" || word == "test" }

// consoleSettings leaves out a log that the command must not write, or not before it has read its flags.
func consoleSettings(argv []string, s *config.Settings) *config.Settings {
	isLink := slices.ContainsFunc(commands(), func(c namedCommand) bool { return c.link == filepath.Base(argv[0]) })
	if isLink || len(argv) < 2 || !isInspection(argv[1]) {
		return s
	}
	safe, _ := s.WithoutProjectsPrograms()
	if argv[1] == "test" {
		safe.LogPath = "" // tests write nothing
	}
	return safe
}

func addTrustFlag(f *flagSet, s *config.Settings) {
	f.BoolVar(&s.TrustProject, "trust-project", s.TrustProject, "run the programs that the project names, such as its vault password script")
}

// distrust returns what keeps a preview of the playbooks in a folder from running the project's code.
func (c *contentFlags) distrust(s *config.Settings, folder string) *session.Distrust {
	namedByProject := c.inventory == nil && s.IsProjects("defaults.inventory", "ANSIBLE_INVENTORY")
	return &session.Distrust{IsUsersOwn: func(script string) bool {
		return !namedByProject && !slices.ContainsFunc([]string{checkoutOf("."), checkoutOf(folder)}, func(root string) bool {
			return leadsThrough(script, root)
		})
	}}
}

// checkoutOf returns the outermost repository around a folder, or else the folder.
func checkoutOf(folder string) string {
	root := sys.RealPath(loader.Resolve("", folder))
	for above := root; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			root = above
		}
	}
	return root
}

// leadsThrough reports whether a path, or a folder on the way to it, is inside root. A link there could point anywhere.
func leadsThrough(path, root string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if sys.Within(root, sys.RealPath(path)) {
			return true
		}
	}
	return false
}
