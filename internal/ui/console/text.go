package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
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

// fingerprint matches a key's fingerprint or a checksum, which is of use only whole.
var fingerprint = lazy.Regexp(`\bSHA\d+:[A-Za-z0-9+/]{27,86}=*|\b(?:\w+:)?(?:[0-9A-Fa-f]{2}:){15,63}[0-9A-Fa-f]{2}\b|\b(?:\w+:)?[0-9A-Fa-f]{32,128}\b`)

// ClipWords is Clip that cuts between words where it can. It may exceed the limit to keep a few fingerprints.
func ClipWords(text string, limit int) string {
	const mostKept, longestWord = 4, 40
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	head, tail := len(string(runes[:limit*2/3])), len(text)-len(string(runes[len(runes)-(limit/3-3):]))
	if space := strings.LastIndexByte(text[:head+1], ' '); space > 0 && head-space < longestWord {
		head = space
	}
	if space := strings.IndexByte(text[tail-1:], ' '); space >= 0 && space < longestWord {
		tail += space
	}
	var kept []string
	for _, span := range fingerprint().FindAllStringIndex(text, -1) {
		switch start, end := span[0], span[1]; {
		case start < head:
			head = max(head, end)
		case end > tail:
			tail = min(tail, start)
		case len(kept) < mostKept:
			kept = append(kept, text[start:end])
		}
	}
	if tail-head <= len(" … ") {
		return text
	}
	return strings.Join(slices.Concat([]string{text[:head]}, kept, []string{text[tail:]}), " … ")
}

// Wrap breaks a line between words, and indents each part as the first is. A word is never broken.
func Wrap(line string, width int) (lines []string) {
	rest := strings.TrimLeft(line, " ")
	margin, current := line[:len(line)-len(rest)], ""
	for i, word := range strings.Split(rest, " ") {
		switch {
		case i == 0:
			current = margin + word
		case word != "" && textWidth(current)+1+textWidth(word) > width:
			lines, current = append(lines, strings.TrimRight(current, " ")), margin+word
		default:
			current += " " + word
		}
	}
	return append(lines, current)
}

// LineWidth is how long a line of a report may be. In a file, a search should find a whole sentence on one.
func (c *Console) LineWidth() int {
	if c.screen != nil {
		return c.Columns
	}
	return MaxLineLength + MaxLineLength/4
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
