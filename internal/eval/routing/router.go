// Package routing works out what the name of a module or a plugin refers to.
package routing

import (
	"cmp"
	_ "embed"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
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
	Spec     *spec.Spec // nil unless it is one of gplay's own
	Traits   spec.Trait
	Path     string // of a Foreign module; empty if it is only an action plugin
	Plugin   string // the name of the Python action plugin that runs a Foreign module, if one does
	ActsAs   string // the action whose module_defaults it takes, where its name is a redirect to one
	Reason   string // why it is Unavailable, and what to do
}

// Is reports whether the module has any of the traits.
func (m Module) Is(traits spec.Trait) bool { return m.Traits.Has(traits) }

func described(kind Kind, name string, as *spec.Spec) Module {
	return Module{Kind: kind, Name: name, FullName: as.Name, Spec: as, Traits: as.Traits}
}

const (
	builtin = "ansible.builtin"
	legacy  = "ansible.legacy"
)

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
	// Actions describes each of gplay's actions, by its short name.
	Actions map[string]*spec.Spec
	Level   compat.Level
	// Forced names the modules that run as Ansible's Python ones although gplay has its own.
	Forced []string
	// ValidateGroups asks for a warning of an action group whose metadata is malformed.
	ValidateGroups bool
	// Warn, if set, is told of deprecated names and malformed groups.
	Warn func(*diag.Error)

	runtimes lazy.Memo[string, *value.Dict] // each collection's meta/runtime.yml, by path
	bypasses lazy.Memo[string, bool]        // whether an action plugin bypasses the host loop, by path
}

// Resolve finds the module that a task names, given the collections in scope.
func (r *Router) Resolve(name string, collections []string, at diag.Pos) (Module, error) {
	module, err := r.resolve(name, collections, at)
	return r.withTraits(module), err
}

// withTraits guesses what a module that is not gplay's does.
func (r *Router) withTraits(module Module) Module {
	if module.Spec == nil {
		unqualified := strings.TrimPrefix(module.FullName, builtin+".")
		module.Traits = spec.OfForeign(module.Name, cmp.Or(r.Actions[unqualified], modules.Find(module.FullName)))
	}
	return module
}

func (r *Router) resolve(name string, collections []string, at diag.Pos) (Module, error) {
	short, isLegacy := strings.CutPrefix(name, "ansible.legacy.")
	short, isBuiltin := strings.CutPrefix(short, builtin+".")
	if flow := spec.Flows()[short]; flow != nil {
		if flow.Traits.Has(spec.PassesAll) && !r.Level.BareInclude {
			removed := diag.Errorf(at, "'include' has been removed").WithCode(diag.UnknownModule).WithHint("Use include_tasks or import_tasks, or --compat 2.15.")
			if r.Level.IncludeIsSyntaxError {
				removed.Kind = diag.Syntax
			}
			return Module{}, removed
		}
		return described(Flow, short, flow), nil
	}
	if strings.Count(short, ".") >= 2 {
		module, _ := r.qualified(name, at)
		return module, nil
	}
	if !isLegacy && !isBuiltin {
		for _, collection := range collections {
			if module, found := r.qualified(collection+"."+short, at); found {
				return module, nil
			}
		}
	}
	if !isBuiltin {
		if module, found := r.local(short); found {
			return module, nil
		}
	}
	if module, found := r.ours(builtin + "." + short); found {
		return module, nil
	}
	if full, known := shortNames()[short]; known {
		module, _ := r.qualified(full, at)
		return module, nil
	}
	if module, found := r.qualified(builtin+"."+short, at); found { // an ansible-core newer than gplay
		return module, nil
	}
	candidates := slices.Concat(slices.Collect(maps.Keys(r.Actions)), slices.Collect(maps.Keys(spec.Flows())), r.Plugins.Names(ModulePlugin))
	candidates = append(candidates, value.Map(modules.Names(), spec.ShortName)...)
	return Module{}, diag.Syntaxf(at, "couldn't resolve module/action '%s'", name).WithCode(diag.UnknownModule).WithHint(diag.DidYouMean(short, candidates))
}

// RunsOncePerPlay reports whether a module runs for the first host alone, as add_host does.
func (r *Router) RunsOncePerPlay(module Module) bool {
	if module.Plugin == "" {
		return module.Is(spec.OncePerPlay)
	}
	path := r.Plugins.FileOf(ActionPlugin, module.Plugin)
	return r.bypasses.Get(path, func() bool {
		source, _ := os.ReadFile(path) // Python reports a file that cannot be read
		return regexp.MustCompile(`(?m)^\s+BYPASS_HOST_LOOP\s*(:\s*bool\s*)?=\s*True\b`).Match(source)
	})
}

// local finds a module or an action plugin outside any collection.
func (r *Router) local(short string) (Module, bool) {
	module := Module{Kind: Foreign, Name: short, FullName: short, Path: r.Plugins.Find(ModulePlugin, short)}
	if r.Plugins.Find(ActionPlugin, short) != "" {
		module.Plugin = short
		return r.needingAnsible(module), true
	}
	if action := r.Actions[short]; action != nil && module.Path != "" {
		return r.behindAction(module, action.Name)
	}
	return module, module.Path != ""
}

// behindAction routes a project's module that has the name of one of gplay's actions. Where Ansible
// has an action of that name too, that action is what calls the module.
func (r *Router) behindAction(module Module, action string) (Module, bool) {
	switch {
	case modules.Find(action) == nil: // such as debug, which calls no module
		return module, false
	case r.Plugins.Ansible.Package() == "":
		module.Kind = Unavailable
		module.Reason = module.Path + " replaces Ansible's module of that name, and needs Ansible to run: " + r.Plugins.Ansible.Advice("")
	case r.Has(ActionPlugin, builtin+"."+module.Name):
		module.Plugin = builtin + "." + module.Name
		return r.needingAnsible(module), true
	}
	return module, true
}

func (r *Router) warn(warning *diag.Error) {
	if r.Warn != nil {
		r.Warn(warning)
	}
}

func (r *Router) needingAnsible(module Module) Module {
	if !r.Plugins.Ansible.RunsPlugins() {
		module.Kind, module.Reason = Unavailable, "it is an action plugin, which needs Ansible: "+r.Plugins.Ansible.PluginAdvice()
	}
	return module
}

// ours finds an action or a native module by its full name, or its Python version if that is forced.
func (r *Router) ours(written string) (Module, bool) {
	name, native := spec.ShortName(written), modules.Find(written)
	var module Module
	if action := r.Actions[name]; action != nil && (action.Name == written || native != nil && action.Name == native.Name) {
		module = described(Action, name, action)
	} else if native != nil {
		module = described(Native, name, native)
	} else {
		return module, false
	}
	for _, name := range r.Forced {
		if named := modules.Find(name); name == module.Name || name == written || named != nil && named == native {
			if module = r.Python(module); module.Kind == Unavailable {
				module.Reason = "python_modules asks for its Python version, but " + module.Reason
			}
			break
		}
	}
	return module, true
}

// IsOwn reports whether gplay has an action or a native module of a full name.
func (r *Router) IsOwn(full string) bool {
	_, found := r.ours(full)
	return found && strings.Contains(full, ".")
}

// Python returns Ansible's version of one of gplay's own modules, which is Foreign or Unavailable.
func (r *Router) Python(own Module) Module {
	collection, _ := SplitName(own.FullName)
	if r.Plugins.Ansible.Package() == "" {
		own.Kind, own.Reason = Unavailable, "it needs Ansible: "+r.Plugins.Ansible.Advice(collection)
		return own
	}
	module, _ := r.installed(own.FullName, diag.Pos{}, "", func(string) (Module, bool) { return Module{}, false })
	return r.withTraits(module)
}

// qualified resolves a full name. If it is not found, the module says why it is unavailable.
func (r *Router) qualified(full string, at diag.Pos) (module Module, found bool) {
	if module, found := r.ours(full); found {
		return module, true
	}
	if collection, _ := SplitName(full); collection == "" {
		return Module{}, false
	}
	return r.installed(full, at, "gplay has no native version of it, and ", r.ours)
}

// installed finds a module in the installed collections, unless a redirect leads to one that ours has.
func (r *Router) installed(full string, at diag.Pos, whyNeeded string, ours func(string) (Module, bool)) (Module, bool) {
	module := Module{Kind: Foreign, Name: spec.ShortName(full), FullName: full}
	isOurs := func(name string) bool { _, found := ours(name); return found }
	route, err := r.Route(ModulePlugin, full, isOurs)
	if err != nil {
		module.Kind, module.Reason = Unavailable, err.Error()
		return module, true
	}
	r.WarnOf(route, at)
	if own, found := ours(route.Name); found {
		return own, true
	}
	collection, name := SplitName(route.Name)
	module.Name, module.FullName = spec.ShortName(name), route.Name
	module.Path = r.Plugins.FindInCollection(ModulePlugin, collection, name)
	for _, candidate := range []string{route.ActionPlugin, full, route.Name} {
		if action, err := r.Route(ActionPlugin, candidate, nil); err == nil && r.Has(ActionPlugin, action.Name) {
			if module.Plugin = action.Name; candidate != route.ActionPlugin {
				module.ActsAs = action.Name
			}
			return r.needingAnsible(module), true
		}
	}
	if module.Path == "" {
		module.Kind, module.Reason = Unavailable, whyNeeded+r.WhyMissing(ModulePlugin, route.Name)
	}
	return module, module.Path != ""
}
