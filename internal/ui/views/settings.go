package views

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Document prints data as "json" or else as YAML, as Ansible's tools do.
func Document(c *console.Console, data any, format string) {
	if format == "json" {
		c.Println(console.Plain, value.JSON(data, value.JSONStyle{Multiline: true, Indent: "    ", SortKeys: true, ASCII: true}))
	} else {
		c.Println(console.Plain, strings.TrimSuffix(yaml.Dump(data, yaml.Style{SortKeys: true}), "\n"))
	}
}

// SettingsDump prints the values of settings.
type SettingsDump struct {
	Settings    *config.Settings
	Level       compat.Level
	OnlyChanged bool
	Format      string // display, json or yaml
	Typed       bool   // the entries are of several types of plugin, each of which gets a heading
}

// Print takes entries in the order of config.Entries.
func (d SettingsDump) Print(c *console.Console, entries []config.Entry) error {
	document, last := value.NewList(), config.Entry{}
	plugins, options := document, document
	nest := func(outer *value.List, name string) *value.List {
		inner := value.NewList()
		outer.Items = append(outer.Items, value.DictOf(name, inner))
		return inner
	}
	heading := func(text, rule string) {
		if d.Format == "display" {
			c.Println(console.Plain, "\n"+text+":\n"+strings.Repeat(rule, len(text)))
		}
	}
	for _, e := range entries {
		v, origin, err := d.Settings.ValueOf(e, d.Level)
		if err != nil {
			return err
		} else if d.OnlyChanged && origin == "default" {
			continue
		}
		if d.Typed && e.PluginType != last.PluginType {
			plugins = nest(document, strings.ToUpper(e.PluginType)+"_PLUGINS")
			heading(strings.ToUpper(e.PluginType), "=")
		}
		if e.PluginName != last.PluginName {
			options = nest(plugins, e.PluginName)
			heading(e.PluginName, "_")
		}
		last, options.Items = e, append(options.Items, value.DictOf("name", e.Name, "origin", origin, "value", v))
		if d.Format == "display" {
			color := console.Yellow
			if origin == "default" {
				color = console.Green
			}
			c.Println(color, e.Name+"("+origin+") = "+value.Str(v))
		}
	}
	if d.Format != "display" {
		Document(c, document, d.Format)
	}
	return nil
}

// SettingsList describes settings: each one's type and default, and what can set it.
func SettingsList(entries []config.Entry) *value.Dict {
	named := func(names []string) any {
		return value.NewList(value.Map(names, func(name string) any { return value.DictOf("name", name) })...)
	}
	list := value.NewDict(len(entries))
	for _, e := range entries {
		within := list
		if e.PluginName != "" {
			for _, key := range []string{"PLUGINS", e.PluginType, e.PluginName} {
				if !within.Has(key) {
					within.Set(key, value.NewDict(0))
				}
				within = within.Dict(key)
			}
		}
		keys := value.Map(e.Keys, func(name string) any {
			section, key, _ := strings.Cut(name, ".")
			return value.DictOf("section", section, "key", key)
		})
		described := value.DictOf("type", e.Type, "default", e.Default, "env", named(e.Variables), "ini", value.NewList(keys...))
		if number, err := strconv.Atoi(value.Str(e.Default)); err == nil && e.Type == "integer" {
			described.Set("default", number)
		}
		if len(e.Vars) > 0 {
			described.Set("vars", named(e.Vars))
		}
		within.Set(e.Name, described)
	}
	return list
}

// SettingsTemplate returns a file that gives each setting its default, as "ini", "env" or "vars".
// One that has no default, or that gplay does not implement, is always a comment.
func SettingsTemplate(entries []config.Entry, format string, disabled bool) string {
	sections, seen := map[string]string{}, map[string]bool{}
	for _, e := range entries {
		names := map[string][]string{"ini": e.Keys, "env": e.Variables, "vars": e.Vars}[format]
		if len(names) == 0 || seen[names[len(names)-1]] {
			continue
		}
		name, section, text, comment := names[len(names)-1], "", "", "#"
		if seen[name] = true; e.Default != nil {
			text = value.Str(e.Default)
		}
		line := name + "=" + strconv.Quote(text)
		switch format {
		case "ini":
			section, name, _ = strings.Cut(name, ".")
			line, comment = name+"="+text, ";"
		case "vars":
			line = name + ": " + strconv.Quote(text)
		}
		if disabled || text == "" || e.Lacking {
			line = comment + line
		}
		sections[section] += "# " + strings.TrimSpace(e.PluginName+" "+e.Name) + " (" + e.Type + ")\n" + line + "\n\n"
	}
	var file strings.Builder
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		if section != "" {
			file.WriteString("[" + section + "]\n")
		}
		file.WriteString(sections[section])
	}
	return strings.TrimSpace(file.String())
}
