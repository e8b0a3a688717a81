// Package unidiff makes unified diffs with the hunks that Python's difflib would choose.
package unidiff

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

// Text compares two texts, and shows context lines around each change. It is empty if they are the same.
func Text(beforeName, afterName, before, after string, context int) string {
	diff := difflib.UnifiedDiff{A: lines(before), B: lines(after), FromFile: beforeName, ToFile: afterName, Context: context}
	text, _ := difflib.GetUnifiedDiffString(diff) // it writes to memory
	return text
}

func lines(text string) []string {
	split := slices.Collect(strings.Lines(text))
	if text != "" && !strings.HasSuffix(text, "\n") {
		split[len(split)-1] += "\n\\ No newline at end of file\n"
	}
	return split
}
