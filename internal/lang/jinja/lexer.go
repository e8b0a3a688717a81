package jinja

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
)

type tokenKind uint8

const (
	tokenEOF tokenKind = iota
	tokenText
	tokenPrintStart
	tokenPrintEnd
	tokenBlockStart
	tokenBlockEnd
	tokenName
	tokenString
	tokenNumber
	tokenOperator
)

type token struct {
	text       string // a string's is its value, with escapes applied
	start, end int32  // offsets in the source
	line       int32
	kind       tokenKind
}

// A lexer splits a whole source into tokens. Like the parser, it reports an error by panicking
// with a *diag.Error, which compile recovers.
type lexer struct {
	*Syntax
	source   string
	pos      int
	tokens   []token
	line     int // the line of offset counted
	counted  int
	comments bool // # starts a comment, as in Python
}

func (l *lexer) add(kind tokenKind, text string, start, end int) {
	l.line += strings.Count(l.source[l.counted:start], "\n")
	l.counted = start
	l.tokens = append(l.tokens, token{text, int32(start), int32(end), int32(l.line), kind})
}

// errorAt describes a problem, quoting the text around offset.
func (l *lexer) errorAt(offset int, format string, args ...any) *diag.Error {
	err := diag.Syntaxf(l.position(1+strings.Count(l.source[:offset], "\n")), format, args...)
	const margin = 60
	start, end := strings.LastIndexByte(l.source[:offset], '\n')+1, len(l.source)
	if i := strings.IndexByte(l.source[offset:], '\n'); i >= 0 {
		end = offset + i
	}
	if text := strings.TrimSpace(l.source[max(start, offset-margin):min(end, offset+margin)]); text != "" {
		err.Msg += " in `" + strings.ToValidUTF8(text, "") + "`"
	}
	return err
}

type opener uint8

const (
	opensPrint opener = iota
	opensBlock
	opensComment
	opensLineStatement
	opensLineComment
	opensNothing
)

// nextOpener finds the next opening delimiter. Of two at one place, the longer wins.
func (l *lexer) nextOpener() (at, size int, kind opener) {
	marks := [...]string{l.VariableStart, l.BlockStart, l.CommentStart, l.LineStatementPrefix, l.LineCommentPrefix}
	var first [256]bool
	for _, mark := range marks {
		if mark != "" {
			first[mark[0]] = true
		}
	}
	for at = l.pos; at < len(l.source); at++ {
		if !first[l.source[at]] {
			continue
		}
		for i, mark := range marks {
			if len(mark) > size && strings.HasPrefix(l.source[at:], mark) && (opener(i) != opensLineStatement || l.startsLine(at)) {
				size, kind = len(mark), opener(i)
			}
		}
		if size > 0 {
			return at, size, kind
		}
	}
	return at, 0, opensNothing
}

// startsLine reports whether only blanks come before offset on its line.
func (l *lexer) startsLine(offset int) bool {
	before := strings.TrimRight(l.source[:offset], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func (l *lexer) skip(prefix string) bool {
	if !strings.HasPrefix(l.source[l.pos:], prefix) {
		return false
	}
	l.pos += len(prefix)
	return true
}

func (l *lexer) skipSpace() {
	l.pos = len(l.source) - len(strings.TrimLeftFunc(l.source[l.pos:], unicode.IsSpace))
}

// skipLine stops before the line break.
func (l *lexer) skipLine() {
	rest, _, _ := strings.Cut(l.source[l.pos:], "\n")
	l.pos += len(rest)
}

func (l *lexer) lexTemplate() {
	for {
		at, size, kind := l.nextOpener()
		l.lexText(at, size, kind)
		switch kind {
		case opensNothing:
			return
		case opensPrint:
			l.add(tokenPrintStart, l.VariableStart, at, l.pos)
			l.lexTag(tokenPrintEnd, l.VariableEnd)
		case opensBlock:
			if !l.lexRaw(at) {
				l.add(tokenBlockStart, l.BlockStart, at, l.pos)
				l.lexTag(tokenBlockEnd, l.BlockEnd)
			}
		case opensLineStatement:
			l.add(tokenBlockStart, l.LineStatementPrefix, at, l.pos)
			l.lexTag(tokenBlockEnd, "\n")
		case opensComment:
			l.lexComment(at)
		case opensLineComment:
			l.skipLine()
		}
	}
}

// lexText takes the text before the delimiter at offset at, then the delimiter with its sign.
func (l *lexer) lexText(at, size int, kind opener) {
	start, text := l.pos, l.source[l.pos:at]
	l.pos = at + size
	switch {
	case kind == opensNothing:
	case kind == opensLineStatement || kind == opensLineComment:
		text = strings.TrimRight(text, " \t")
	case l.skip("-"):
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	case l.skip("+"):
	case l.LstripBlocks && kind != opensPrint && l.startsLine(at):
		text = strings.TrimRight(text, " \t")
	}
	if text != "" {
		l.add(tokenText, l.withNewlines(text), start, at)
	}
}

func (l *lexer) withNewlines(text string) string {
	return strings.ReplaceAll(text, "\n", cmp.Or(l.Newline, "\n"))
}

// skipCloser takes a closing delimiter with its sign, and the space that it trims.
func (l *lexer) skipCloser(closer string, isBlock, trimNewline bool) bool {
	start := l.pos
	switch {
	case l.skip(closer):
		if trimNewline {
			l.skip("\n")
		}
	case l.skip("-") && l.skip(closer):
		l.skipSpace()
	case l.pos == start && isBlock && l.skip("+") && l.skip(closer):
	default:
		l.pos = start
		return false
	}
	return true
}

func (l *lexer) lexComment(at int) {
	i := strings.Index(l.source[l.pos:], l.CommentEnd)
	if i < 0 {
		panic(l.errorAt(at, "Missing end of comment tag").WithHint("If this is no comment, put it between {% raw %} and {% endraw %}."))
	}
	if l.pos += i; i > 0 && (l.source[l.pos-1] == '-' || l.source[l.pos-1] == '+') {
		l.pos--
	}
	l.skipCloser(l.CommentEnd, true, l.TrimBlocks)
}

// skipLoneTag takes the rest of a tag that holds only word.
func (l *lexer) skipLoneTag(word string, trimNewline bool) bool {
	start := l.pos
	if l.skipSpace(); l.skip(word) {
		if l.skipSpace(); l.skipCloser(l.BlockEnd, true, trimNewline) {
			return true
		}
	}
	l.pos = start
	return false
}

func (l *lexer) lexRaw(at int) bool {
	if !l.skipLoneTag("raw", false) {
		return false
	}
	for start := l.pos; ; {
		i := strings.Index(l.source[l.pos:], l.BlockStart)
		if i < 0 {
			panic(l.errorAt(at, "Missing end of raw directive"))
		}
		tag := l.pos + i
		l.pos = tag + len(l.BlockStart)
		_ = l.skip("-") || l.skip("+")
		if l.skipLoneTag("endraw", l.TrimBlocks) {
			end := l.pos
			l.pos = start
			l.lexText(tag, len(l.BlockStart), opensBlock)
			l.pos = end
			return true
		}
	}
}

// lexTag takes the inside of a tag and its closer. With no closer, it runs to the end of the source.
func (l *lexer) lexTag(end tokenKind, closer string) {
	isBlock, isLine := end == tokenBlockEnd, closer == "\n"
	for depth := 0; l.pos < len(l.source); {
		start := l.pos
		if depth == 0 && closer != "" && l.skipCloser(closer, isBlock, isBlock && !isLine && l.TrimBlocks) {
			l.add(end, closer, start, start)
			return
		}
		switch r, size := utf8.DecodeRuneInString(l.source[start:]); {
		case unicode.IsSpace(r):
			l.pos += size
		case r == '#' && l.comments:
			l.skipLine()
		case r == '\'' || r == '"':
			escapes := l.Escapes
			if isBlock {
				escapes = PythonEscapes
			}
			l.lexString(byte(r), escapes)
		case l.comments && (r == '.' || unicode.IsDigit(r)) && pythonFloat().MatchString(l.source[start:]):
			l.pos += len(pythonFloat().FindString(l.source[start:]))
			l.add(tokenNumber, l.source[start:l.pos], start, l.pos)
		case r >= '0' && r <= '9':
			l.lexNumber()
		case isWordRune(r):
			l.pos = len(l.source) - len(strings.TrimLeftFunc(l.source[start:], isWordRune))
			l.add(tokenName, l.source[start:l.pos], start, l.pos)
		default:
			depth = max(depth+l.lexOperator(r), 0)
		}
	}
	if isLine {
		l.add(end, closer, l.pos, l.pos)
	}
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// lexOperator returns the change in the depth of brackets.
func (l *lexer) lexOperator(r rune) int {
	start := l.pos
	switch l.source[start:min(start+2, len(l.source))] {
	case "//", "**", "==", "!=", "<=", ">=":
		l.pos += 2
	default:
		if !strings.ContainsRune("+-/*%~[](){}<>=.:|,;", r) {
			err := l.errorAt(start, "unexpected char %s", value.Repr(string(r)))
			if pasted := textfile.InName.Find(string(r), diag.Pos{}); pasted != nil {
				panic(err.WithHint("Here " + pasted.Error()))
			}
			panic(err.WithHint(map[rune]string{'&': "Write 'and'.", '!': "Write 'not'."}[r]))
		}
		l.pos++
	}
	l.add(tokenOperator, l.source[start:l.pos], start, l.pos)
	switch r {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// skipDigits takes digits, which single underscores may separate.
func (l *lexer) skipDigits(digits string) bool {
	isDigit := func(i int) bool { return i < len(l.source) && strings.IndexByte(digits, l.source[i]) >= 0 }
	start := l.pos
	for isDigit(l.pos) || l.pos > start && isDigit(l.pos+1) && l.source[l.pos] == '_' {
		l.pos++
	}
	return l.pos > start
}

// pythonFloat matches a number with a point, which in Python needs a digit on one side only.
var pythonFloat = lazy.Regexp(`^(?:\d[\d_]*\.(?:\d[\d_]*)?|\.\d[\d_]*)(?:[eE][-+]?\d+)?`)

func (l *lexer) lexNumber() {
	const decimal = "0123456789"
	start := l.pos
	l.skipDigits(decimal)
	whole := l.pos
	end := whole
	switch {
	case l.source[start:whole] == "0" && whole < len(l.source) && strings.IndexByte("xXoObB", l.source[whole]) >= 0:
		if l.pos++; l.skipDigits(decimal + "abcdefABCDEF") {
			end = l.pos
		}
	case start > 0 && l.source[start-1] == '.': // list.0.1 has two indexes and no fraction
	default:
		if l.skip(".") && l.skipDigits(decimal) {
			end = l.pos
		}
		if l.pos = end; l.skip("e") || l.skip("E") {
			_ = l.skip("-") || l.skip("+")
			if l.skipDigits(decimal) {
				end = l.pos
			}
		}
	}
	l.pos = end
	l.add(tokenNumber, l.source[start:end], start, end)
}

// parseNumber reads a number token. It returns nil for what Python refuses, such as 007.
func parseNumber(text string) any {
	text = strings.ReplaceAll(text, "_", "")
	if isDigits(text) && text[0] == '0' && strings.Trim(text, "0") != "" {
		return nil
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if n, ok := new(big.Int).SetString(text, 0); ok {
		return value.Int(n)
	}
	if f, ok := parseFloat(text); ok {
		return f
	}
	return nil
}

func (l *lexer) lexString(quote byte, escapes Escapes) {
	start := l.pos
	for l.pos++; l.pos < len(l.source) && l.source[l.pos] != quote; l.pos++ {
		if l.source[l.pos] == '\\' && escapes != NoEscapes {
			l.pos++
		}
	}
	if l.pos >= len(l.source) {
		panic(l.errorAt(start, "unexpected char %s: the string is never closed", value.Repr(string(quote))))
	}
	text := l.withNewlines(l.source[start+1 : l.pos])
	l.pos++
	if escapes == PythonEscapes {
		var ok bool
		if text, ok = unescape(text); !ok {
			panic(l.errorAt(start, `truncated \x, \u or \U escape`))
		}
	}
	l.add(tokenString, text, start, l.pos)
}

// unescape applies Python's backslash escapes. One that Python does not know stays as it is.
func unescape(text string) (string, bool) {
	if !strings.Contains(text, `\`) {
		return text, true
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		b.WriteString(before)
		if !found || rest == "" {
			return b.String(), !found
		}
		text = rest[1:]
		switch c := rest[0]; {
		case c == '\n':
		case strings.IndexByte(`\'"abfnrtv`, c) >= 0:
			b.WriteByte("\\'\"\a\b\f\n\r\t\v"[strings.IndexByte(`\'"abfnrtv`, c)])
		case c >= '0' && c <= '7':
			size := min(3, len(rest)-len(strings.TrimLeft(rest, "01234567")))
			code, _ := strconv.ParseUint(rest[:size], 8, 32)
			b.WriteRune(rune(code))
			text = rest[size:]
		case c == 'x' || c == 'u' || c == 'U':
			size := 2 << strings.IndexByte("xuU", c)
			code, err := strconv.ParseUint(text[:min(size, len(text))], 16, 32)
			if err != nil || len(text) < size {
				return "", false
			}
			b.WriteRune(rune(code))
			text = text[size:]
		default:
			b.WriteByte('\\')
			text = rest
		}
	}
}
