package routing

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/requirements"
)

// Route is where the collections' meta/runtime.yml files send a name.
type Route struct {
	Name         string   // the full name at the end of the redirects
	ActionPlugin string   // the action plugin that a module is routed to, if any
	Deprecations []string // a sentence for each deprecated name on the way
}

// SplitName parts a full name into its collection and the rest. A short name has no collection.
func SplitName(full string) (collection, name string) {
	parts := strings.SplitN(full, ".", 3)
	if len(parts) < 3 {
		return "", full
	}
	return parts[0] + "." + parts[1], parts[2]
}

// Route follows a full name's redirects, up to the first name that stop, which may be nil, accepts.
// It fails for a name that has been removed.
func (r *Router) Route(kind PluginKind, full string, stop func(name string) bool) (Route, error) {
	route := Route{Name: full}
	for seen := []string(nil); stop == nil || !stop(route.Name); {
		if slices.Contains(seen, route.Name) {
			return route, fmt.Errorf("its redirects form a loop: %s", strings.Join(append(seen, route.Name), " -> "))
		}
		seen = append(seen, route.Name)
		collection, name := SplitName(route.Name)
		// ansible-core's table is long, and says nothing of the plugins that it has.
		if collection == builtin && r.Has(kind, route.Name) {
			break
		}
		entry := r.runtime(collection).Dict("plugin_routing").Dict(string(kind)).Dict(name)
		if entry.Has("tombstone") {
			return route, fmt.Errorf("%s has been removed%s", route.Name, notice(entry.Dict("tombstone"), collection))
		}
		if entry.Has("deprecation") {
			route.Deprecations = append(route.Deprecations, route.Name+" is deprecated and will be removed"+notice(entry.Dict("deprecation"), collection))
		}
		if entry.Has("action_plugin") {
			route.ActionPlugin = entry.Text("action_plugin")
		}
		if !entry.Has("redirect") {
			break
		}
		route.Name = entry.Text("redirect")
	}
	return route, nil
}

func notice(about *value.Dict, collection string) string {
	text := " from " + collection
	if about.Has("removal_version") {
		text += " in version " + value.Str(about.Get("removal_version"))
	} else if about.Has("removal_date") {
		text += " in a release after " + value.Str(about.Get("removal_date"))
	}
	return strings.TrimRight(text+". "+about.Text("warning_text"), " \n")
}

// WarnOf passes on a route's deprecations.
func (r *Router) WarnOf(route Route, at diag.Pos) {
	for _, text := range route.Deprecations {
		r.warn(&diag.Error{At: at, Msg: text})
	}
}

// Has reports whether a collection has a file for a plugin, by its full name.
func (r *Router) Has(kind PluginKind, full string) bool {
	collection, name := SplitName(full)
	return collection != "" && r.Plugins.FindInCollection(kind, collection, name) != ""
}

// WhyMissing says what to install to get a plugin that was not found by its full name.
func (r *Router) WhyMissing(kind PluginKind, full string) string {
	collection, name := SplitName(full)
	switch folder := r.Plugins.FolderIn(kind, collection); {
	case folder != "":
		return fmt.Sprintf("%s has no '%s' in %s", collection, name, folder)
	case r.Plugins.Ansible.Package() == "":
		return "it needs Ansible: " + r.Plugins.Ansible.Advice(collection)
	}
	return "its collection is not installed: " + requirements.CollectionAdvice(r.Plugins.Ansible.Project, collection)
}

// ImportRedirect returns the Python module that stands for one that has moved, or "".
func (r *Router) ImportRedirect(module string) string {
	collection, rest := builtin, strings.TrimPrefix(module, "ansible.")
	if inside, isCollection := strings.CutPrefix(module, "ansible_collections."); isCollection {
		collection, rest = SplitName(inside)
		rest = strings.TrimPrefix(rest, "plugins.")
	}
	runtime := r.runtime(collection)
	target := runtime.Dict("import_redirection").Dict(module).Text("redirect")
	if name, isUtility := strings.CutPrefix(rest, "module_utils."); isUtility && target == "" {
		target = runtime.Dict("plugin_routing").Dict(string(ModuleUtils)).Dict(name).Text("redirect")
	}
	if target == "" || strings.HasPrefix(target, "ansible_collections.") || strings.HasPrefix(target, "ansible.module_utils.") {
		return target
	}
	collection, rest = SplitName(target)
	if collection == builtin {
		return "ansible.module_utils." + rest
	}
	return "ansible_collections." + collection + ".plugins.module_utils." + rest
}

// runtime returns a collection's meta/runtime.yml, or nil.
func (r *Router) runtime(collection string) *value.Dict {
	if collection == "" {
		return nil
	}
	folder, file := r.Plugins.CollectionDir(collection), "meta/runtime.yml"
	if collection == builtin {
		folder, file = r.Plugins.Ansible.Package(), "config/ansible_builtin_runtime.yml"
	}
	if folder == "" {
		return nil
	}
	path := filepath.Join(folder, file)
	return r.runtimes.Get(path, func() *value.Dict {
		runtime, err := r.Files.LoadVars(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a collection need not have one
			r.warn(diag.Errorf(diag.Pos{}, "The redirects and groups of %s are not followed: %w", collection, err))
		}
		return runtime
	})
}
