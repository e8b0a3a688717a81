// Package system holds the modules that change a host's settings: its name, mounts, kernel and the like.
package system

import (
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{
		alternativesModule(), cronModule(), expectModule(), hostnameModule(), iptablesModule(), localeGenModule(), modprobeModule(),
		mountModule(), pamLimitsModule(), sebooleanModule(), selinuxModule(), sysctlModule(), timezoneModule(),
	}
}

// setting returns the value of a NAME=value line, without its quotes.
func setting(text, name string) string {
	for _, line := range kit.Lines(text) {
		if key, v, found := strings.Cut(line, "="); found && strings.TrimSpace(key) == name {
			return strings.Trim(v, ` "'`)
		}
	}
	return ""
}

// unixText makes every line end in a bare newline, as Ansible's modules read a table.
func unixText(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// withSetting replaces the NAME=value lines of a name, or adds one.
func withSetting(text, name, v string) string {
	lines, replaced := kit.Lines(text), false
	for i, line := range lines {
		if key, _, found := strings.Cut(line, "="); found && strings.TrimSpace(key) == name {
			lines[i], replaced = name+"="+v, true
		}
	}
	if !replaced {
		lines = append(lines, name+"="+v)
	}
	return kit.JoinLines(lines)
}
