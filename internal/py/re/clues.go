package re

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/value"
)

// An outline says where a pattern cannot match, which is far quicker to find out than where it does.
type outline struct {
	clues  []clue
	inLine bool // no match is empty or has a line's end, and none can tell a line from a whole text
}

func (t translation) outline(pattern string) outline {
	// Of a set such as [^\W\da-zA-Z], one ASCII character may be left, which would pass for a clue.
	if t.needsBacktracking || t.usesUnicodeClass && strings.Contains(pattern, "[^") {
		return outline{}
	}
	parsed, err := syntax.Parse(t.linearSource, syntax.Perl)
	if err != nil {
		return outline{}
	}
	return outline{cluesOf(parsed), !t.matchesEmpty && staysInLine(parsed)}
}

func (o outline) rulesOut(s string) bool {
	return slices.ContainsFunc(o.clues, func(c clue) bool { return c.index(s) < 0 })
}

// rarestClue goes by a sample of the subject. With no clue, it gives one that is everywhere.
func (o outline) rarestClue(sample string) clue {
	if len(o.clues) == 0 {
		return clue{}
	}
	count := func(c clue) int { return strings.Count(strings.ToLower(sample), strings.ToLower(c.text)) }
	return slices.MinFunc(o.clues, func(a, b clue) int { return count(a) - count(b) })
}

// A clue is a text that every match holds.
type clue struct {
	text    string
	anyCase bool // the text is then ASCII
}

// index returns the first place in s at which the clue may stand, or -1.
func (c clue) index(s string) int {
	if !c.anyCase {
		return strings.Index(s, c.text)
	}
	const caseBit = 'a' - 'A'
	first := c.text[0] | caseBit
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf { // the Kelvin sign, for one, is a k
			return i
		}
		if s[i]|caseBit == first && strings.EqualFold(s[i:min(i+len(c.text), len(s))], c.text) {
			return i
		}
	}
	return -1
}

func cluesOf(p *syntax.Regexp) (clues []clue) {
	switch {
	case p.Op == syntax.OpLiteral && !slices.Contains(p.Rune, utf8.RuneError): // which any stray byte matches
		c := clue{string(p.Rune), p.Flags&syntax.FoldCase != 0}
		if !c.anyCase || value.ASCIIPrefix(c.text) == len(c.text) {
			return []clue{c}
		}
	case p.Op == syntax.OpConcat, p.Op == syntax.OpCapture, p.Op == syntax.OpPlus, p.Op == syntax.OpRepeat && p.Min > 0:
		for _, part := range p.Sub {
			clues = append(clues, cluesOf(part)...)
		}
	}
	return clues
}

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
