package check

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// BaseDir returns the folder that counts as the playbook's, for a playbook, a role or a folder of roles.
func BaseDir(path string) string {
	if !sys.IsDir(path) {
		return filepath.Dir(path)
	}
	folder := loader.Resolve("", path)
	for above := folder; above != filepath.Dir(above); above = filepath.Dir(above) {
		if filepath.Base(above) == "roles" {
			return filepath.Dir(above)
		}
	}
	return folder
}

// walkRoles walks the role in a folder, or else each role directly in it.
func (c *checker) walkRoles(folder string) {
	roles := []string{folder}
	if !preview.IsRole(folder) {
		entries, _ := os.ReadDir(folder)
		paths := value.Map(entries, func(entry os.DirEntry) string { return filepath.Join(folder, entry.Name()) })
		roles = value.Filter(paths, preview.IsRole)
	}
	if len(roles) == 0 {
		c.add(MissingRole, Error, diag.Errorf(diag.Pos{File: folder}, "this folder is no role, and holds none").WithHint("Name a playbook or a role's folder."))
	}
	c.isRoleAlone = true
	for _, role := range roles {
		c.walker.Role(role)
	}
	c.isRoleAlone = false
}

// noteRoleArguments takes what a role declares as its arguments to be given by the play that is not there.
func (c *checker) noteRoleArguments(t *expand.Task) {
	if !c.isRoleAlone || t.Role == nil || !c.first(t.Role.ArgumentSpecs) {
		return
	}
	for entryPoint := range t.Role.ArgumentSpecs.All() {
		for name := range t.Role.ArgumentSpecs.Dict(entryPoint).Dict("options").All() {
			c.names.expected[name] = true
		}
	}
}

type projectFile struct {
	text   string
	isYAML bool
}

// projectFiles reads what may be content beside the playbooks, in the roles path and in the inventory's folders.
func (c *checker) projectFiles() []projectFile {
	if c.files != nil {
		return c.files
	}
	c.files = []projectFile{}
	paths := loader.ContentFiles(slices.Concat(c.baseDirs, c.Settings.RolesPath))
	for _, file := range c.walker.InventoryFiles(c.baseDirs...) {
		paths = append(paths, file.Path)
	}
	for _, path := range paths {
		data, _ := sys.ReadInput(context.Background(), path)
		c.files = append(c.files, projectFile{string(data) + "\n", yaml.IsFileName(path) || strings.Contains(path, "_vars/")})
	}
	return c.files
}

// mayBeLost reports whether content that could not be loaded may hold text that matches pattern.
// One broken file must not make everything that it defines look missing.
func (c *checker) mayBeLost(pattern string) bool {
	if !c.incomplete {
		return false
	}
	expr := regexp.MustCompile(pattern)
	return slices.ContainsFunc(c.projectFiles(), func(file projectFile) bool { return file.isYAML && expr.MatchString(file.text) })
}
