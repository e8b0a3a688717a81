package reference

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// roleFolders returns the folder of each role that has metadata, by its full name.
func (l *Library) roleFolders(within []string) map[string]string {
	found := map[string]string{}
	add := func(prefix, parent string) {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if folder := filepath.Join(parent, entry.Name()); metadataOf(folder) != "" {
				found[prefix+entry.Name()] = cmp.Or(found[prefix+entry.Name()], folder)
			}
		}
	}
	for _, parent := range l.Settings.RolesPath {
		if len(within) == 0 {
			add("", parent)
		}
	}
	for _, collection := range l.collections(within) {
		if folder := l.Router.Plugins.CollectionDir(collection); folder != "" {
			add(collection+".", filepath.Join(folder, "roles"))
		}
	}
	return found
}

func metadataOf(role string) string {
	return cmp.Or(documentOf(filepath.Join(role, "meta", "argument_specs")), documentOf(filepath.Join(role, "meta", "main")))
}

// entryPointsOf returns a role's argument_specs, or nil.
func entryPointsOf(role string) (*value.Dict, error) {
	d, err := readDocument(metadataOf(role))
	if err != nil {
		return nil, err
	}
	part, err := d.part("argument_specs")
	specs, _ := part.(*value.Dict)
	return specs, err
}

// RoleSummaries gives each role's collection, and the summary of each of its entry points.
func (l *Library) RoleSummaries(within []string) *value.Dict {
	folders, list := l.roleFolders(within), value.NewDict(0)
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		specs, err := entryPointsOf(folders[name])
		if err != nil {
			l.Warn(diag.Of(err))
		}
		summaries := value.NewDict(specs.Len())
		for entryPoint := range specs.All() {
			summaries.Set(entryPoint, specs.Dict(entryPoint).Text("short_description"))
		}
		collection, _ := routing.SplitName(name)
		list.Set(name, value.DictOf("collection", collection, "description", undocumented, "entry_points", summaries))
	}
	return list
}

func (l *Library) describeRole(name, entryPoint string) (Description, error) {
	folders := l.roleFolders(nil)
	path := folders[name]
	if path == "" {
		return Description{}, diag.Errorf(diag.Pos{}, "no role named '%s' with a meta folder was found", name).WithCode(diag.UnknownModule).
			WithHint(diag.DidYouMean(name, slices.Collect(maps.Keys(folders))))
	}
	specs, err := entryPointsOf(path)
	if err != nil {
		return Description{}, err
	} else if entryPoint != "" && !specs.Has(entryPoint) {
		return Description{}, diag.Errorf(diag.Pos{File: metadataOf(path)}, "the role %s describes no entry point '%s'", name, entryPoint)
	} else if entryPoint != "" {
		specs = value.DictOf(entryPoint, specs.Get(entryPoint))
	}
	collection, _ := routing.SplitName(name)
	if collection != "" {
		path = l.Router.Plugins.CollectionDir(collection)
	}
	described := Description{Data: value.DictOf("collection", collection, "path", path, "entry_points", specs.Clone())}
	for each := range specs.All() {
		described.Pages = append(described.Pages, pageOf(name+": "+each, specs.Dict(each), specs.Dict(each)))
	}
	if specs.Len() == 0 {
		described.Pages = []Module{{FullName: name, File: path, Summary: "It has no argument_specs."}}
	}
	return described, nil
}
