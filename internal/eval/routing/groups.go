package routing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// InGroup reports whether a module belongs to an action group, for module_defaults. A group is
// named as its collection's meta/runtime.yml names it, with the collection before it.
func (r *Router) InGroup(module Module, group string) bool {
	// Ansible defines some short names itself, which may span collections.
	return r.inGroup(module, group, nil) || !strings.Contains(group, ".") && r.inGroup(module, builtin+"."+group, nil)
}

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
	if r.ValidateGroups {
		if faults := metadataFaults(members); len(faults) > 0 {
			r.warn(diag.Errorf(diag.Pos{}, "Invalid metadata was found for action_group %s.%s while loading module_defaults. %s", collection, parts[2], strings.Join(faults, " ")))
		}
	}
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

// metadataFaults says what is wrong with the entries of a group that are not names.
func metadataFaults(members []any) (faults []string) {
	seen := false
	for _, member := range members {
		entry, isMapping := member.(*value.Dict)
		if !isMapping {
			continue
		}
		metadata := entry.Dict("metadata")
		switch {
		case entry.Len() != 1 || !entry.Has("metadata"):
			faults = append(faults, "The only expected key is metadata, but got keys: "+strings.Join(slices.Sorted(slices.Values(entry.Names())), ", "))
		case seen:
			faults = append(faults, "The group contains multiple metadata entries.")
		case metadata == nil:
			faults = append(faults, "The metadata is not a dictionary. Got "+value.Str(entry.Get("metadata")))
		}
		seen = true
		if unknown := slices.DeleteFunc(metadata.Names(), func(key string) bool { return key == "extend_group" }); len(unknown) > 0 {
			faults = append(faults, "The metadata contains unexpected keys: "+strings.Join(unknown, ", "))
		}
		switch extended := metadata.Get("extend_group").(type) {
		case nil, string, *value.List:
		default:
			faults = append(faults, fmt.Sprintf("The metadata contains unexpected key types: extend_group is %s (expected type list)", value.Str(extended)))
		}
	}
	return faults
}
