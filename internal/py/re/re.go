// Package re is Python's re and fnmatch. Offsets are in bytes.
//
// A pattern runs on Go's linear-time engine wherever that gives Python's answer, and on a
// backtracking engine otherwise. The choice can depend on the subject: \b, for one, means the
// same in both only on ASCII text.
package re

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dlclark/regexp2/v2"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Flags are Python's, with the same values.
type Flags int

// The flags of Compile.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Verbose    Flags = 64
	ASCII      Flags = 256
)

// An anchoring is a way to apply a pattern.
type anchoring int

const (
	anywhere anchoring = iota
	atStart
	whole
	nonEmptyHere // at the given offset, and consuming something
	anchorings
)

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	*compiled
	guard *guard // nil outside Guarded
}

type compiled struct {
	source string
	translation
	outlined     func() outline
	linear       [anchorings]func() *regexp.Regexp // each gives nil if Go's engine cannot run the pattern
	backtracking [anchorings]func() (*regexp2.Regexp, error)
	sliced       [anchorings]func() (*regexp2.Regexp, error) // the same, for a guarded use
}

type cacheKey struct {
	pattern string
	flags   Flags
}

const maxCached = 4096

var (
	cache     sync.Map
	cacheSize atomic.Int64
)

// Compile is re.compile. It keeps recent patterns, so callers need not.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, flags}
	if re, ok := cache.Load(key); ok {
		return re.(*Regexp), nil
	}
	re, err := compile(pattern, flags)
	if err != nil {
		return nil, err
	}
	if cacheSize.Add(1)%maxCached == 0 {
		cache.Clear()
	}
	cache.Store(key, re)
	return re, nil
}

// MustCompile is Compile for a constant pattern.
func MustCompile(pattern string, flags Flags) *Regexp {
	re, err := Compile(pattern, flags)
	if err != nil {
		panic(err)
	}
	return re
}

func compile(pattern string, flags Flags) (*Regexp, error) {
	translated, err := translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	re := &Regexp{compiled: &compiled{source: pattern, translation: translated}}
	re.outlined = sync.OnceValue(func() outline { return translated.outline(pattern) })
	for how, frame := range [anchorings]string{`%s`, `\A(?:%s)`, `\A(?:%s)\z`, `\G(?:%s)(?!\G)`} {
		re.linear[how] = sync.OnceValue(func() *regexp.Regexp {
			if re.needsBacktracking {
				return nil
			}
			linear, _ := regexp.Compile(fmt.Sprintf(frame, re.linearSource)) // Fails on counts over 1000.
			return linear
		})
		re.backtracking[how] = sync.OnceValues(func() (*regexp2.Regexp, error) {
			return regexp2.Compile(fmt.Sprintf(frame, re.backtrackingSource), regexp2.OptionMaxBacktrackingStackSize(-1))
		})
		re.sliced[how] = sync.OnceValues(func() (*regexp2.Regexp, error) {
			return compileSliced(fmt.Sprintf(frame, re.backtrackingSource), firstSlice)
		})
	}
	if re.linear[anywhere]() == nil {
		if _, err := re.backtracking[anywhere](); err != nil {
			return nil, err
		}
	}
	return re, nil
}

// String returns the pattern.
func (re *Regexp) String() string { return re.source }

// NumGroups returns the number of capturing groups.
func (re *Regexp) NumGroups() int { return len(re.names) - 1 }

// GroupNames returns the name of each group from 0 on, or "" where it has none.
func (re *Regexp) GroupNames() []string { return slices.Clone(re.names) }

// GroupIndex returns the number of a named group, or -1.
func (re *Regexp) GroupIndex(name string) int {
	if name == "" {
		return -1
	}
	return slices.Index(re.names, name)
}

// Search returns the first match in s, or nil.
func (re *Regexp) Search(s string) *Match {
	if re.goesByLine(s) {
		return re.searchByLine(s)
	}
	if re.outlined().rulesOut(s) {
		return nil
	}
	return re.first(s, anywhere)
}

// Match returns the match at the start of s, or nil.
func (re *Regexp) Match(s string) *Match { return re.first(s, atStart) }

// FullMatch returns the match of all of s, or nil.
func (re *Regexp) FullMatch(s string) *Match { return re.first(s, whole) }

// linearFor returns the pattern on Go's engine, if that gives Python's answer for s.
func (re *Regexp) linearFor(s string, how anchoring) *regexp.Regexp {
	if re.usesDollar && strings.HasSuffix(s, "\n") || re.usesUnicodeClass && value.ASCIIPrefix(s) < len(s) {
		return nil
	}
	return re.linear[how]()
}

func (re *Regexp) first(s string, how anchoring) *Match {
	if linear := re.linearFor(s, how); linear != nil {
		if spans := linear.FindStringSubmatchIndex(s); spans != nil {
			return &Match{subject: s, spans: spans}
		}
		return nil
	}
	if re.guard.refuses(errSubjectTooLong, len(s) > maxBacktrackedText) {
		return nil
	}
	m, _ := re.backtrack(decode(s), how, 0)
	return m
}

// FindAll returns the first limit matches, or all if limit is 0, as finditer does.
func (re *Regexp) FindAll(s string, limit int) (matches []*Match) {
	for spans := range re.eachSpans(s, limit) {
		matches = append(matches, &Match{subject: s, spans: spans})
	}
	return matches
}

// allSpans runs an engine over the whole of s, for the first limit matches or all if limit is 0.
func (re *Regexp) allSpans(s string, limit int) (all [][]int) {
	// Go drops an empty match that follows another match; Python keeps it.
	if linear := re.linearFor(s, anywhere); linear != nil && !re.matchesEmpty {
		return linear.FindAllStringSubmatchIndex(s, cmp.Or(limit, -1))
	}
	if re.guard.refuses(errSubjectTooLong, len(s) > maxBacktrackedText) {
		return nil
	}
	text := decode(s)
	for at, wasEmpty := 0, false; limit == 0 || len(all) < limit; {
		var m *Match
		var end int
		if wasEmpty {
			m, end = re.backtrack(text, nonEmptyHere, at)
			at++
		}
		if m == nil && at <= len(text.runes) {
			m, end = re.backtrack(text, anywhere, at)
		}
		if m == nil || re.guard.refuses(errTooManyMatches, len(all) == maxMatches) {
			break
		}
		all = append(all, m.spans)
		at, wasEmpty = end, m.Start(0) == m.End(0)
	}
	return all
}

// Split is re.split: the text between matches, with each match's groups in between.
// A group that took no part gives "". A limit of 0 means no limit.
func (re *Regexp) Split(s string, limit int) []string {
	var parts []string
	at := 0
	for _, m := range re.FindAll(s, limit) {
		parts = append(append(parts, s[at:m.Start(0)]), m.Groups()...)
		at = m.End(0)
	}
	return append(parts, s[at:])
}

// decoded is a subject as the backtracking engine needs it.
type decoded struct {
	text    string
	runes   []rune
	offsets []int // of each rune, and of the end
}

func decode(s string) decoded {
	d := decoded{text: s, runes: make([]rune, 0, len(s)), offsets: make([]int, 0, len(s)+1)}
	for offset, r := range s {
		d.runes, d.offsets = append(d.runes, r), append(d.offsets, offset)
	}
	d.offsets = append(d.offsets, len(s))
	return d
}

// backtrack returns the first match from a rune index on, and the rune index of its end.
func (re *Regexp) backtrack(text decoded, how anchoring, from int) (*Match, int) {
	var found *regexp2.Match
	if re.guard != nil {
		found = re.findGuarded(text.runes, how, from)
	} else if engine, err := re.backtracking[how](); err == nil {
		found, _ = engine.FindRunesMatchStartingAt(text.runes, from) // with no time or stack limit set, it cannot fail
	}
	if found == nil {
		return nil, 0
	}
	m := &Match{subject: text.text, spans: slices.Repeat([]int{-1}, 2*len(re.names))}
	for i := range re.names {
		if group := found.GroupByNumber(i); group != nil && len(group.Captures) > 0 {
			m.spans[2*i], m.spans[2*i+1] = text.offsets[group.RuneIndex], text.offsets[group.RuneIndex+group.RuneLength]
		}
	}
	return m, found.RuneIndex + found.RuneLength
}

// Match is one match. Group 0 is the whole of it.
type Match struct {
	subject string
	spans   []int
}

// Start returns the offset at which a group starts, or -1 if it took no part.
func (m *Match) Start(group int) int { return m.spans[2*group] }

// End returns the offset at which a group ends, or -1 if it took no part.
func (m *Match) End(group int) int { return m.spans[2*group+1] }

// Group returns a group's text, or "" if it took no part.
func (m *Match) Group(group int) string {
	if m.Start(group) < 0 {
		return ""
	}
	return m.subject[m.Start(group):m.End(group)]
}

// Groups returns the text of every group from 1 on.
func (m *Match) Groups() []string {
	groups := make([]string, len(m.spans)/2-1)
	for i := range groups {
		groups[i] = m.Group(i + 1)
	}
	return groups
}

// Escape is re.escape.
func Escape(s string) string {
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}
