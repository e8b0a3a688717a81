package routing

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/value"
)

// InGroup reports whether a module belongs to an action group, for module_defaults. A group is
// named as its collection's meta/runtime.yml names it, with the collection before it.
func (r *Router) InGroup(module Module, group string) bool { return r.inGroup(module, group, nil) }

func (r *Router) inGroup(module Module, group string, seen []string) bool {
	parts := strings.SplitN(group, ".", 3)
	if len(parts) < 3 { // a short name, such as k8s, is that group of the module's own collection
		parts = append(strings.SplitN(module.FullName, ".", 3)[:min(2, strings.Count(module.FullName, "."))], group)
	}
	if len(parts) < 3 || slices.Contains(seen, group) {
		return false
	}
	collection := parts[0] + "." + parts[1]
	qualify := func(name string) string {
		if strings.Count(name, ".") < 2 {
			return collection + "." + name
		}
		return name
	}
	members, _ := value.Items(r.runtime(collection).Dict("action_groups").Get(parts[2]))
	return slices.ContainsFunc(members, func(member any) bool {
		if entry, isMapping := member.(*value.Dict); isMapping {
			return slices.ContainsFunc(value.Strings(entry.Dict("metadata").Get("extend_group")), func(other string) bool {
				return r.inGroup(module, qualify(other), append(seen, group))
			})
		}
		name := value.Str(member)
		return qualify(name) == module.FullName || "ansible.legacy."+module.Name == name
	})
}
