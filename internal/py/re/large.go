package re

import (
	"iter"
	"strings"
)

// On a text of this size Go's engine keeps every thread at once, which is many times slower than it is on a line.
const largeSubject = 64 << 10

// goesByLine reports whether s is better searched a line at a time, and has the same matches then.
func (re *Regexp) goesByLine(s string) bool {
	return len(s) >= largeSubject && re.outlined().inLine
}

// likelyLines yields the offset and text of each line that may have a match.
func (re *Regexp) likelyLines(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		clue := re.outlined().rarestClue(s[:largeSubject])
		for start := 0; start < len(s); {
			ahead := clue.index(s[start:])
			if ahead < 0 {
				return
			}
			start += strings.LastIndexByte(s[start:start+ahead], '\n') + 1
			line, _, _ := strings.Cut(s[start:], "\n")
			if !yield(start, line) {
				return
			}
			start += len(line) + 1
		}
	}
}

// eachSpans yields the spans of the first limit matches, or of all if limit is 0.
func (re *Regexp) eachSpans(s string, limit int) iter.Seq[[]int] {
	if re.guard != nil && (limit == 0 || limit > maxMatches) {
		limit = maxMatches + 1
	}
	return func(yield func([]int) bool) {
		parts := func(yield func(int, string) bool) { yield(0, s) }
		if re.goesByLine(s) {
			parts = re.likelyLines(s)
		}
		count := 0
		for start, part := range parts {
			if limit != 0 && count >= limit {
				return
			}
			for _, spans := range re.allSpans(part, max(limit-count, 0)) {
				count++
				if re.guard.refuses(errTooManyMatches, count > maxMatches) || !yield(shifted(spans, start)) {
					return
				}
			}
		}
	}
}

func shifted(spans []int, by int) []int {
	for i := range spans {
		if spans[i] >= 0 {
			spans[i] += by
		}
	}
	return spans
}

// cutAtLines cuts s into at most count pieces of about one size, each of whole lines.
func cutAtLines(s string, count int) (pieces []string) {
	for size := len(s) / count; len(pieces) < count-1 && size < len(s); {
		rest := strings.IndexByte(s[size:], '\n')
		if rest < 0 {
			break
		}
		end := size + rest + 1
		pieces, s = append(pieces, s[:end]), s[end:]
	}
	return append(pieces, s)
}
