package config

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
)

// catalog describes the settings of Ansible's that Settings lacks, and the options of the plugins that gplay
// stands in for. A line has a name, which for an option is "type/plugin/option", and tags like those of Settings.
//
//go:embed catalog.txt
var catalog string

// ErrNoSetting is the error of Lookup for a name that it does not know.
var ErrNoSetting = errors.New("Unable to find setting")

// A Query is what the config lookup asks for.
type Query struct {
	Name                   string // Ansible's, such as DEFAULT_FORKS
	PluginType, PluginName string // set for the option of a plugin
	Level                  compat.Level
	// Variable reads one of the variables that can set an option.
	Variable func(name string) (v any, found bool, err error)
}

// Lookup returns a setting's value, and where that comes from in Ansible's words.
func (s *Settings) Lookup(q Query) (v any, origin string, err error) {
	tag, err := describe(q)
	if err != nil {
		return nil, "", err
	}
	field := s.fieldFor(tag)
	given := sourceOf(tag, field, s.ini, s.env)
	origin = given.origin()
	for _, name := range slices.Backward(strings.Fields(strings.ReplaceAll(tag.Get("vars"), ",", " "))) {
		if v, found, err := q.Variable(name); err != nil {
			return nil, "", err
		} else if text, isText := v.(string); isText && field.Kind() != reflect.String {
			given, origin = source{text: text, set: true}, "var: "+name
			break
		} else if found && v != nil {
			return v, "var: " + name, nil
		}
	}
	if v, isOwn := unsetValue(q, s); isOwn && origin == "default" {
		return v, origin, nil
	}
	switch isHonoured := tag.Get("name") != ""; {
	case isHonoured && field.Kind() == reflect.String && field.IsZero(), !isHonoured && !given.set:
		return nil, origin, nil
	case !isHonoured:
		if err := assign(field, tag, given.text, given.resolver(s.env)); err != nil {
			return nil, "", fmt.Errorf("%s %w", q.Name, err)
		}
	}
	return value.From(field.Interface()), origin, nil
}

// unsetValue gives Ansible's default for a setting whose field holds something else for "not set", or whose default depends on the level.
func unsetValue(q Query, s *Settings) (v any, isOwn bool) {
	switch q.PluginName + q.Name {
	case "CACHE_PLUGIN_PREFIX": // which jsonfile does not take for its own
		return "ansible_facts", true
	case "DEFAULT_BECOME_FLAGS":
		return "", true
	case "DEFAULT_GATHER_SUBSET", "DEFAULT_GATHER_TIMEOUT", "DEFAULT_REMOTE_PORT":
		return nil, true
	case "DEFAULT_JINJA2_NATIVE":
		return q.Level.NativeTemplates, true
	case "INVENTORY_IGNORE_EXTS":
		return value.From(s.IgnoredExtensions(q.Level)), true
	}
	return nil, false
}

// IgnoredExtensions returns the endings of the files that a folder of inventory sources does not read.
func (s *Settings) IgnoredExtensions(level compat.Level) []string {
	switch {
	case s.IgnoreExtensions != nil:
		return s.IgnoreExtensions
	case level.INIInFolders:
		return strings.Fields(".pyc .pyo .swp .bak ~ .rpm .md .txt .rst .orig .cfg .retry")
	}
	return strings.Fields(".pyc .pyo .swp .bak ~ .rpm .md .txt .rst .orig .ini .cfg .retry")
}

func (s source) origin() string {
	if s.at.File == "" && s.name != "" {
		return "env: " + s.name
	}
	return cmp.Or(s.at.File, "default")
}

func describe(q Query) (reflect.StructTag, error) {
	plugin := ""
	if q.PluginName != "" {
		short := strings.TrimPrefix(strings.TrimPrefix(q.PluginName, "ansible.builtin."), "ansible.legacy.")
		if plugin = q.PluginType + "/" + short + "/"; !strings.Contains(catalog, "\n"+plugin) {
			return "", fmt.Errorf("gplay does not know the options of the %s plugin '%s'", q.PluginType, q.PluginName)
		}
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if name, named := field.Tag.Lookup("name"); named && name == plugin+q.Name {
			return field.Tag, nil
		}
	}
	for line := range strings.Lines(catalog) {
		if name, tag, _ := strings.Cut(strings.TrimSpace(line), " "); name == plugin+q.Name && name != "#" {
			return reflect.StructTag(tag), nil
		}
	}
	return "", fmt.Errorf("%w %s", ErrNoSetting, q.Name)
}

// fieldFor returns the field of s that has the tag, or else a new value of the tag's kind.
func (s *Settings) fieldFor(tag reflect.StructTag) reflect.Value {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if field.Tag == tag && tag.Get("name") != "" {
			return reflect.ValueOf(s).Elem().FieldByIndex(field.Index)
		}
	}
	var zero any = ""
	switch tag.Get("kind") {
	case "bool":
		zero = false
	case "int":
		zero = 0
	case "float":
		zero = 0.0
	case "list", "paths", "sources":
		zero = []string{}
	}
	return reflect.New(reflect.TypeOf(zero)).Elem()
}
