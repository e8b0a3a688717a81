package jinja

import (
	"sync/atomic"
	"unsafe"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Python finds a text's character at once, so a template may ask for each in turn. To count from the start each
// time would be quadratic, so the characters of the latest long text are kept.
const (
	shortestKept = 256
	longestKept  = 4 << 20
)

type decodedText struct {
	text       string
	characters []rune
}

var latestDecoded atomic.Pointer[decodedText]

// keptCharacters returns nil unless this very text is the one that is kept.
func keptCharacters(text string) []rune {
	if kept := latestDecoded.Load(); kept != nil && len(kept.text) == len(text) && unsafe.StringData(kept.text) == unsafe.StringData(text) {
		return kept.characters
	}
	return nil
}

// charactersOf returns a slice that must not be changed.
func charactersOf(text string) []rune {
	characters := keptCharacters(text)
	if characters == nil {
		if characters = []rune(text); shortestKept <= len(text) && len(text) <= longestKept {
			latestDecoded.Store(&decodedText{text, characters})
		}
	}
	return characters
}

func textLength(text string) int {
	if characters := keptCharacters(text); characters != nil {
		return len(characters)
	}
	return value.TextLength(text)
}
