// Package shlex splits and quotes shell words exactly as Python's shlex does.
package shlex

import (
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// The errors of Split, in Python's words.
var (
	ErrOpenQuote  = errors.New("No closing quotation")
	ErrOpenEscape = errors.New("No escaped character")
)

// Split is shlex.split: POSIX quoting, with no comments and no expansion.
func Split(text string) ([]string, error) { return split(text, false) }

// SplitComments is Split in which an unquoted # starts a comment that lasts to the end of its line.
func SplitComments(text string) ([]string, error) { return split(text, true) }

func split(text string, comments bool) ([]string, error) {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	endWord := func() {
		if inWord {
			words, word, inWord = append(words, string(word)), word[:0], false
		}
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(text) {
				return nil, ErrOpenEscape
			}
			if quote == '"' && text[i] != '"' && text[i] != '\\' {
				word = append(word, '\\')
			}
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			endWord()
		case c == '#' && comments:
			for i < len(text) && text[i] != '\n' {
				i++
			}
			endWord()
		default:
			word, inWord = append(word, c), true
		}
	}
	if quote != 0 {
		return nil, ErrOpenQuote
	}
	endWord()
	return words, nil
}

// Quote is shlex.quote: it returns word in a form that a POSIX shell reads as that one word.
func Quote(word string) string {
	if word != "" && !strings.ContainsFunc(word, needsQuoting) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

func needsQuoting(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("_@%+=:,./-", r)
}

// Join is shlex.join: it quotes each word and separates them by blanks.
func Join(words []string) string {
	return strings.Join(value.Map(words, Quote), " ")
}
