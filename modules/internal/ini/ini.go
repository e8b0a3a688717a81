// Package ini reads INI files.
package ini

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Parse reads sections as Python's configparser does: lower-case keys, indented continuation
// lines, and a DEFAULT section that the others inherit.
func Parse(text string) (*value.Dict, bool) {
	sections, defaults := value.NewDict(0), value.NewDict(0)
	var section *value.Dict
	var key string
	var keyIndent int
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			section.Set(key, section.Text(key)+"\n"+line)
		case line == "[DEFAULT]":
			section, key = defaults, ""
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			section, key = value.NewDict(0), ""
			sections.Set(line[1:len(line)-1], section)
		case section == nil || at < 1:
			return sections, false
		default:
			key, keyIndent = strings.ToLower(strings.TrimSpace(line[:at])), indent
			section.Set(key, strings.TrimSpace(line[at+1:]))
		}
	}
	for name := range sections.All() {
		for key, v := range defaults.All() {
			if section := sections.Dict(name); !section.Has(key) {
				section.Set(key, v)
			}
		}
	}
	return sections, true
}
