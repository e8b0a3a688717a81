package action

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// rules checks what an option's specification says of its suboptions together, such as required_if.
func (c *specCheck) rules(option, given *value.Dict, parents []string) {
	where, effective := foundIn(" found in %s", parents), withDefaults(option.Dict("options"), given)
	absent := func(from *value.Dict, names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), from.Has)
	}
	groups := func(rule string) (names [][]string) {
		items, _ := value.Items(option.Get(rule))
		for _, item := range items {
			names = append(names, value.Strings(item))
		}
		return names
	}
	for _, names := range groups("mutually_exclusive") {
		if len(names)-len(absent(given, names)) > 1 {
			c.report("parameters are mutually exclusive: %s%s", strings.Join(names, "|"), where)
		}
	}
	for _, names := range groups("required_together") {
		if n := len(absent(effective, names)); n > 0 && n < len(names) {
			c.report("parameters are required together: %s%s", strings.Join(names, ", "), where)
		}
	}
	for _, names := range groups("required_one_of") {
		if len(absent(effective, names)) == len(names) {
			c.report("one of the following is required: %s%s", strings.Join(names, ", "), where)
		}
	}
	conditions, _ := value.Items(option.Get("required_if"))
	for _, condition := range conditions {
		if problem := unmetRequirement(condition, effective); problem != "" {
			c.report("%s%s", problem, where)
			break // Ansible names only the first
		}
	}
	for name, needs := range option.Dict("required_by").All() {
		missing := slices.DeleteFunc(value.Strings(needs), func(need string) bool { return effective.Get(need) != nil })
		if len(missing) > 0 && effective.Get(name) != nil {
			c.report("missing parameter(s) required by '%s': %s%s", name, strings.Join(missing, ", "), where)
		}
	}
}

// withDefaults returns given with each option under its main name, and with the defaults of the rest.
func withDefaults(spec, given *value.Dict) *value.Dict {
	effective := given.Clone()
	for name := range spec.All() {
		aliases := value.Strings(spec.Dict(name).Get("aliases"))
		if i := slices.IndexFunc(aliases, given.Has); i >= 0 {
			effective.Set(name, given.Get(aliases[i]))
		} else if fallback := spec.Dict(name).Get("default"); fallback != nil && !given.Has(name) {
			effective.Set(name, fallback)
		}
	}
	return effective
}

// unmetRequirement words a breach of one required_if: [option, value, needs, one is enough].
func unmetRequirement(condition any, effective *value.Dict) string {
	parts, _ := value.Items(condition)
	if len(parts) < 3 || !effective.Has(value.Str(parts[0])) || !value.Equal(effective.Get(value.Str(parts[0])), parts[1]) {
		return ""
	}
	needs, howMany := value.Strings(parts[2]), "all"
	missing := slices.DeleteFunc(slices.Clone(needs), effective.Has)
	if len(parts) > 3 && value.Truthy(parts[3]) {
		howMany = "any"
	}
	if len(missing) == 0 || howMany == "any" && len(missing) < len(needs) {
		return ""
	}
	return value.Str(parts[0]) + " is " + value.Str(parts[1]) + " but " + howMany + " of the following are missing: " + strings.Join(missing, ", ")
}
