package re

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// On a text of this size Go's engine keeps every thread at once, which is many times slower than it is on a line.
const largeSubject = 64 << 10

// findAllLinear is FindAllStringSubmatchIndex, for a pattern that cannot match nothing. If it cannot leave its
// line, a large text is searched a line at a time, and only where a text stands that every match has.
func findAllLinear(linear *regexp.Regexp, s string, limit int) (all [][]int) {
	if len(s) < largeSubject {
		return linear.FindAllStringSubmatchIndex(s, limit)
	}
	parsed, err := syntax.Parse(linear.String(), syntax.Perl)
	if err != nil || !staysInLine(parsed) {
		return linear.FindAllStringSubmatchIndex(s, limit)
	}
	clue := rarest(requiredTexts(parsed), s[:largeSubject])
	for start := 0; start < len(s) && len(all) != limit; {
		ahead := strings.Index(s[start:], clue)
		if ahead < 0 {
			break
		}
		start += strings.LastIndexByte(s[start:start+ahead], '\n') + 1
		line, _, _ := strings.Cut(s[start:], "\n")
		for _, spans := range linear.FindAllStringSubmatchIndex(line, max(limit-len(all), -1)) {
			for i := range spans {
				if spans[i] >= 0 {
					spans[i] += start
				}
			}
			all = append(all, spans)
		}
		start += len(line) + 1
	}
	return all
}

// staysInLine reports whether a pattern can neither match a line's end nor tell a line from a whole text.
func staysInLine(p *syntax.Regexp) bool {
	switch p.Op {
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return false
	case syntax.OpLiteral:
		return !slices.Contains(p.Rune, '\n')
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(p.Rune, 2) {
			if bounds[0] <= '\n' && '\n' <= bounds[1] {
				return false
			}
		}
	}
	return !slices.ContainsFunc(p.Sub, func(part *syntax.Regexp) bool { return !staysInLine(part) })
}

// requiredTexts lists texts that every match holds.
func requiredTexts(p *syntax.Regexp) (texts []string) {
	switch {
	case p.Op == syntax.OpLiteral && p.Flags&syntax.FoldCase == 0 && !slices.Contains(p.Rune, '\ufffd'): // which any stray byte matches
		return []string{string(p.Rune)}
	case p.Op == syntax.OpConcat, p.Op == syntax.OpCapture, p.Op == syntax.OpPlus, p.Op == syntax.OpRepeat && p.Min > 0:
		for _, part := range p.Sub {
			texts = append(texts, requiredTexts(part)...)
		}
	}
	return texts
}

func rarest(texts []string, sample string) string {
	if len(texts) == 0 {
		return ""
	}
	return slices.MinFunc(texts, func(a, b string) int { return strings.Count(sample, a) - strings.Count(sample, b) })
}
