// Package unidiff makes unified diffs with the hunks that Python's difflib would choose.
package unidiff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

// Text compares two texts, and shows context lines around each change. It is empty if they are the same.
func Text(beforeName, afterName, before, after string, context int) string {
	skipped := 0
	if len(before) > largeText {
		before, after, skipped = withoutCommonEnds(before, after, context)
	}
	diff := difflib.UnifiedDiff{A: lines(before), B: lines(after), FromFile: beforeName, ToFile: afterName, Context: context}
	text, _ := difflib.GetUnifiedDiffString(diff) // it writes to memory
	if skipped == 0 {
		return text
	}
	return hunkStart().ReplaceAllStringFunc(text, func(heading string) string {
		return lineNumber().ReplaceAllStringFunc(heading, func(signed string) string {
			line, _ := strconv.Atoi(signed[1:])
			return signed[:1] + strconv.Itoa(line+skipped)
		})
	})
}

// Beyond this size only the part that differs is compared. Where lines repeat, difflib might pair them otherwise.
const largeText = 1 << 20

var (
	hunkStart  = lazy.Regexp(`(?m)^@@ .*`)
	lineNumber = lazy.Regexp(`[-+]\d+`)
)

// withoutCommonEnds cuts off the lines that both texts start and end with, but for some context.
func withoutCommonEnds(a, b string, context int) (restOfA, restOfB string, linesCut int) {
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for range context + 2 { // the line that differs, and one to spare, so that no hunk starts the text
		start = max(strings.LastIndexByte(a[:start], '\n'), 0)
	}
	if start > 0 {
		start++
	}
	linesCut, a, b = strings.Count(a[:start], "\n"), a[start:], b[start:]
	common := 0
	for common < min(len(a), len(b)) && a[len(a)-1-common] == b[len(b)-1-common] {
		common++
	}
	tail := a[len(a)-common:]
	for range 2*context + 4 { // the context that was kept at the start may be counted here too
		_, tail, _ = strings.Cut(tail, "\n")
	}
	return a[:len(a)-len(tail)], b[:len(b)-len(tail)], linesCut
}

func lines(text string) []string {
	split := slices.Collect(strings.Lines(text))
	if text != "" && !strings.HasSuffix(text, "\n") {
		split[len(split)-1] += "\n\\ No newline at end of file\n"
	}
	return split
}
