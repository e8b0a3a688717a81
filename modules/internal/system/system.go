// Package system holds the modules that change a host's settings: its name, mounts, kernel and the like.
package system

import (
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{hostnameModule(), iptablesModule(), modprobeModule(), mountModule(), sysctlModule()}
}

// linesOf splits a file's text into lines without their ends.
func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// textOf undoes linesOf.
func textOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// setting returns the value of a NAME=value line, without its quotes.
func setting(text, name string) string {
	for _, line := range linesOf(text) {
		if key, v, found := strings.Cut(line, "="); found && strings.TrimSpace(key) == name {
			return strings.Trim(v, ` "'`)
		}
	}
	return ""
}

// withSetting replaces the NAME=value lines of a name, or adds one.
func withSetting(text, name, v string) string {
	lines, replaced := linesOf(text), false
	for i, line := range lines {
		if key, _, found := strings.Cut(line, "="); found && strings.TrimSpace(key) == name {
			lines[i], replaced = name+"="+v, true
		}
	}
	if !replaced {
		lines = append(lines, name+"="+v)
	}
	return textOf(lines)
}
