package re

import (
	"strings"
	"unicode"

	"github.com/gplay-project/gplay/internal/base/value"
)

// escape reads what follows a backslash outside a character class.
func (t *translator) escape() piece {
	if members, negated, ok := t.shorthand(); ok {
		if negated {
			return members.within("[^", "]")
		}
		return members.within("[", "]")
	}
	switch {
	case t.accept("A"):
		return anchorPiece(`\A`, `\A`)
	case t.accept("Z"), t.accept("z"):
		return anchorPiece(`\z`, `\z`)
	case t.accept("b"):
		return t.boundary(`\b`, `(?:(?<=W)(?!W)|(?<!W)(?=W))`)
	case t.accept("B"):
		return t.boundary(`\B`, `(?:(?<=W)(?=W)|(?<!W)(?!W))`)
	}
	if _, size := octalEscape(t.rest, false); size == 0 {
		if group, size := leadingNumber(t.rest, 10, 2); size > 0 {
			t.rest = t.rest[size:]
			return t.backreference(group)
		}
	}
	return literal(t.escapedRune())
}

// boundary spells a word boundary out, since the backtracking engine has its own idea of a word.
func (t *translator) boundary(linear, lookarounds string) piece {
	return anchorPiece(linear, strings.ReplaceAll(lookarounds, "W", "["+t.members('w').backtracking+"]"))
}

// shorthand reads one of d, s, w and their capitals, and gives the inside of a class for it.
func (t *translator) shorthand() (members piece, negated, ok bool) {
	if t.rest == "" || strings.IndexByte("dswDSW", t.rest[0]) < 0 {
		return piece{}, false, false
	}
	r := t.next()
	return t.members(unicode.ToLower(r)), unicode.IsUpper(r), true
}

func (t *translator) members(kind rune) piece {
	p := piece{linear: `0-9A-Za-z_`, backtracking: `\p{L}\p{N}_`}
	switch {
	case kind == 'd':
		p = piece{linear: `0-9`, backtracking: `\p{Nd}`}
	case kind == 's' && t.flags&ASCII != 0:
		p.linear = `\t-\r `
	case kind == 's':
		p = piece{linear: `\t-\r\x1c-\x20`, backtracking: `\t-\r\x1c-\x20\x85\p{Z}`}
	}
	if t.flags&ASCII != 0 {
		return both(p.linear)
	}
	t.usesUnicodeClass = true
	return p
}

// escapedRune reads an escape that stands for one character.
func (t *translator) escapedRune() rune {
	if t.rest == "" {
		t.fail("bad escape (end of pattern)")
		return 0
	}
	if r, size := octalEscape(t.rest, true); size > 0 {
		t.rest = t.rest[size:]
		return r
	}
	r := t.next()
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i >= 0 {
		n, size := leadingNumber(t.rest, 16, 2<<i)
		if t.rest = t.rest[size:]; size < 2<<i || n > unicode.MaxRune {
			t.fail(`incomplete escape \%c`, r)
		}
		return rune(n)
	}
	if isLetter(r) || r == '8' || r == '9' {
		t.fail(`bad escape \%c`, r)
	}
	return r
}

// class reads a character class after its opening bracket.
func (t *translator) class() piece {
	negated := t.accept("^")
	var listed piece
	var complements []piece // from \D, \S and \W, which no class can list
	for first := true; first || !t.accept("]"); first = false {
		if t.rest == "" {
			return t.fail("unterminated character set")
		}
		item, complement := t.classItem()
		if complement {
			complements = append(complements, item)
		} else {
			listed.linear += item.linear
			listed.backtracking += item.backtracking
		}
	}
	if len(complements) == 0 && negated {
		return listed.within("[^", "]")
	} else if len(complements) == 0 {
		return listed.within("[", "]")
	}
	t.needsBacktracking = true
	choices := value.Map(complements, func(c piece) string { return "[^" + c.backtracking + "]" })
	if listed.backtracking != "" {
		choices = append(choices, "["+listed.backtracking+"]")
	}
	if negated {
		return both("(?:(?!" + strings.Join(choices, "|") + ")(?s:.))")
	}
	return both("(?>" + strings.Join(choices, "|") + ")")
}

func (t *translator) classItem() (item piece, complement bool) {
	startsRange := func() bool { return len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']' }
	low := t.next()
	if low == '\\' {
		if members, negated, ok := t.shorthand(); ok {
			if startsRange() {
				t.fail("bad character range")
			}
			return members, negated
		}
		low = t.escapedRune()
	}
	if !startsRange() {
		return literal(low), false
	}
	t.next()
	high := t.next()
	if high == '\\' {
		high = t.escapedRune()
	}
	if high < low {
		t.fail("bad character range %c-%c", low, high)
	}
	return both(literal(low).linear + "-" + literal(high).linear), false
}
