package pybridge

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
)

const (
	coreUtilities = "ansible.module_utils"
	basic         = coreUtilities + ".basic"
	// From 2.19 AnsibleModule imports its JSON codecs by a name that it works out as it runs.
	codecs = coreUtilities + "._internal._json._profiles"
)

// standInFiles is our own small ansible.module_utils, for modules that need little but AnsibleModule.
//
//go:embed standin/ansible/module_utils/*.py standin/ansible/module_utils/*/*.py standin/ansible/module_utils/*/*/*.py
var standInFiles embed.FS

// utility is a file that modules can import.
type utility struct {
	source  wire.Source
	imports []imported
	code    func() string // without comments and strings
	ofCore  bool          // it is ansible-core's or the stand-in's
}

// utilities finds the files that modules import, and reads each once.
type utilities struct {
	router *routing.Router
	core   []fs.FS             // where ansible.module_utils is, in order
	byName map[string]*utility // nil for a name that is no module
}

func newUtilities(router *routing.Router) *utilities {
	u := &utilities{router: router, byName: map[string]*utility{}}
	for _, folder := range router.Plugins.Folders(routing.ModuleUtils) {
		if sys.IsDir(folder) {
			u.core = append(u.core, os.DirFS(folder))
		}
	}
	own, _ := fs.Sub(standInFiles, "standin/ansible/module_utils") // the name is valid
	if folder := router.Plugins.FolderIn(routing.ModuleUtils, "ansible.builtin"); folder != "" {
		own = os.DirFS(folder)
	}
	u.core = append(u.core, own)
	return u
}

// neededBy returns everything that a module may import. A name that is found nowhere is left
// out: the module may well catch the ImportError, and otherwise the host reports it.
func (u *utilities) neededBy(module *wire.Source) []*wire.Source {
	sources, seen := []*wire.Source{module}, map[string]bool{module.Name: true, "": true}
	var visit func(want imported, preload bool)
	visit = func(want imported, preload bool) {
		if seen[want.name] {
			return
		}
		visit(imported{name: parentOf(want.name)}, preload)
		file := u.find(want)
		if file == nil || seen[want.name] {
			return
		}
		seen[want.name] = true
		// A name that is redirected may have lost its packages too.
		for parent := parentOf(want.name); !seen[parent]; parent = parentOf(parent) {
			seen[parent], sources = true, append(sources, &newUtility(parent, "", true).source)
		}
		source := file.source
		source.Preload = preload
		sources = append(sources, &source)
		for _, next := range file.imports {
			visit(next, preload)
		}
	}
	for _, name := range []string{basic, codecs + "._module_legacy_c2m", codecs + "._module_legacy_m2c"} {
		visit(imported{name, true}, true)
	}
	visit(imported{name: parentOf(module.Name)}, false)
	for _, want := range importsOf(module.Data, parentOf(module.Name)) {
		visit(want, false)
	}
	return sources
}

func (u *utilities) find(want imported) *utility {
	file, known := u.byName[want.name]
	if !known {
		file = u.read(want)
		u.byName[want.name] = file
	}
	return file
}

func (u *utilities) read(want imported) *utility {
	parts := strings.Split(want.name, ".")
	inCollection := parts[0] == "ansible_collections"
	var folders []fs.FS
	var below []string
	switch {
	case want.name == "ansible":
		return newUtility(want.name, u.versionText(), true)
	case want.name == coreUtilities, want.name == "ansible.modules":
		return newUtility(want.name, "", true)
	case strings.HasPrefix(want.name, coreUtilities+"."):
		folders, below = u.core, parts[2:]
	case inCollection && len(parts) <= 4:
		return newUtility(want.name, "", true)
	case inCollection:
		// Nothing but module_utils and modules can work on a host.
		root := u.router.Plugins.CollectionDir(parts[1] + "." + parts[2])
		if root == "" || !slices.Contains([]routing.PluginKind{routing.ModuleUtils, routing.ModulePlugin}, routing.PluginKind(parts[4])) {
			return nil
		}
		folders, below = []fs.FS{os.DirFS(root)}, parts[3:]
	default:
		return nil
	}
	if file := readFrom(folders, want.name, path.Join(below...)); file != nil {
		file.ofCore = !inCollection && (len(folders) == 1 || readFrom(folders[:len(folders)-1], want.name, path.Join(below...)) == nil)
		return file
	}
	// ansible-core's table of redirects is long, and is not read for what is only an attribute.
	if parent := u.byName[parentOf(want.name)]; !inCollection && (parent == nil || !parent.source.Package || want.doubtful && len(below) > 1) {
		return nil
	}
	if target := u.router.ImportRedirect(want.name); target != "" {
		return newUtility(want.name, fmt.Sprintf("import sys\nimport %s as moved\nsys.modules[__name__] = moved\n", target), true)
	}
	return nil
}

// readFrom prefers code in any of the folders to a folder with no __init__.py, as Python does.
func readFrom(folders []fs.FS, name, stem string) *utility {
	isPackage := false
	for _, folder := range folders {
		if text, err := fs.ReadFile(folder, stem+"/__init__.py"); err == nil {
			return newUtility(name, string(text), true)
		}
		if text, err := fs.ReadFile(folder, stem+".py"); err == nil {
			return newUtility(name, string(text), false)
		}
		info, err := fs.Stat(folder, stem)
		isPackage = isPackage || err == nil && info.IsDir()
	}
	if isPackage {
		return newUtility(name, "", true)
	}
	return nil
}

func newUtility(name, text string, isPackage bool) *utility {
	file := &utility{source: *newSource(name, text), code: sync.OnceValue(func() string { return codeOf(text) })}
	if file.source.Package = isPackage; !isPackage {
		name = parentOf(name)
	}
	file.imports = importsOf(text, name)
	return file
}

// versionText is the package "ansible" on a host, where it holds nothing but the version.
func (u *utilities) versionText() string {
	folder := u.router.Plugins.Ansible.Package()
	if folder == "" {
		return ""
	}
	release, _ := os.ReadFile(filepath.Join(folder, "release.py"))
	return strings.Join(regexp.MustCompile(`(?m)^__(version|author)__ = .*\n`).FindAllString(string(release), -1), "")
}
