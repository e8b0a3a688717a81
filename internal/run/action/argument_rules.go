package action

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

// rules checks what an option's specification says of its suboptions together, such as required_if.
func (c *specCheck) rules(option, given *value.Dict, parents []string) {
	where, effective := foundIn(" found in %s", parents), withDefaults(option.Dict("options"), given)
	groups := func(rule string) (names [][]string) {
		items, _ := value.Items(option.Get(rule))
		for _, item := range items {
			names = append(names, value.Strings(item))
		}
		return names
	}
	rules := spec.Info{
		MutuallyExclusive: groups("mutually_exclusive"), RequiredTogether: groups("required_together"), RequiredOneOf: groups("required_one_of"),
	}
	conditions, _ := value.Items(option.Get("required_if"))
	for _, condition := range conditions { // [option, value, needs, one is enough]
		if parts, _ := value.Items(condition); len(parts) >= 3 {
			rule := spec.RequiredIf{Option: value.Str(parts[0]), Is: parts[1], Needs: value.Strings(parts[2])}
			rule.Any = len(parts) > 3 && value.Truthy(parts[3])
			rules.RequiredIf = append(rules.RequiredIf, rule)
		}
	}
	for _, breach := range rules.Breaches(given, effective) {
		c.report("%s%s", breach.Msg, where)
	}
	for name, needs := range option.Dict("required_by").All() {
		missing := slices.DeleteFunc(value.Strings(needs), func(need string) bool { return effective.Get(need) != nil })
		if len(missing) > 0 && effective.Get(name) != nil {
			c.report("missing parameter(s) required by '%s': %s%s", name, strings.Join(missing, ", "), where)
		}
	}
}

// withDefaults returns given with each option under its main name, and with the defaults of the rest.
func withDefaults(options, given *value.Dict) *value.Dict {
	effective := given.Clone()
	for name := range options.All() {
		aliases := value.Strings(options.Dict(name).Get("aliases"))
		if i := slices.IndexFunc(aliases, given.Has); i >= 0 {
			effective.Set(name, given.Get(aliases[i]))
		} else if fallback := options.Dict(name).Get("default"); fallback != nil && !given.Has(name) {
			effective.Set(name, fallback)
		}
	}
	return effective
}
