package textfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Text from a web page, a chat or a word processor holds characters that look like syntax and are
// none. Ansible takes them as they are, and so does gplay, but it says what it has seen.

// ErrPasted is the cause of every warning in this file.
var ErrPasted = errors.New("pasted text")

const (
	spaces    = `\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}`
	invisible = `\x{ad}\x{200b}\x{200e}\x{200f}\x{2060}\x{feff}`
	quotes    = `“”‘’„«»`
	bullets   = `–—•−`
)

// A Pattern finds a misleading character, as its only group that matches.
type Pattern func() *regexp.Regexp

func pattern(alternatives ...string) Pattern {
	classes := strings.NewReplacer("SPACE", "["+spaces+"]", "INVISIBLE", "["+invisible+"]", "QUOTE", "["+quotes+"]", "BULLET", "["+bullets+"]")
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(classes.Replace(strings.Join(alternatives, "|"))) })
}

// Where a character misleads. Inside a sentence it is only typography.
var (
	// InName is for a key, or for a line that cannot be parsed.
	InName = pattern(`(SPACE|INVISIBLE)`, `^\s*(BULLET)\s`, `(?:^|[\s=\[{(,])(QUOTE)`, `^[\s-]*\w+(：)`)
	// InQuotedValue is for a YAML value in quotes.
	InQuotedValue = pattern(`(INVISIBLE)`)
	// InBareValue is for a YAML value with no quotes, which may be a key and a value that were not told
	// apart, or key=value pairs.
	InBareValue = pattern(`(INVISIBLE)`, `^(SPACE)`, `(SPACE)$`, `(?:^|\s)[a-z_][\w.-]*:(SPACE)`, `^-(SPACE)`, `(SPACE)(?:#|\w+=|--?[a-z])`,
		`^(QUOTE)(?:[^`+quotes+`]|’\w)*QUOTE$`, `\w=(QUOTE)`, `^(BULLET)\s`, `^[a-z_][a-z0-9_]*(：)`)
	// InPairs is for a line of an INI file, or key=value pairs on the command line.
	InPairs = pattern(`(INVISIBLE)`, `^(?:[^"']|"[^"]*"|'[^']*')*?(SPACE)`, `=\s*(QUOTE)`)
)

// Find returns a warning about the first misleading character in text, or nil.
func (p Pattern) Find(text string, at diag.Pos) *diag.Error {
	if value.ASCIIPrefix(text) == len(text) {
		return nil
	}
	groups := p().FindStringSubmatch(text)
	if groups == nil {
		return nil
	}
	found, _ := utf8.DecodeRuneInString(strings.Join(groups[1:], ""))
	name, is, remedy := "an invisible character", "part of the text", "Delete it."
	switch {
	case unicode.Is(unicode.Zs, found):
		name, is, remedy = "a no-break or other typographic space", "text and not a blank", "Type an ordinary space in its place."
	case strings.ContainsRune(quotes, found):
		name, is, remedy = "a typographic (smart) quote", "text and quotes nothing", `Type a straight quote, " or ', in its place.`
	case strings.ContainsRune(bullets, found):
		name, is, remedy = "a typographic dash or bullet", "text and starts no item", "Type a hyphen in its place."
	case found == '：':
		name, is, remedy = "a full-width colon", "text and ends no key", "Type a colon and a space in its place."
	case found == '\u200b' || found == '\u2060' || found == '\ufeff':
		name = "an invisible zero-width character"
	}
	return &diag.Error{At: at, Msg: fmt.Sprintf("%s (%U) is read as %s", name, found, is), Hint: remedy, Err: ErrPasted}
}

// Fence returns a warning if a line is the fence around a block of code in Markdown, or nil.
func Fence(line string, at diag.Pos) *diag.Error {
	if line = strings.TrimSpace(line); !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return nil
	}
	return &diag.Error{At: at, Msg: "a Markdown code fence is no part of this kind of file", Hint: "Delete it, and the one at the block's other end.", Err: ErrPasted}
}

var comment = lazy.Regexp(`\S[ \t]+(?:#|;(?:\s|$))`)

// Comment returns a warning if the value of a key in an INI file ends in what looks like a comment, or nil.
func Comment(key, text string, at diag.Pos) *diag.Error {
	if !strings.ContainsAny(text, "#;") || !comment().MatchString(text) {
		return nil
	}
	return &diag.Error{
		At: at, Msg: "the comment after the value of " + key + " is part of that value, as in Ansible",
		Hint: "Move it to a line of its own.", Err: ErrPasted,
	}
}
