// Package reference describes the native modules, from their argument structs and from the actions.
package reference

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/modules"
)

// UntestedLabel introduces a Module's Untested.
const UntestedLabel = "Tested only against canned output:"

// Family is the modules of one page.
type Family struct {
	Name, Title string
	Modules     []Module
}

// Module is a module or an action.
type Module struct {
	Name, FullName, Summary string
	Notes, Rules            []string // sentences
	Untested                string
	Options                 []Option
	Returns                 []string

	aliases []string
}

// Option is one of a module's options.
type Option struct {
	action.Option
	Choices []string
	Secret  bool
}

// Text describes an option in sentences, with each name and value passed through quote.
func (o Option) Text(quote func(string) string) string {
	text := o.Doc
	add := func(label string, words ...string) {
		if len(words) > 0 && (len(words) > 1 || words[0] != "") {
			words = slices.Clone(words)
			for i := range words {
				words[i] = quote(cmp.Or(words[i], `""`))
			}
			text += " " + label + " " + strings.Join(words, ", ") + "."
		}
	}
	if o.Required {
		text = "Required. " + text
	}
	add("One of", o.Choices...)
	add("Default:", o.Default)
	add("Also called", o.Aliases...)
	if o.Secret {
		text += " Never logged."
	}
	return strings.TrimSpace(text)
}

// actionFamilies places the actions that work on a host. The others steer the run.
var actionFamilies = map[string]string{"raw": "commands", "reboot": "system", "wait_for_connection": "network", "gather_facts": "facts"}

// Families returns every module, sorted by family and by name.
func Families() []Family {
	members := map[string][]Module{"control": flowModules()}
	for family, names := range modules.Families() {
		for _, name := range names {
			members[family] = append(members[family], ofNative(name))
		}
	}
	for name, a := range action.All() {
		if modules.Find(name) == nil {
			family := cmp.Or(actionFamilies[name], "control")
			members[family] = append(members[family], ofAction(name, a))
		}
	}
	var families []Family
	for _, name := range slices.Sorted(maps.Keys(members)) {
		slices.SortFunc(members[name], func(a, b Module) int { return cmp.Compare(a.Name, b.Name) })
		families = append(families, Family{name, strings.ToUpper(name[:1]) + name[1:], members[name]})
	}
	return families
}

// Find returns the module with a short or fully qualified name.
func Find(name string) (Module, error) {
	var names []string
	short := playbook.ShortName(name)
	for _, family := range Families() {
		for _, m := range family.Modules {
			own := slices.Concat([]string{m.Name, m.FullName}, m.aliases)
			for _, alias := range m.aliases {
				own = append(own, lastPart(alias))
			}
			if names = append(names, own...); slices.Contains(own, short) || slices.Contains(own, name) {
				return m, nil
			}
		}
	}
	return Module{}, diag.Errorf(diag.Pos{}, "gplay has no native module named '%s'", name).
		WithHint(cmp.Or(diag.DidYouMean(short, names), "'gplay doc' lists them. For a module that runs through the Python bridge, use ansible-doc."))
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func ofAction(name string, a action.Action) Module {
	m := Module{Name: name, FullName: "ansible.builtin." + name, Summary: a.Summary, Returns: slices.Sorted(slices.Values(a.Returns))}
	if a.ControllerOnly {
		m.Notes = []string{"It runs on the controller, with no connection."}
	}
	for _, option := range a.Described {
		m.addOption(Option{Option: option})
	}
	return m
}

func (m *Module) addOption(option Option) {
	switch {
	case option.Name == playbook.RawParams:
		option.Name = "(free form)"
	case option.Name == action.AnyName:
		option.Name = "(any other)"
	case strings.HasPrefix(option.Name, "_"): // between an action and its module
		return
	}
	m.Options = append(m.Options, option)
}

func ofNative(name string) Module {
	native := modules.Find(name)
	m := Module{Name: lastPart(name), FullName: name, Summary: native.Summary, Untested: native.Untested, aliases: native.Aliases}
	m.Returns = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(native.Returns))), func(key string) bool { return key[0] == '_' })
	note := func(holds bool, text string) {
		if holds {
			m.Notes = append(m.Notes, text)
		}
	}
	note(len(native.Aliases) > 0, "It is also called "+strings.Join(native.Aliases, ", ")+".")
	note(native.ReadOnly, "It changes nothing.")
	note(native.NoCheckMode, "It is skipped in check mode.")
	note(native.Forwards, "Other options are passed on to the module that does the work.")
	for _, o := range native.Options() {
		m.addOption(Option{action.Option{Name: o.Name, Type: typeName(o.Type), Default: o.Default, Doc: o.Doc, Aliases: o.Aliases, Required: o.Required}, o.Choices, o.NoLog})
	}
	rules := func(format string, groups [][]string) {
		for _, names := range groups {
			m.Rules = append(m.Rules, strings.ReplaceAll(fmt.Sprintf(format, strings.Join(names, ", ")), playbook.RawParams, "the free form"))
		}
	}
	rules("At most one of: %s.", native.MutuallyExclusive)
	rules("At least one of: %s.", native.RequiredOneOf)
	rules("All or none of: %s.", native.RequiredTogether)
	for _, rule := range native.RequiredIf {
		m.Rules = append(m.Rules, fmt.Sprintf("If %s is %v, it needs: %s.", rule.Option, rule.Is, strings.Join(rule.Needs, ", ")))
	}
	return m
}

// typeName gives Ansible's word for the type of a field.
func typeName(t reflect.Type) string {
	if t == reflect.TypeFor[*value.Dict]() {
		return "dict"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.Slice:
		return "list"
	case reflect.String:
		return "str"
	case reflect.Float64:
		return "float"
	case reflect.Interface:
		return "raw"
	}
	return t.Kind().String()
}
