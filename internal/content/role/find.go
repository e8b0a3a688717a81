package role

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/requirements"
)

// Location says where a role was found. Name is without the Collection, which is "namespace.name" or empty.
type Location struct{ Name, Collection, Path string }

// Search holds the places in which a role may be.
type Search struct {
	BaseDir   string   // the playbook's folder
	RolesPath []string // the roles_path setting
	Beside    string   // the folder that holds the role which asks; may be empty
	// Collections are searched for a short name. CollectionDir gives a collection's folder, or "".
	Collections   []string
	CollectionDir func(name string) string
}

// Find locates a role by its name, its fully qualified name or its path.
func (s Search) Find(name string, at diag.Pos) (Location, error) {
	if found, ok := s.inCollections(name); ok {
		return found, nil
	}
	folders := slices.Concat([]string{filepath.Join(s.BaseDir, "roles")}, s.RolesPath, []string{s.Beside, s.BaseDir})
	folders = slices.Compact(slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }))
	for _, folder := range folders {
		if path := loader.Resolve(folder, name); sys.IsDir(path) {
			return Location{Name: name, Path: sys.RealPath(path)}, nil
		}
	}
	if path := loader.Resolve("", os.ExpandEnv(name)); sys.IsDir(path) {
		return Location{Name: filepath.Base(path), Path: sys.RealPath(path)}, nil
	}
	advice, isListed := requirements.RoleAdvice(s.BaseDir, name)
	hint := ""
	for _, folder := range folders {
		hint = cmp.Or(hint, loader.SuggestFile(filepath.Join(folder, name)))
	}
	if isListed || hint == "" && advice != "" {
		hint = "To install it, " + advice + "."
	}
	return Location{}, diag.Errorf(at, "the role '%s' was not found in %s", name, strings.Join(folders, ":")).WithCode(diag.MissingRole).WithHint(hint)
}

func (s Search) inCollections(name string) (Location, bool) {
	collections := s.Collections
	if parts := strings.SplitN(name, ".", 3); len(parts) == 3 && !strings.Contains(name, "/") {
		collections, name = []string{parts[0] + "." + parts[1]}, parts[2]
	}
	for _, collection := range collections {
		if folder := s.CollectionDir(collection); folder != "" {
			if path := filepath.Join(folder, "roles", strings.ReplaceAll(name, ".", "/")); sys.IsDir(path) {
				return Location{Name: filepath.Base(path), Collection: collection, Path: path}, true
			}
		}
	}
	return Location{}, false
}
