package console

import (
	"fmt"
	"strings"
)

// MaxLineLength is the most that a report shows of one line.
const MaxLineLength = 200

// Clip keeps the start and the end of a line that is too long.
func Clip(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	head := limit * 2 / 3
	return string(runes[:head]) + " … " + string(runes[len(runes)-(limit-head-3):])
}

// Plural counts things: "1 host", "2 hosts".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Indent puts prefix before each line that is not empty.
func Indent(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(prefix)
		}
		out.WriteString(line)
	}
	return out.String()
}

// NameHosts lists hosts in a sentence, and only counts those beyond the first few.
func NameHosts(hosts []string) string {
	const maxHostsNamed = 8
	if len(hosts) <= maxHostsNamed {
		return strings.Join(hosts, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(hosts[:maxHostsNamed-1], ", "), len(hosts)-maxHostsNamed+1)
}
