package config

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Entry describes one setting, for gplay config.
type Entry struct {
	Name                   string
	PluginType, PluginName string // set for the option of a plugin
	Type                   string // in Ansible's words
	Keys, Variables, Vars  []string
	Default                any  // as it would be written; nil if there is none
	Lacking                bool // gplay does not implement it

	tag reflect.StructTag
	own []int // the field of one of gplay's own settings
}

var typeNames = map[string]string{
	"": "string", "bool": "boolean", "int": "integer", "float64": "float", "slice": "list", "paths": "pathspec", "sources": "pathlist",
}

func newEntry(name, kind string, tag reflect.StructTag) Entry {
	list := func(key string) []string { return strings.Fields(strings.ReplaceAll(tag.Get(key), ",", " ")) }
	kind = cmp.Or(tag.Get("kind"), kind)
	e := Entry{Name: name, Type: cmp.Or(typeNames[kind], kind), Keys: list("ini"), Variables: list("env"), Vars: list("vars"), tag: tag}
	if parts := strings.Split(name, "/"); len(parts) == 3 {
		e.PluginType, e.PluginName, e.Name = parts[0], parts[1], parts[2]
	}
	if text, given := tag.Lookup("default"); kind == "bool" && (given || tag.Get("kind") == "") {
		e.Default, _ = value.Bool(text)
	} else if given {
		e.Default = text
	}
	e.Lacking = slices.ContainsFunc(slices.Concat(refused, warned), func(l lack) bool { return slices.Contains(e.Keys, l.key) })
	return e
}

// Entries lists Ansible's settings, the options of the plugins that gplay stands in for, and gplay's
// own settings under their variables' names.
func Entries() (entries []Entry) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if name := field.Tag.Get("name"); name != "" {
			entries = append(entries, newEntry(name, field.Type.Kind().String(), field.Tag))
		} else if strings.HasPrefix(field.Tag.Get("ini"), "gplay.") {
			own := newEntry(field.Tag.Get("env"), field.Type.Kind().String(), field.Tag)
			own.own = field.Index
			entries = append(entries, own)
		}
	}
	for line := range strings.Lines(catalog) {
		if name, tag, _ := strings.Cut(strings.TrimSpace(line), " "); name != "#" {
			entries = append(entries, newEntry(name, "", reflect.StructTag(tag)))
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.PluginType, b.PluginType), cmp.Compare(a.PluginName, b.PluginName), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Name == b.Name && a.PluginName == b.PluginName })
}

// ValueOf returns a setting's value, and where that comes from in Ansible's words.
func (s *Settings) ValueOf(e Entry, level compat.Level) (v any, origin string, err error) {
	switch {
	case e.own != nil:
		field := reflect.ValueOf(s).Elem().FieldByIndex(e.own)
		return value.From(field.Interface()), sourceOf(e.tag, field, s.ini, s.env).origin(), nil
	case e.Name == "CONFIG_FILE" && s.File != "":
		return s.File, "", nil
	case e.Name == "CONFIG_FILE":
		return nil, "", nil
	}
	noVariable := func(string) (any, bool, error) { return nil, false, nil }
	return s.Lookup(Query{Name: e.Name, PluginType: e.PluginType, PluginName: e.PluginName, Level: level, Variable: noVariable})
}

// knownSources returns every key of ansible.cfg and every variable that sets something.
func knownSources() (keys, variables []string) {
	for _, e := range Entries() {
		keys, variables = append(keys, e.Keys...), append(variables, e.Variables...)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		e := newEntry("", "", field.Tag)
		keys, variables = append(keys, e.Keys...), append(variables, e.Variables...)
	}
	for _, option := range pluginOptions() {
		keys, variables = append(keys, option.key), append(variables, option.variable)
	}
	for _, setting := range slices.Concat(refused, warned) {
		keys, variables = append(keys, setting.key), append(variables, setting.variable)
	}
	return keys, append(variables, "ANSIBLE_CONFIG")
}

// UnknownKeys has an error for each key in ansible.cfg that sets nothing that gplay knows of.
func (s *Settings) UnknownKeys() (problems []*diag.Error) {
	known, _ := knownSources()
	for _, key := range slices.Sorted(maps.Keys(s.ini)) {
		if !slices.Contains(known, key) && !strings.HasPrefix(key, "galaxy_server.") && !strings.HasPrefix(key, "DEFAULT.") {
			at := strings.LastIndexByte(key, '.')
			problems = append(problems, diag.Errorf(s.ini[key].at, "Found unknown key '%s' in section '%s'", key[at+1:], key[:at]).
				WithHint(diag.DidYouMean(key, known)))
		}
	}
	return problems
}

// UnknownVariables is UnknownKeys for the ANSIBLE_* variables.
func (s *Settings) UnknownVariables() (problems []*diag.Error) {
	_, known := knownSources()
	for _, pair := range s.env {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "ANSIBLE_") && !slices.Contains(known, name) && !strings.HasPrefix(name, "ANSIBLE_GALAXY_SERVER_") {
			problems = append(problems, diag.Errorf(diag.Pos{}, "Found unknown environment variable '%s'", name).WithHint(diag.DidYouMean(name, known)))
		}
	}
	return problems
}
