package jinja

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

func wordWrap(c *Call, s string) (any, error) {
	width, breakWords, newline, atHyphens := 79, true, OptionalString("\n"), true
	err := c.Bind("width??", (*limit)(&width), "break_long_words??", &breakWords, "wrapstring?", &newline, "break_on_hyphens??", &atHyphens)
	c.Unused("break_long_words", len(s) <= width)
	c.Unused("break_on_hyphens", len(s) <= width)
	c.Unused("width", s == "")
	if err == nil && width < 1 && s != "" {
		err = fmt.Errorf("invalid width %d (must be > 0)", width)
	}
	if err != nil {
		return nil, err
	}
	paragraphs, err := SplitLines(s, false)
	if err != nil {
		return nil, err
	}
	var lines []any
	for _, paragraph := range paragraphs {
		if len(paragraph) > maxItems || len(lines) > maxItems { // a paragraph is taken apart into a list
			return nil, errTooMany
		}
		filled := fillLines(wrapChunks([]rune(paragraph), atHyphens), width, breakWords, atHyphens, c.state.WrapKeepsSpace)
		if filled == nil {
			filled = []string{""}
		}
		lines = append(lines, stringList(filled).Items...)
	}
	return joinTexts(lines, string(newline))
}

// wrapChunks cuts text into words and runs of space, between which a line may break.
func wrapChunks(text []rune, atHyphens bool) (chunks [][]rune) {
	letter := func(i int) bool { return i >= 0 && i < len(text) && unicode.IsLetter(text[i]) }
	hyphen := func(i int) bool { return i >= 0 && i < len(text) && text[i] == '-' }
	// dashEnd returns the end of a dash, two or more hyphens between words, that starts at i. Otherwise it is 0.
	dashEnd := func(i int) int {
		if !hyphen(i+1) || !hyphen(i) || !isWordRune(text[i-1]) && !strings.ContainsRune(`!"'&.,?`, text[i-1]) {
			return 0
		}
		for hyphen(i) {
			i++
		}
		if i == len(text) || !isWordRune(text[i]) {
			return 0
		}
		return i
	}
	start, afterDash := 0, 0
	for i := 1; i <= len(text); i++ {
		hyphenated := hyphen(i-1) && letter(i-2) && (letter(i-3) || hyphen(i-3) && letter(i-4)) && letter(i) && (letter(i+1) || hyphen(i+1) && letter(i+2))
		dash := dashEnd(i)
		if i == len(text) || isSpace(text[i]) != isSpace(text[i-1]) || atHyphens && (hyphenated || dash > 0 || i == afterDash) {
			chunks, start = append(chunks, text[start:i]), i
		}
		afterDash = max(afterDash, dash)
	}
	return chunks
}

func fillLines(chunks [][]rune, width int, breakWords, atHyphens, keepsSpace bool) (lines []string) {
	for len(chunks) > 0 {
		if lines != nil && isSpace(chunks[0][0]) {
			chunks = chunks[1:]
		}
		var line []rune
		for len(chunks) > 0 && len(line)+len(chunks[0]) <= width {
			line, chunks = append(line, chunks[0]...), chunks[1:]
		}
		switch room := width - len(line); {
		case len(chunks) == 0 || len(chunks[0]) <= width:
		case breakWords && room == 0 && keepsSpace:
			lines = append(lines, string(line))
			continue
		case breakWords:
			if head := string(chunks[0][:room]); atHyphens && strings.Contains(strings.TrimLeft(head, "-"), "-") {
				room = utf8.RuneCountInString(head[:strings.LastIndexByte(head, '-')+1])
			}
			line, chunks[0] = append(line, chunks[0][:room]...), chunks[0][room:]
		case line == nil:
			line, chunks = chunks[0], chunks[1:]
		}
		if text := strings.TrimRightFunc(string(line), isSpace); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}
