// Package reference describes the native modules from their argument structs, and other plugins and roles from their files.
package reference

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/modules"
)

// UntestedLabel introduces a Module's Untested.
const UntestedLabel = "Tested only against canned output:"

// The names under which a page shows what is no option of its own.
const (
	freeForm = "(free form)"
	anyOther = "(any other)"
)

// Family is the modules of one page.
type Family struct {
	Name, Title string
	Modules     []Module
}

// Module is the page of a module or an action, or of another plugin or a role.
type Module struct {
	Name, FullName, Summary string
	Notes, Rules            []string // sentences
	Untested                string
	Options                 []Option
	Returns                 []string
	Examples                string // YAML

	// Only a page that is read from a file has these.
	File    string
	Remarks []string
	Results []Option

	spec *spec.Spec
}

// Option is one of a module's options.
type Option struct{ spec.Option }

// Text describes an option in sentences, with each name and value passed through quote.
func (o Option) Text(quote func(string) string) string {
	text := o.Doc
	add := func(label string, words ...string) {
		if len(words) > 0 && (len(words) > 1 || words[0] != "") {
			quoted := value.Map(words, func(word string) string { return quote(cmp.Or(word, `""`)) })
			text += " " + label + " " + strings.Join(quoted, ", ") + "."
		}
	}
	if o.Required {
		text = "Required. " + text
	}
	add("One of", o.Choices...)
	add("Default:", o.Default)
	add("Also called", o.Aliases...)
	if o.NoLog {
		text += " Never logged."
	}
	return strings.TrimSpace(text)
}

// Families returns every module, sorted by family and by name.
func Families() []Family {
	members := map[string][]Module{}
	for _, flow := range spec.Flows() {
		if flow.Summary != "" {
			members["control"] = append(members["control"], describe(flow))
		}
	}
	for family, natives := range modules.Families() {
		for _, native := range natives {
			members[family] = append(members[family], describe(native))
		}
	}
	for family, actions := range action.Families() {
		for _, a := range actions {
			members[family] = append(members[family], describe(a.Spec))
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
			own := slices.Concat([]string{m.Name, m.FullName}, m.spec.Aliases, value.Map(m.spec.Aliases, spec.ShortName))
			if names = append(names, own...); slices.Contains(own, short) || slices.Contains(own, name) {
				return m, nil
			}
		}
	}
	return Module{}, diag.Errorf(diag.Pos{}, "gplay has no native module named '%s'", name).
		WithHint(diag.DidYouMean(short, names))
}

func describe(described *spec.Spec) Module {
	m := Module{Name: spec.ShortName(described.Name), FullName: described.Name, Summary: described.Summary, Untested: described.Untested, spec: described}
	m.Examples = examples()[m.Name]
	m.Returns = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(described.Returns))), func(key string) bool { return key[0] == '_' })
	note := func(holds bool, text string) {
		if holds {
			m.Notes = append(m.Notes, text)
		}
	}
	note(len(described.Aliases) > 0, "It is also called "+strings.Join(described.Aliases, ", ")+".")
	note(described.Traits.Has(spec.ControllerOnly), "It runs on the controller, with no connection.")
	note(described.Traits.Has(spec.ReadOnly) && !described.Traits.Has(spec.ControllerOnly), "It changes nothing.")
	note(described.Traits.Has(spec.NoCheckMode), "It is skipped in check mode.")
	note(described.Traits.Has(spec.Forwards) && described.Others == "", "Other options are passed on to the module that does the work.")
	for _, option := range described.Options() {
		if option.Name == spec.RawParams {
			option.Name = freeForm
		}
		if !strings.HasPrefix(option.Name, "_") { // between an action and its module
			m.Options = append(m.Options, Option{option})
		}
	}
	if described.Others != "" {
		m.Options = append(m.Options, Option{spec.Option{Name: anyOther, TypeName: "raw", Doc: described.Others}})
	}
	rules := func(format string, groups [][]string) {
		for _, names := range groups {
			m.Rules = append(m.Rules, strings.ReplaceAll(fmt.Sprintf(format, strings.Join(names, ", ")), spec.RawParams, "the free form"))
		}
	}
	rules("At most one of: %s.", described.MutuallyExclusive)
	rules("At least one of: %s.", described.RequiredOneOf)
	rules("All or none of: %s.", described.RequiredTogether)
	for _, rule := range described.RequiredIf {
		m.Rules = append(m.Rules, fmt.Sprintf("If %s is %v, it needs: %s.", rule.Option, rule.Is, strings.Join(rule.Needs, ", ")))
	}
	return m
}
