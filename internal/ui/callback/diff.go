package callback

import (
	"strings"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// printDiffs prints a changed result's diffs.
func printDiffs(c *console.Console, r *event.Result, s *config.Settings) {
	for _, diff := range r.Diffs(r.Data) {
		for line := range strings.Lines(withoutStrayBytes(event.DiffText(diff, s))) {
			color := map[byte]console.Color{'+': console.Green, '-': console.Red, '@': console.Cyan}[line[0]]
			c.Println(color, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
	}
}

// withoutStrayBytes puts a question mark for each byte that is not UTF-8.
func withoutStrayBytes(text string) string {
	marked := []byte(text)
	for at, char := range text {
		if char == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			marked[at] = '?'
		}
	}
	return string(marked)
}
