package re

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNesting = 200

// A translation is a Python pattern in the syntax of both engines.
type translation struct {
	linearSource, backtrackingSource string
	names                            []string // of each group, "" if it has none

	needsBacktracking bool
	usesDollar        bool // $ also matches before a final newline, which Go cannot say
	usesUnicodeClass  bool // linearSource is right for ASCII subjects only
	matchesEmpty      bool
}

// A piece is a translated part of a pattern.
type piece struct {
	linear, backtracking string
	canBeEmpty           bool
	isAnchor             bool
}

func both(text string) piece { return piece{linear: text, backtracking: text} }

func anchorPiece(linear, backtracking string) piece {
	return piece{linear: linear, backtracking: backtracking, canBeEmpty: true, isAnchor: true}
}

func (p piece) within(open, end string) piece {
	return piece{linear: open + p.linear + end, backtracking: open + p.backtracking + end, canBeEmpty: p.canBeEmpty}
}

// A translator is a recursive-descent parser. After an error it is at the end of its input.
type translator struct {
	translation
	pattern, rest string
	flags         Flags
	depth         int
	err           error
}

func translate(pattern string, flags Flags) (translation, error) {
	t := translator{pattern: pattern, rest: pattern, flags: flags}
	t.names = []string{""}
	p := t.alternatives()
	if t.rest != "" {
		t.fail("unbalanced parenthesis")
	}
	if t.flags&IgnoreCase != 0 {
		p = p.within("(?i:", ")")
	}
	t.linearSource, t.backtrackingSource, t.matchesEmpty = p.linear, p.backtracking, p.canBeEmpty
	return t.translation, t.err
}

func (t *translator) fail(format string, args ...any) piece {
	if t.err == nil {
		position := utf8.RuneCountInString(t.pattern[:len(t.pattern)-len(t.rest)])
		t.err = fmt.Errorf("%s at position %d", fmt.Sprintf(format, args...), position)
	}
	t.rest = ""
	return piece{}
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) until(end string) string {
	text, rest, found := strings.Cut(t.rest, end)
	if t.rest = rest; !found {
		t.fail("missing %s, unterminated name or comment", end)
	}
	return text
}

func (t *translator) alternatives() piece {
	all := t.sequence()
	for t.accept("|") {
		other := t.sequence()
		all.linear += "|" + other.linear
		all.backtracking += "|" + other.backtracking
		all.canBeEmpty = all.canBeEmpty || other.canBeEmpty
	}
	return all
}

func (t *translator) sequence() piece {
	var linear, backtracking strings.Builder
	canBeEmpty := true
	for t.skipComments(); t.rest != "" && t.rest[0] != '|' && t.rest[0] != ')'; t.skipComments() {
		p := t.repeated(t.atom())
		linear.WriteString(p.linear)
		backtracking.WriteString(p.backtracking)
		canBeEmpty = canBeEmpty && p.canBeEmpty
	}
	return piece{linear: linear.String(), backtracking: backtracking.String(), canBeEmpty: canBeEmpty}
}

func (t *translator) skipComments() {
	for {
		if t.flags&Verbose != 0 {
			if t.rest = strings.TrimLeft(t.rest, " \t\n\r\v\f"); t.accept("#") {
				_, t.rest, _ = strings.Cut(t.rest, "\n")
				continue
			}
		}
		if !t.accept("(?#") {
			return
		}
		t.until(")")
	}
}

// quantifier reads a repeat count, if one is next.
func (t *translator) quantifier() (text string, least int) {
	switch {
	case t.accept("*"):
		return "*", 0
	case t.accept("+"):
		return "+", 1
	case t.accept("?"):
		return "?", 0
	case !strings.HasPrefix(t.rest, "{"):
		return "", 0
	}
	inner, rest, closed := strings.Cut(t.rest[1:], "}")
	low, high, ranged := strings.Cut(inner, ",")
	if !closed || inner == "" || strings.Trim(low+high, "0123456789") != "" {
		return "", 0
	}
	t.rest = rest
	least, _ = strconv.Atoi(low)
	most, _ := strconv.Atoi(high)
	switch {
	case max(least, most) >= 1<<31-1:
		t.fail("the repetition number is too large")
	case !ranged:
		return fmt.Sprintf("{%d}", least), least
	case high == "":
		return fmt.Sprintf("{%d,}", least), least
	case most < least:
		t.fail("min repeat greater than max repeat")
	}
	return fmt.Sprintf("{%d,%d}", least, most), least
}

func (t *translator) repeated(p piece) piece {
	t.skipComments()
	count, least := t.quantifier()
	if count == "" {
		return p
	}
	if p.isAnchor {
		return t.fail("nothing to repeat")
	}
	// The engines differ on what a loop captures in a round that consumes nothing.
	t.needsBacktracking = t.needsBacktracking || p.canBeEmpty && count != "?"
	p = p.within("", count)
	p.canBeEmpty = p.canBeEmpty || least == 0
	if t.accept("?") {
		p = p.within("", "?")
	} else if t.accept("+") {
		t.needsBacktracking = true
		p = p.within("(?>", ")")
	}
	if again, _ := t.quantifier(); again != "" {
		return t.fail("multiple repeat")
	}
	return p
}

func (t *translator) atom() piece {
	start := t.rest
	if count, _ := t.quantifier(); count != "" {
		t.rest = start
		return t.fail("nothing to repeat")
	}
	switch r := t.next(); {
	case r == '(':
		return t.group()
	case r == '[':
		return t.class()
	case r == '\\':
		return t.escape()
	case r == '.' && t.flags&DotAll != 0:
		return both("(?s:.)")
	case r == '.':
		return both(".")
	case (r == '^' || r == '$') && t.flags&Multiline != 0:
		return anchorPiece("(?m:"+string(r)+")", "(?m:"+string(r)+")")
	case r == '^':
		return anchorPiece(`\A`, `\A`)
	case r == '$':
		t.usesDollar = true
		return anchorPiece(`\z`, `\Z`)
	default:
		return literal(r)
	}
}

func literal(r rune) piece {
	if r < utf8.RuneSelf && !isLetter(r) && !unicode.IsDigit(r) {
		return both(fmt.Sprintf(`\x%02x`, r))
	}
	return both(string(r))
}

func (t *translator) group() piece {
	if t.depth++; t.depth > maxNesting {
		return t.fail("groups are nested too deeply")
	}
	defer func() { t.depth-- }()
	switch {
	case !t.accept("?"):
		t.names = append(t.names, "")
		return t.body("(")
	case t.accept("P<"):
		name := t.until(">")
		if !isIdentifier(name) || slices.Contains(t.names, name) {
			return t.fail("bad or repeated group name '%s'", name)
		}
		t.names = append(t.names, name)
		return t.body("(")
	case t.accept("P="):
		return t.backreference(t.groupNamed(t.until(")")))
	case t.accept("("):
		t.needsBacktracking = true
		condition := t.groupNamed(t.until(")"))
		p := t.body(fmt.Sprintf("(?(%d)", condition))
		p.canBeEmpty = true
		return p
	}
	for _, kind := range []string{"=", "!", "<=", "<!", ">"} {
		if t.accept(kind) {
			t.needsBacktracking = true
			p := t.body("(?" + kind)
			p.canBeEmpty = true
			return p
		}
	}
	return t.flagGroup()
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

func (t *translator) groupNamed(name string) int {
	group, err := strconv.Atoi(name)
	if err != nil {
		group = slices.Index(t.names, name)
	}
	if group <= 0 {
		t.fail("unknown group name '%s'", name)
	}
	return group
}

func (t *translator) backreference(group int) piece {
	if group >= len(t.names) {
		return t.fail("invalid group reference %d", group)
	}
	t.needsBacktracking = true
	return piece{backtracking: fmt.Sprintf(`(?:\%d)`, group), canBeEmpty: true}
}

func (t *translator) body(open string) piece {
	p := t.alternatives()
	if !t.accept(")") {
		return t.fail("missing ), unterminated subpattern")
	}
	return p.within(open, ")")
}

// flagGroup reads (?flags) or (?flags-flags:...). Python before 3.11 takes the first form anywhere.
func (t *translator) flagGroup() piece {
	outer, on := t.flags, true
	for t.rest != "" {
		r := t.next()
		i := strings.IndexRune("imsxau", r)
		switch {
		case r == ')' && on:
			return anchorPiece("", "")
		case r == ':':
			open := "(?-i:"
			if (t.flags^outer)&IgnoreCase == 0 {
				open = "(?:"
			} else if t.flags&IgnoreCase != 0 {
				open = "(?i:"
			}
			defer func() { t.flags = outer }()
			return t.body(open)
		case r == '-' && on:
			on = false
		case i < 0:
			return t.fail("unknown extension ?%c", r)
		default:
			flag := []Flags{IgnoreCase, Multiline, DotAll, Verbose, ASCII, 0}[i]
			if t.flags &^= flag; on {
				t.flags |= flag
			}
		}
	}
	return t.fail("unexpected end of pattern")
}
