// Package routing works out what a module's name refers to.
package routing

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/loader"
	"github.com/gplay-project/gplay/modules"
)

// Kind says how a module runs.
type Kind int

// The kinds of module.
const (
	Native      Kind = iota // in the agent
	Action                  // on the controller, which may call on the agent
	Flow                    // by the scheduler: meta, includes and imports
	Foreign                 // a file of the project's or of a collection
	Unavailable             // a real name that gplay cannot run here
)

// Module is a resolved name.
type Module struct {
	Kind     Kind
	Name     string // the short name
	FullName string
	Path     string // of a Foreign module
	Reason   string // why it is Unavailable, and what to do
}

const builtin = "ansible.builtin"

var flowActions = strings.Fields("meta include include_tasks include_role import_tasks import_role import_playbook")

//go:embed short_names.txt
var shortNamesText string

// shortNames maps every name that Ansible knows without a prefix to its full name.
var shortNames = sync.OnceValue(func() map[string]string {
	names := make(map[string]string, 4096)
	collection := ""
	for line := range strings.Lines(shortNamesText) {
		switch line[0] {
		case '#':
		case '[':
			collection = strings.Trim(line, "[]\n")
		default:
			for word := range strings.FieldsSeq(line) {
				old, renamed, differs := strings.Cut(word, "=")
				if !differs {
					renamed = old
				}
				names[old] = collection + "." + renamed
			}
		}
	}
	return names
})

// Router resolves names. It is safe for concurrent use.
type Router struct {
	Plugins *Plugins
	Files   *loader.Loader
	// Actions holds the full name of each of gplay's actions, by its short name.
	Actions map[string]string
	// BareInclude says whether the include action exists at this level.
	BareInclude bool
}

// Resolve finds the module that a task names, given the collections in scope.
func (r *Router) Resolve(name string, collections []string, at diag.Pos) (Module, error) {
	short, isLegacy := strings.CutPrefix(name, "ansible.legacy.")
	short, isBuiltin := strings.CutPrefix(short, builtin+".")
	if slices.Contains(flowActions, short) {
		if short == "include" && !r.BareInclude {
			return Module{}, diag.Errorf(at, "'include' has been removed").WithHint("Use include_tasks or import_tasks, or --compat 2.15.")
		}
		return Module{Kind: Flow, Name: short, FullName: builtin + "." + short}, nil
	}
	if strings.Count(short, ".") >= 2 {
		module, _ := r.qualified(name)
		return module, nil
	}
	if !isLegacy && !isBuiltin {
		for _, collection := range collections {
			if module, found := r.qualified(collection + "." + short); found {
				return module, nil
			}
		}
	}
	if _, isAction := r.Actions[short]; !isBuiltin && !isAction {
		if path := r.Plugins.Find(ModulePlugin, short); path != "" {
			return Module{Kind: Foreign, Name: short, FullName: short, Path: path}, nil
		}
	}
	if module, found := r.ours(builtin + "." + short); found {
		return module, nil
	}
	if !isBuiltin && r.Plugins.Find(ActionPlugin, short) != "" {
		return Module{Kind: Unavailable, Name: short, FullName: short, Reason: "gplay does not run action plugins"}, nil
	}
	if full, known := shortNames()[short]; known {
		module, _ := r.qualified(full)
		return module, nil
	}
	candidates := slices.Concat(slices.Collect(maps.Keys(r.Actions)), flowActions, r.Plugins.Names(ModulePlugin))
	for _, full := range modules.Names() {
		candidates = append(candidates, lastPart(full))
	}
	return Module{}, diag.Syntaxf(at, "couldn't resolve module/action '%s'", name).WithHint(diag.DidYouMean(short, candidates))
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// ours finds an action or a native module by its full name.
func (r *Router) ours(full string) (Module, bool) {
	short := lastPart(full)
	native := modules.Find(full)
	if native != nil {
		full = native.Name
	}
	if r.Actions[short] == full {
		return Module{Kind: Action, Name: short, FullName: full}, true
	}
	return Module{Kind: Native, Name: short, FullName: full}, native != nil
}

// qualified resolves a full name. If it is not found, the module says why it is unavailable.
func (r *Router) qualified(full string) (module Module, found bool) {
	if module, found := r.ours(full); found {
		return module, true
	}
	parts := strings.SplitN(full, ".", 3)
	if len(parts) < 3 {
		return Module{}, false
	}
	collection := parts[0] + "." + parts[1]
	module = Module{Kind: Unavailable, Name: lastPart(full), FullName: full, Reason: "gplay has no native version of it"}
	if collection == builtin {
		return module, false
	}
	if module.Path = r.Plugins.FindInCollection(ModulePlugin, collection, parts[2]); module.Path != "" {
		module.Kind = Foreign
		return module, true
	}
	module.Reason += ", and found no such module in an installed collection " + collection
	return module, false
}
