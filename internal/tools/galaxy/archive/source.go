package archive

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/tools/galaxy/solver"
)

// SourceFile describes a collection that is not built yet.
const SourceFile = "galaxy.yml"

var (
	// infoKeys are the keys of galaxy.yml that go into the manifest, in its order.
	infoKeys     = strings.Fields("namespace name version authors readme tags description license license_file dependencies repository documentation homepage issues")
	listKeys     = strings.Fields("authors tags license")
	requiredKeys = strings.Fields("authors name namespace readme version")
)

// A Source is a folder that a collection can be built from.
type Source struct {
	Folder        string
	Name, Version string
	Dependencies  map[string]string
	// Fence, if it is set, is the folder that no link may lead out of. Otherwise a file that is linked to is copied in.
	Fence string

	settings *value.Dict
	warn     func(*diag.Error)
}

// OpenSource reads a folder's galaxy.yml, or if it has none, its MANIFEST.json.
func OpenSource(folder string, warn func(*diag.Error)) (*Source, error) {
	path := filepath.Join(folder, SourceFile)
	isBuilt := !sys.IsFile(path)
	if isBuilt {
		path = filepath.Join(folder, ManifestFile)
	}
	if !sys.IsFile(path) {
		return nil, diag.Errorf(diag.Pos{}, "%s has no %s", folder, SourceFile)
	}
	text, err := sys.ReadInput(context.Background(), path)
	if err != nil {
		return nil, err
	}
	raw, err := yaml.Load(text, path)
	if err != nil {
		return nil, &diag.Error{At: diag.Of(err).At, Msg: diag.Message(err)}
	}
	settings, _ := raw.(*value.Dict)
	if isBuilt {
		settings = settings.Dict("collection_info")
	}
	if missing := slices.DeleteFunc(slices.Clone(requiredKeys), settings.Has); len(missing) > 0 {
		return nil, diag.Errorf(diag.Pos{File: path}, "the collection is missing the following mandatory keys: %s", strings.Join(missing, ", "))
	}
	known := append([]string{"build_ignore", "manifest"}, infoKeys...)
	for key := range settings.All() {
		if !isBuilt && !slices.Contains(known, key) {
			warn(diag.Errorf(settings.Pos(key), "the key '%s' means nothing here", key).WithHint(diag.DidYouMean(key, known)))
		}
	}
	s := &Source{
		Folder: sys.RealPath(folder), Name: settings.Text("namespace") + "." + settings.Text("name"),
		Version: cmp.Or(settings.Text("version"), solver.AnyVersion), Dependencies: map[string]string{}, settings: settings, warn: warn,
	}
	if settings.Flag("dependencies") && settings.Dict("dependencies") == nil {
		return nil, diag.Errorf(settings.Pos("dependencies"), "'dependencies' must map each collection's name to a range of versions")
	}
	for name := range settings.Dict("dependencies").All() {
		s.Dependencies[name] = cmp.Or(settings.Dict("dependencies").Text(name), solver.AnyVersion)
	}
	return s, diag.Locate(CheckIdentity(s.Name, s.Version), diag.Pos{File: path})
}

// FileName returns the name that a collection's artifact has.
func FileName(name, version string) string {
	return strings.Replace(name, ".", "-", 1) + "-" + version + ".tar.gz"
}

// info returns the manifest's part about the collection.
func (s *Source) info() *value.Dict {
	info := value.NewDict(len(infoKeys))
	for _, key := range infoKeys {
		v := value.AsWritten(s.settings.Get(key))
		switch _, isList := v.(*value.List); {
		case slices.Contains(listKeys, key) && !isList:
			v = value.From(append([]string{}, value.Strings(v)...))
		case key == "version":
			v = s.Version
		case key == "license_file" && v == "":
			v = nil
		case key == "dependencies" && (v != nil || !s.settings.Has(key)):
			ranges := value.NewDict(0)
			for name := range s.settings.Dict(key).All() {
				ranges.Set(name, s.Dependencies[name])
			}
			v = ranges
		}
		info.Set(key, v)
	}
	return info
}
