package secret

import (
	"strings"
	"unicode"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Words is the words that the user has written in a task. They are no secret where the task's
// output repeats them.
type Words map[string]bool

var placeholder = lazy.Regexp(`(?s)\{\{.*?\}\}|\{%.*?%\}`)

// WordsOf returns the words in a task's arguments as they are written, outside their placeholders.
func WordsOf(raw any) Words {
	words := Words{}
	for _, leaf := range value.Leaves[any](raw) {
		text, _ := value.Text(leaf)
		for word := range strings.FieldsFuncSeq(placeholder().ReplaceAllString(text, " "), endsWord) {
			words[word] = true
		}
	}
	return words
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"';`, r) }

// HideOthers puts one Mask for each run of other words in text.
func (w Words) HideOthers(text string) string {
	var shown []string
	for word := range strings.FieldsSeq(text) {
		if w[word] {
			shown = append(shown, word)
		} else if len(shown) == 0 || shown[len(shown)-1] != Mask {
			shown = append(shown, Mask)
		}
	}
	return strings.Join(shown, " ")
}
