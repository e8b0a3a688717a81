// Package unidiff makes unified diffs with the hunks that Python's difflib would choose.
package unidiff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Beyond this size only the part that differs is compared. Where lines repeat, difflib might pair them otherwise.
const largeText = 1 << 20

const usualContext = 3

// Text compares two texts, and shows context lines around each change. It is empty if they are the same.
func Text(beforeName, afterName, before, after string, context int) string {
	w := writer{context: context}
	if context < 0 {
		w.context = usualContext
	}
	if len(before) > largeText {
		before, after, w.skipped = withoutCommonEnds(before, after, w.context)
	}
	w.a, w.b = lines(before), lines(after)
	changes := changesBetween(w.a, w.b)
	if len(changes) > 0 && beforeName+afterName != "" {
		fmt.Fprintf(&w.out, "--- %s\n+++ %s\n", beforeName, afterName)
	}
	for len(changes) > 0 {
		near := 1
		for near < len(changes) && changes[near].a-changes[near-1].endA <= 2*w.context {
			near++
		}
		w.hunk(changes[:near])
		changes = changes[near:]
	}
	return w.out.String()
}

type writer struct {
	a, b             []string
	context, skipped int
	out              strings.Builder
}

func (w *writer) hunk(changes []span) {
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(w.context, first.a), min(w.context, len(w.a)-last.endA)
	fmt.Fprintf(&w.out, "@@ -%s +%s @@\n", w.lineRange(first.a-lead, last.endA+trail), w.lineRange(first.b-lead, last.endB+trail))
	at := first.a - lead
	for _, change := range changes {
		w.mark(' ', w.a[at:change.a])
		w.mark('-', w.a[change.a:change.endA])
		w.mark('+', w.b[change.b:change.endB])
		at = change.endA
	}
	w.mark(' ', w.a[at:at+trail])
}

func (w *writer) lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", w.skipped+start)
	case 1:
		return strconv.Itoa(w.skipped + start + 1)
	}
	return fmt.Sprintf("%d,%d", w.skipped+start+1, end-start)
}

func (w *writer) mark(sign byte, lines []string) {
	for _, line := range lines {
		w.out.WriteByte(sign)
		w.out.WriteString(line)
	}
}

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
	split := slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
	if text != "" && !strings.HasSuffix(text, "\n") {
		split[len(split)-1] += "\n\\ No newline at end of file\n"
	}
	return split
}
