package routing

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
)

// PluginKind is a kind of plugin, by the name of its folder in a collection.
type PluginKind string

// The kinds of plugin that a project can bring.
const (
	ModulePlugin    PluginKind = "modules"
	ModuleUtils     PluginKind = "module_utils"
	ActionPlugin    PluginKind = "action"
	FilterPlugin    PluginKind = "filter"
	TestPlugin      PluginKind = "test"
	LookupPlugin    PluginKind = "lookup"
	InventoryPlugin PluginKind = "inventory"
	VarsPlugin      PluginKind = "vars"
	CallbackPlugin  PluginKind = "callback"
	CachePlugin     PluginKind = "cache"
	BecomePlugin    PluginKind = "become"
)

// folderBeside gives the name of each kind's folder in a role or beside a playbook.
var folderBeside = map[string]PluginKind{
	"library": ModulePlugin, "module_utils": ModuleUtils, "action_plugins": ActionPlugin, "filter_plugins": FilterPlugin,
	"test_plugins": TestPlugin, "lookup_plugins": LookupPlugin, "inventory_plugins": InventoryPlugin,
	"vars_plugins": VarsPlugin, "callback_plugins": CallbackPlugin, "cache_plugins": CachePlugin, "become_plugins": BecomePlugin,
}

var notPlugins = strings.Fields(".pyc .pyo .swp .bak .rpm .md .txt .rst .yml .yaml .ini .ps1")

// Plugins knows the folders that hold a project's plugins. As in Ansible, a role's plugins are
// visible to everything once the role is loaded. It is safe for concurrent use.
type Plugins struct {
	Ansible *Install
	// Sealed says that no plugin may run, so that a vars plugin is refused.
	Sealed bool
	// OnVarsPlugin, if set, is called when Admit has found a folder of those.
	OnVarsPlugin func() error

	settings            *config.Settings
	inspected           lazy.Memo[string, error] // by root
	strategies          sync.Map                 // the names of the strategy plugins in the folders so far
	hasClaimedCallbacks atomic.Bool
	admitted            sync.Map // the roots that Admit has seen

	generation  atomic.Int64
	mu          sync.Mutex
	configured  map[PluginKind][]string
	beside      map[PluginKind][]string
	collections []string
	roots       map[string]bool
	index       map[PluginKind]map[string]string
}

// NewPlugins starts with the folders that the settings name.
func NewPlugins(s *config.Settings) *Plugins {
	return &Plugins{
		Ansible: NewInstall(s.AnsiblePython, s.Environ), settings: s,
		configured: map[PluginKind][]string{
			ModulePlugin: s.Library, ModuleUtils: s.ModuleUtils, ActionPlugin: s.ActionPlugins, FilterPlugin: s.FilterPlugins,
			TestPlugin: s.TestPlugins, LookupPlugin: s.LookupPlugins, InventoryPlugin: s.InventoryPlugins,
			VarsPlugin: s.VarsPlugins, CallbackPlugin: s.CallbackPlugins, CachePlugin: s.CachePlugins, BecomePlugin: s.BecomePlugins,
		},
		collections: s.CollectionsPath,
		beside:      map[PluginKind][]string{}, roots: map[string]bool{}, index: map[PluginKind]map[string]string{},
	}
}

// AddRoot adds the plugin folders of a role or of a playbook's folder.
func (p *Plugins) AddRoot(root string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.roots[root] {
		return
	}
	p.roots[root] = true
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		if kind, known := folderBeside[entry.Name()]; known {
			p.beside[kind] = append(p.beside[kind], path)
			delete(p.index, kind)
			p.generation.Add(1)
		} else if entry.Name() == "collections" {
			p.collections = append([]string{path}, p.collections...)
			p.generation.Add(1)
		}
	}
}

// Generation grows whenever a folder is added, after which a name may mean something else.
func (p *Plugins) Generation() int64 { return p.generation.Load() }

// Folders lists where plugins of a kind are looked for, in order.
func (p *Plugins) Folders(kind PluginKind) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Concat(p.beside[kind], p.configured[kind])
}

func (p *Plugins) indexOf(kind PluginKind) map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if index, built := p.index[kind]; built {
		return index
	}
	index := map[string]string{}
	for _, folder := range slices.Concat(p.beside[kind], p.configured[kind]) {
		_ = filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return nil
			}
			extension := filepath.Ext(path)
			name := strings.TrimSuffix(entry.Name(), extension)
			if index[name] == "" && !slices.Contains(notPlugins, extension) && !strings.HasSuffix(path, "~") {
				index[name] = path
			}
			return nil
		})
	}
	p.index[kind] = index
	return index
}

// Find returns the file of a plugin outside any collection, or "". An underscore before the name of a
// file is the old way to mark a plugin as deprecated, or as an alias.
func (p *Plugins) Find(kind PluginKind, name string) string {
	index := p.indexOf(kind)
	if len(index) == 0 {
		return ""
	}
	return cmp.Or(index[name], index["_"+name])
}

// FileOf returns the file of a plugin by its short name outside any collection, or by its full name, or "".
func (p *Plugins) FileOf(kind PluginKind, name string) string {
	if collection, rest := SplitName(name); collection != "" {
		return p.FindInCollection(kind, collection, rest)
	}
	return p.Find(kind, name)
}

// Names lists the plugin files of a kind outside any collection.
func (p *Plugins) Names(kind PluginKind) []string { return slices.Sorted(maps.Keys(p.indexOf(kind))) }

// CollectionRoots lists the folders that hold an ansible_collections, apart from Python's own.
func (p *Plugins) CollectionRoots() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return value.Map(p.collections, func(root string) string { return strings.TrimSuffix(filepath.Clean(root), "/ansible_collections") })
}

// CollectionDir returns the folder of the collection "namespace.name", or "".
func (p *Plugins) CollectionDir(name string) string {
	if name == builtin || name == legacy {
		return ""
	}
	for _, roots := range []func() []string{p.CollectionRoots, p.Ansible.Sites} {
		for _, root := range roots() {
			if folder := filepath.Join(root, "ansible_collections", strings.Replace(name, ".", "/", 1)); sys.IsDir(folder) {
				return folder
			}
		}
	}
	return ""
}

// CollectionOf returns the installed collection that a file belongs to, or "".
func (p *Plugins) CollectionOf(path string) string {
	const root = "/ansible_collections/"
	at := strings.LastIndex(path, root)
	if at < 0 {
		return ""
	}
	parts := strings.SplitN(path[at+len(root):], "/", 3)
	if len(parts) < 3 {
		return ""
	}
	name := parts[0] + "." + parts[1]
	if folder := p.CollectionDir(name); folder == "" || !sys.Within(sys.RealPath(folder), sys.RealPath(path)) {
		return ""
	}
	return name
}

// FolderIn returns where a collection, which may be ansible.builtin, keeps a kind of plugin. It is
// "" if the collection is not installed.
func (p *Plugins) FolderIn(kind PluginKind, collection string) string {
	root := p.CollectionDir(collection)
	if collection == builtin {
		root = p.Ansible.Package()
	}
	switch {
	case root == "":
		return ""
	case collection == builtin && (kind == ModulePlugin || kind == ModuleUtils):
		return filepath.Join(root, string(kind))
	}
	return filepath.Join(root, "plugins", string(kind))
}

// FindInCollection returns the file of a collection's plugin, or "".
func (p *Plugins) FindInCollection(kind PluginKind, collection, name string) string {
	folder := p.FolderIn(kind, collection)
	if folder == "" {
		return ""
	}
	stem := filepath.Join(folder, strings.ReplaceAll(name, ".", "/"))
	others, _ := filepath.Glob(stem + ".*")
	for _, path := range append([]string{stem + ".py", stem}, others...) {
		if sys.IsFile(path) && !slices.Contains(notPlugins, filepath.Ext(path)) {
			return path
		}
	}
	return ""
}
