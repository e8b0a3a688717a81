package reference

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/parallel"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

const (
	builtin      = "ansible.builtin"
	legacy       = "ansible.legacy"
	undocumented = "UNDOCUMENTED"
)

// Library finds the documentation of all that a project can use. It reads Python files, and runs none.
type Library struct {
	Router   *routing.Router
	Settings *config.Settings
	Warn     func(*diag.Error)
}

// Plugin is a line of a list. A native one may have no file.
type Plugin struct{ Name, File, Summary string }

// Description is a plugin or a role, both as ansible-doc's JSON has it and as pages: one for each of a role's entry points.
type Description struct {
	Data  *value.Dict
	Pages []Module
}

func folderOf(kind string) routing.PluginKind {
	if kind == "module" {
		return routing.ModulePlugin
	}
	return routing.PluginKind(kind)
}

// isWithin reports whether a full name is in one of some namespaces or collections. With none, all are.
func isWithin(name string, within []string) bool {
	return len(within) == 0 || slices.ContainsFunc(within, func(start string) bool { return strings.HasPrefix(name+".", start+".") })
}

// collections returns the names of those that are installed.
func (l *Library) collections(within []string) (names []string) {
	for _, root := range slices.Concat(l.Router.Plugins.CollectionRoots(), l.Router.Plugins.Ansible.Sites()) {
		folders, _ := fs.Glob(os.DirFS(root), "ansible_collections/*/*")
		for _, folder := range folders {
			if name := strings.ReplaceAll(strings.TrimPrefix(folder, "ansible_collections/"), "/", "."); isWithin(name, within) {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// List returns the plugins of a kind, sorted by name.
func (l *Library) List(kind string, within []string, withSummaries bool) []Plugin {
	found := map[string]*Plugin{}
	for _, collection := range append(l.collections(within), builtin) {
		folder := l.Router.Plugins.FolderIn(folderOf(kind), collection)
		if folder == "" || !isWithin(collection, within) {
			continue
		}
		_ = filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
			stem := strings.TrimSuffix(path, filepath.Ext(path))
			if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), "_") && documentOf(stem) == path {
				name := collection + "." + strings.ReplaceAll(strings.TrimPrefix(stem, folder+"/"), "/", ".")
				found[name] = &Plugin{Name: name, File: path}
			}
			return nil
		})
	}
	for _, name := range l.Router.Plugins.Names(folderOf(kind)) {
		if isWithin(legacy, within) && name != "__init__" {
			found[legacy+"."+name] = &Plugin{Name: legacy + "." + name, File: l.localFile(kind, name)}
		}
	}
	ofMany := kind == "filter" || kind == "test" // a file may hold several, each of which has a document of its own
	if withSummaries || ofMany {
		plugins := slices.Collect(maps.Values(found))
		for i, summary := range parallel.Map(runtime.GOMAXPROCS(0), plugins, func(p *Plugin) string { return summaryIn(p.File) }) {
			plugins[i].Summary = summary
		}
	}
	maps.DeleteFunc(found, func(_ string, plugin *Plugin) bool { return ofMany && plugin.Summary == undocumented })
	for _, own := range l.native(kind) {
		if isWithin(own.Name, within) && (kind == "module" || found[own.Name] == nil) {
			found[own.Name] = &own
		}
	}
	return value.Map(slices.Sorted(maps.Keys(found)), func(name string) Plugin { return *found[name] })
}

// documentOf returns the file that describes the plugin whose files start with stem, or "".
func documentOf(stem string) string {
	for _, extension := range []string{".yml", ".yaml", ".py"} {
		if sys.IsFile(stem + extension) {
			return stem + extension
		}
	}
	return ""
}

// localFile returns the document of a plugin outside any collection, or "".
func (l *Library) localFile(kind, name string) string {
	path := l.Router.Plugins.Find(folderOf(kind), name)
	if path == "" {
		return ""
	}
	return cmp.Or(documentOf(strings.TrimSuffix(path, filepath.Ext(path))), path)
}

// fileOf follows the redirects of a name to a document. It gives no file if none is installed.
func (l *Library) fileOf(kind routing.PluginKind, name string) (full, file string, err error) {
	if collection, _ := routing.SplitName(playbook.ShortName(name)); collection == "" {
		name = builtin + "." + playbook.ShortName(name)
	}
	route, err := l.Router.Route(kind, name, nil)
	collection, rest := routing.SplitName(route.Name)
	if folder := l.Router.Plugins.FolderIn(kind, collection); folder != "" && !strings.Contains(rest, "/") {
		file = documentOf(filepath.Join(folder, strings.ReplaceAll(rest, ".", "/")))
	}
	return route.Name, file, err
}

// Describe returns what a name means in a playbook. If that is nothing, the error has the code UnknownModule.
func (l *Library) Describe(kind, name, entryPoint string) (Description, error) {
	if kind == "role" {
		return l.describeRole(name, entryPoint)
	}
	if file := l.localFile(kind, strings.TrimPrefix(name, legacy+".")); file != "" {
		return l.read(kind, strings.TrimPrefix(name, legacy+"."), file)
	}
	target, hint := name, ""
	if kind == "module" {
		own, err := Find(name)
		if resolved, unknown := l.Router.Resolve(name, nil, diag.Pos{}); err != nil && unknown == nil {
			target, hint = resolved.FullName, resolved.Reason
			own, err = Find(target)
		}
		if err == nil {
			return Description{own.data(), []Module{own}}, nil
		}
		hint = cmp.Or(hint, diag.Of(err).Hint)
	}
	full, file, err := l.fileOf(folderOf(kind), target)
	if err != nil {
		return Description{}, err
	} else if file != "" {
		return l.read(kind, full, file)
	}
	for _, own := range l.native(kind) {
		if own.Name == name || own.Name == full || spec.ShortName(own.Name) == name {
			page := Module{Name: spec.ShortName(own.Name), FullName: own.Name, Summary: own.Summary, Notes: []string{noPluginPage}}
			return Description{page.data(), []Module{page}}, nil
		}
	}
	return Description{}, diag.Errorf(diag.Pos{}, "no %s named '%s' was found", kind, name).WithCode(diag.UnknownModule).
		WithHint(cmp.Or(hint, "'gplay doc -l -t "+kind+"' lists them."))
}
