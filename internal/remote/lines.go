package remote

import (
	"strings"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/value"
)

// AddLines gives a result with stdout or stderr the matching stdout_lines or stderr_lines.
// Pool.Run does so for every module, which keeps the output from crossing the network twice.
func AddLines(result *value.Dict) {
	for _, keys := range [][2]string{{"stdout", "stdout_lines"}, {"stderr", "stderr_lines"}} {
		if text, ok := result.Get(keys[0]).(string); ok && !result.Has(keys[1]) {
			result.Set(keys[1], splitLines(text))
		}
	}
}

// splitLines is Python's str.splitlines.
func splitLines(text string) *value.List {
	lines := value.NewList()
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool {
			return '\n' <= r && r <= '\r' || '\x1c' <= r && r <= '\x1e' || r == '\u0085' || r == '\u2028' || r == '\u2029'
		})
		if end < 0 {
			lines.Items = append(lines.Items, text)
			break
		}
		_, width := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			width = 2
		}
		lines.Items, text = append(lines.Items, text[:end]), text[end+width:]
	}
	return lines
}
