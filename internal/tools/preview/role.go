package preview

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// IsRole reports whether a folder is laid out as a role.
func IsRole(folder string) bool {
	return slices.ContainsFunc([]string{"tasks", "handlers", "defaults", "meta"}, func(section string) bool {
		return sys.IsDir(filepath.Join(folder, section, "main")) || len(matches([]string{filepath.Join(folder, section)}, "main.*")) > 0
	}) || sys.IsDir(filepath.Join(folder, "tasks")) && len(matches([]string{folder}, "*")) == 0
}

// Role walks a play that gives the role in a folder to all hosts. Its other entry points follow, reached by no host.
func (w *Walker) Role(folder string) {
	at := diag.Pos{File: folder}
	mapping := func(pairs ...any) *value.Dict { return value.DictAt(at, pairs...) }
	entryPoints := value.NewList()
	for _, path := range matches([]string{filepath.Join(folder, "tasks")}, "*") {
		if name := filepath.Base(path); !strings.HasPrefix(name, "main.") {
			entryPoints.Items = append(entryPoints.Items, mapping("ansible.builtin.include_role", mapping("name", folder, "tasks_from", name), "when", false))
		}
	}
	play := mapping("hosts", "all", "roles", value.NewList(mapping("role", folder)), "post_tasks", entryPoints)
	w.project.Planner.Report = w.fail
	plays, err := w.project.Planner.Plays(value.NewList(play), filepath.Join(w.project.BaseDir, filepath.Base(folder)), "", nil)
	w.plays(plays, diag.Locate(err, at))
}
