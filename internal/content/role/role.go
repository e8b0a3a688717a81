// Package role finds roles and reads the files that they are made of.
package role

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

// Role is a role's folder with its metadata.
type Role struct {
	Location

	Dependencies    []*playbook.RoleEntry
	AllowDuplicates bool
	Collections     []string
	ArgumentSpecs   *value.Dict // by entry point

	files *loader.Loader
}

var metaKeys = strings.Fields("allow_duplicates argument_specs collections dependencies galaxy_info")

// Load reads the metadata of the role at a location.
func Load(files *loader.Loader, at Location) (*Role, error) {
	r := &Role{Location: at, files: files}
	meta, err := r.metaFile("main")
	if err != nil {
		return nil, err
	}
	for key := range meta.All() {
		if !slices.Contains(metaKeys, key) && !slices.Contains(playbook.TaskKeywords(), key) {
			return nil, diag.Syntaxf(meta.Pos(key), "'%s' is not a valid attribute for a RoleMetadata", key).WithCode(diag.UnknownKeyword).
				WithHint(diag.DidYouMean(key, metaKeys))
		}
	}
	r.AllowDuplicates, _ = value.Bool(meta.Get("allow_duplicates"))
	r.Collections = value.Strings(meta.Get("collections"))
	if r.Dependencies, err = playbook.ParseRoleEntries(meta, "dependencies"); err != nil {
		return nil, err
	}
	specs, err := r.metaFile("argument_specs")
	if specs == nil {
		specs = meta
	}
	r.ArgumentSpecs = specs.Dict("argument_specs")
	return r, err
}

func (r *Role) metaFile(name string) (*value.Dict, error) {
	if path := r.find("meta", name, loader.Extensions); path != "" {
		return r.files.LoadVars(path)
	}
	return nil, nil
}

// FullName is the name with the collection, as banners show it.
func (r *Role) FullName() string {
	if r.Collection == "" {
		return r.Name
	}
	return r.Collection + "." + r.Name
}

// A name that was asked for is tried as it stands before an extension is added.
func extensionsFor(from string) (name string, extensions []string) {
	if from == "" {
		return "main", loader.Extensions
	}
	return from, append([]string{""}, loader.Extensions...)
}

func (r *Role) find(section, name string, extensions []string) string {
	for _, extension := range extensions {
		if path := filepath.Join(r.Path, section, name+extension); loader.IsLoadable(path) {
			return path
		}
	}
	return ""
}

// ErrNoSuchFile is wrapped by the error for a missing tasks_from and the like.
var ErrNoSuchFile = errors.New("Could not find specified file in role")

func (r *Role) missing(section, from string) error {
	return diag.Syntaxf(diag.Pos{}, "%w: %s/%s", ErrNoSuchFile, section, from).WithCode(diag.MissingFile).
		WithHint(loader.SuggestFile(filepath.Join(r.Path, section, strings.TrimSuffix(from, ".yml")+".yml")))
}

func (r *Role) refuseEscape(section, from string) error {
	if !filepath.IsLocal(filepath.Join(section, from)) || filepath.IsAbs(from) {
		return diag.Syntaxf(diag.Pos{}, "Failed loading '%s' for role (%s) as it is not inside the expected role path: '%s'", from, r.Name, r.Path)
	}
	return nil
}

// Vars reads "defaults" or "vars": the main file, which may be missing, or the one named by from.
func (r *Role) Vars(section, from string) (*value.Dict, error) {
	if err := r.refuseEscape(section, from); err != nil {
		return nil, err
	}
	name, extensions := extensionsFor(from)
	vars, found, err := r.files.LoadVarsNamed(filepath.Join(r.Path, section), name, extensions)
	if !found && from != "" && from != "main" {
		return nil, r.missing(section, from)
	}
	return vars, err
}

// TaskFile finds the file of "tasks" or "handlers" in the same way. It returns "" for a missing main file.
func (r *Role) TaskFile(section, from string) (string, error) {
	if err := r.refuseEscape(section, from); err != nil {
		return "", err
	}
	name, extensions := extensionsFor(from)
	path := r.find(section, name, extensions)
	if path == "" && from != "" && from != "main" {
		return "", r.missing(section, from)
	}
	return path, nil
}
