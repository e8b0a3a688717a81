package re

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"unsafe"
)

// On a text of this size Go's engine keeps every thread at once, which is many times slower than it is on a line.
const largeSubject = 64 << 10

// goesByLine reports whether s is better searched a line at a time, and has the same matches then.
func (re *Regexp) goesByLine(s string) bool {
	return len(s) >= largeSubject && re.outlined().inLine
}

func (re *Regexp) searchByLine(s string) *Match {
	for spans := range re.eachSpans(s, 1) {
		return &Match{subject: s, spans: spans}
	}
	return nil
}

// SearchStream is Search for all that a reader gives. Where no match can span lines, it holds only a block of them at a
// time, and the match's offsets are those in its block.
func (re *Regexp) SearchStream(from io.Reader) (*Match, error) {
	const blockSize = 4 * largeSubject
	block := make([]byte, 0, bytes.MinRead)
	for {
		n, err := io.ReadFull(from, block[len(block):cap(block)])
		if block = block[:len(block)+n]; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return re.Search(string(block)), nil
		} else if err != nil {
			return nil, err
		}
		end := bytes.LastIndexByte(block, '\n') + 1
		if len(block) < blockSize || end == 0 || !re.outlined().inLine {
			block = slices.Grow(block, len(block))
		} else if match := re.Search(unsafe.String(&block[0], end)); match != nil {
			return match, nil // the block is not written again
		} else {
			block = block[:copy(block, block[end:])]
		}
	}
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
		spansIn := re.allSpans
		if re.goesByLine(s) {
			parts, spansIn = re.likelyLines(s), re.lineMatcher()
		}
		count := 0
		for start, part := range parts {
			if limit != 0 && count >= limit {
				return
			}
			for _, spans := range spansIn(part, max(limit-count, 0)) {
				count++
				if re.guard.refuses(errTooManyMatches, count > maxMatches) || !yield(shifted(spans, start)) {
					return
				}
			}
		}
	}
}

// lineMatcher returns allSpans for lines, whose answer lasts until the next call. Most lines have one match, and
// to ask Go's engine for all would make several times their size in garbage.
func (re *Regexp) lineMatcher() func(line string, limit int) [][]int {
	outline, only := re.outlined(), make([][]int, 1)
	return func(line string, limit int) [][]int {
		if linear := re.linearFor(line, anywhere); linear != nil && len(outline.clues) > 0 {
			if only[0] = linear.FindStringSubmatchIndex(line); only[0] == nil {
				return nil
			} else if outline.rulesOut(line[only[0][1]:]) {
				return only
			}
		}
		return re.allSpans(line, limit)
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
