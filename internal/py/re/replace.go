package re

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Replacement is parsed replacement text, with its \1 and \g<name> references.
type Replacement struct {
	texts  []string // one more than groups, which stand between them
	groups []int
}

// Sub is re.subn: it replaces the first limit matches, or all if limit is 0, and counts them.
func (re *Regexp) Sub(replacement, s string, limit int) (result string, count int, err error) {
	parsed, err := re.Replacement(replacement)
	if err != nil {
		return "", 0, err
	}
	if limit == 0 && re.isWorthSharing(s) {
		pieces, count := re.replaceSideBySide(parsed, s)
		return strings.Join(pieces, ""), count, nil
	}
	result, count = re.replace(parsed, s, limit)
	if re.guard != nil && re.guard.err != nil {
		return "", 0, re.guard.err
	}
	return result, count, nil
}

// SubInPieces is Sub of all matches, for a caller that need not have the result in one string.
func (re *Regexp) SubInPieces(replacement, s string) (pieces []string, count int, err error) {
	if parsed, err := re.Replacement(replacement); err == nil && re.isWorthSharing(s) {
		pieces, count = re.replaceSideBySide(parsed, s)
		return pieces, count, nil
	}
	result, count, err := re.Sub(replacement, s, 0)
	return []string{result}, count, err
}

// Above this size, a text's lines are shared out among the processors.
const sharedSubject = 1 << 20

func (re *Regexp) isWorthSharing(s string) bool {
	return re.guard == nil && len(s) > sharedSubject && re.goesByLine(s)
}

func (re *Regexp) replaceSideBySide(r Replacement, s string) (pieces []string, count int) {
	pieces = cutAtLines(s, runtime.GOMAXPROCS(0))
	counts := make([]int, len(pieces))
	var replacing sync.WaitGroup
	for i, piece := range pieces {
		replacing.Go(func() { pieces[i], counts[i] = re.replace(r, piece, 0) })
	}
	replacing.Wait()
	for _, n := range counts {
		count += n
	}
	return pieces, count
}

func (re *Regexp) replace(r Replacement, s string, limit int) (result string, count int) {
	var b strings.Builder
	at := 0
	for spans := range re.eachSpans(s, limit) {
		m := Match{subject: s, spans: spans}
		if re.guard.refuses(value.ErrTooLong, b.Len()+r.length(&m) > value.MaxTextSize) {
			return "", 0
		}
		if count++; count == 1 {
			b.Grow(len(s) + len(s)/16)
		}
		b.WriteString(s[at:m.Start(0)])
		r.write(&b, &m)
		at = m.End(0)
	}
	if count == 0 || re.guard.refuses(value.ErrTooLong, b.Len()+len(s[at:]) > value.MaxTextSize) {
		return s, 0
	}
	b.WriteString(s[at:])
	return b.String(), count
}

// length returns that of a match's replacement.
func (r Replacement) length(m *Match) int {
	size := len(r.texts[0])
	for i, group := range r.groups {
		size += len(m.Group(group)) + len(r.texts[i+1])
	}
	return size
}

func (r Replacement) write(b *strings.Builder, m *Match) {
	b.WriteString(r.texts[0])
	for i, group := range r.groups {
		b.WriteString(m.Group(group))
		b.WriteString(r.texts[i+1])
	}
}

// Expand is Match.expand, for a match of the pattern that made r.
func (r Replacement) Expand(m *Match) string {
	var b strings.Builder
	r.write(&b, m)
	return b.String()
}

// Replacement parses replacement text for matches of re.
func (re *Regexp) Replacement(source string) (Replacement, error) {
	r := Replacement{texts: []string{""}}
	for {
		literal, rest, found := strings.Cut(source, `\`)
		r.texts[len(r.groups)] += literal
		if !found {
			return r, nil
		}
		text, group, size, err := re.replacementEscape(rest)
		if err != nil {
			return r, err
		}
		if group > re.NumGroups() {
			return r, fmt.Errorf("invalid group reference %d", group)
		}
		r.texts[len(r.groups)] += text
		if group >= 0 {
			r.texts, r.groups = append(r.texts, ""), append(r.groups, group)
		}
		source = rest[size:]
	}
}

// replacementEscape reads what follows a backslash: either text, or a group that is not -1.
func (re *Regexp) replacementEscape(rest string) (text string, group, size int, err error) {
	if rest == "" {
		return "", 0, 0, errors.New("bad escape (end of pattern)")
	}
	if r, size := octalEscape(rest, false); size > 0 {
		return string(r), -1, size, nil
	}
	if group, size := leadingNumber(rest, 10, 2); size > 0 {
		return "", group, size, nil
	}
	if i := strings.IndexByte(`abfnrtv\`, rest[0]); i >= 0 {
		return "\a\b\f\n\r\t\v\\"[i : i+1], -1, 1, nil
	}
	if inner, ok := strings.CutPrefix(rest, "g<"); ok {
		name, _, closed := strings.Cut(inner, ">")
		if !closed {
			return "", 0, 0, errors.New("missing >, unterminated name")
		}
		if group, err = strconv.Atoi(name); err != nil {
			group = re.GroupIndex(name)
		}
		if group < 0 {
			return "", 0, 0, fmt.Errorf("unknown group name '%s'", name)
		}
		return "", group, len("g<>") + len(name), nil
	}
	if isLetter(rune(rest[0])) {
		return "", 0, 0, fmt.Errorf(`bad escape \%c`, rest[0])
	}
	return `\`, -1, 0, nil
}

func isLetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

// leadingNumber reads up to limit digits.
func leadingNumber(s string, base, limit int) (n, size int) {
	for ; size < min(limit, len(s)); size++ {
		digit, err := strconv.ParseUint(s[size:size+1], base, 8)
		if err != nil {
			break
		}
		n = n*base + int(digit)
	}
	return n, size
}

// octalEscape reads the digits after a backslash, unless they refer to a group.
func octalEscape(s string, inClass bool) (r rune, size int) {
	n, size := leadingNumber(s, 8, 3)
	if size == 3 || size > 0 && (inClass || s[0] == '0') {
		return rune(n), size
	}
	return 0, 0
}
