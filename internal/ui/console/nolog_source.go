package console

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// underNoLog reports whether a line of YAML, counted from 0, is in a task, block or play that has
// no_log. It goes by indentation, since the file may be one that cannot be parsed.
func underNoLog(lines []string, line int) bool {
	depth := len(lines[line]) + 1
	for start := line; start >= 0; start-- {
		indent, text := indentation(lines[start])
		isItem := text == "-" || strings.HasPrefix(text, "- ")
		if text == "" || indent >= depth {
			continue
		}
		if isItem && itemHasNoLog(lines[start:]) {
			return true
		}
		if isItem || start != line { // the line itself may be indented wrongly
			depth = indent
		}
	}
	return false
}

// itemHasNoLog reports whether the item of a list that starts lines has no_log among its own keys.
func itemHasNoLog(lines []string) bool {
	dash, first := indentation(lines[0])
	first = strings.TrimLeft(first, "- ")
	keys, isFlow := len(lines[0])-len(first), strings.HasPrefix(first, "{")
	own := []string{first}
	for _, line := range lines[1:] {
		indent, text := indentation(line)
		if text != "" && indent <= dash {
			break
		} else if indent <= keys || isFlow || first == "" {
			own = append(own, text)
		}
	}
	return slices.ContainsFunc(own, func(text string) bool {
		_, setting, isSet := strings.Cut(text, "no_log:")
		setting, _, _ = strings.Cut(strings.Trim(setting, " \t}"), ",")
		on, isSwitch := value.Bool(setting)
		return isSet && (on || !isSwitch)
	})
}

// indentation parts a line. The text of a comment is empty.
func indentation(line string) (indent int, text string) {
	text = strings.TrimLeft(line, " \t")
	if strings.HasPrefix(text, "#") {
		return 0, ""
	}
	return len(line) - len(text), text
}
