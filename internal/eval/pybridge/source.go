package pybridge

import (
	"slices"
	"strings"
)

// codeOf returns Python source without its comments, and with each string made empty.
func codeOf(text string) string {
	var code strings.Builder
	for {
		at := strings.IndexAny(text, `#"'`)
		if at < 0 {
			return code.String() + text
		}
		code.WriteString(text[:at])
		if text = text[at:]; text[0] == '#' {
			comment, _, _ := strings.Cut(text, "\n")
			text = text[len(comment):]
			continue
		}
		code.WriteString(`""`)
		text = afterString(text)
	}
}

// afterString returns what follows the string with which text starts.
func afterString(text string) string {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == quote[0] && strings.HasPrefix(text[i:], quote) {
			return text[i+len(quote):]
		}
	}
	return ""
}

// unguarded returns the lines of code that are in no block under try or if, and none in a function unless functions count.
func unguarded(code string, functionsCount bool) string {
	guards := []string{"try", "except", "if", "elif", "else"}
	if !functionsCount {
		guards = append(guards, "def", "async")
	}
	var kept strings.Builder
	guardIndent := -1
	for line := range strings.Lines(code) {
		statement := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		// The bracket that closes a long header stands as far left as the header does.
		if statement == "" || guardIndent >= 0 && (indent > guardIndent || statement[0] == ')') {
			continue
		}
		keyword := statement[:strings.IndexAny(statement+" ", " :(")]
		if guardIndent = -1; slices.Contains(guards, keyword) {
			guardIndent = indent
		} else {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
