package yaml

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A writer lays out indicators and scalars, and folds long lines.
type writer struct {
	Style
	out        strings.Builder
	column     int
	indent     int  // -1 outside any collection
	afterSpace bool // the next token needs no space before it
	inIndent   bool // the line so far holds only blanks and block indicators
	openEnded  bool // the last scalar keeps its final line breaks, so the document needs an end mark
}

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029
}

// isPrintable is libyaml's rule, which leaves out tabs and everything beyond 16 bits.
func isPrintable(r rune) bool {
	return r == '\n' || r >= ' ' && r <= '~' || r >= 0xa0 && r <= 0xfffd && r != 0xfeff
}

// allowedStyles says which styles can hold some text. Double quotes hold anything.
type allowedStyles struct{ flowPlain, blockPlain, singleQuoted, block bool }

func stylesFor(text string, ascii bool) allowedStyles {
	if text == "" {
		return allowedStyles{singleQuoted: true}
	}
	allowed := allowedStyles{true, true, true, text[len(text)-1] != ' '}
	if !allowed.block || strings.IndexByte(" #,[]{}&*!|>'\"%@`", text[0]) >= 0 ||
		text == "-" || text == "?" || strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "? ") ||
		strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") ||
		strings.HasSuffix(text, ":") || strings.Contains(text, ": ") || strings.Contains(text, " #") {
		allowed.blockPlain = false
	}
	var previous rune
	for _, r := range text {
		switch {
		case !isPrintable(r), ascii && r >= utf8.RuneSelf, previous == ' ' && isBreak(r):
			return allowedStyles{}
		case isBreak(r):
			allowed.blockPlain = false
		case r == ' ' && isBreak(previous):
			allowed.singleQuoted = false
		}
		previous = r
	}
	allowed.flowPlain = allowed.blockPlain && !strings.ContainsAny(text, ",?[]{}:")
	return allowed
}

func (w *writer) put(r rune) {
	w.out.WriteRune(r)
	w.column++
	w.afterSpace, w.inIndent = false, false
}

func (w *writer) putText(text string) {
	for _, r := range text {
		w.put(r)
	}
}

func (w *writer) putBreak(r rune) {
	w.out.WriteRune(r)
	w.column = 0
	w.afterSpace, w.inIndent = true, true
}

func (w *writer) indicator(text string, spaced bool) {
	if spaced && !w.afterSpace {
		w.put(' ')
	}
	w.putText(text)
}

// blockIndicator starts a line with "-", "?" or ":", after which a collection may begin on the same line.
func (w *writer) blockIndicator(text string) {
	w.newLine()
	w.indicator(text, true)
	w.inIndent = true
}

// newLine moves to the current indent, on a fresh line unless this one has room.
func (w *writer) newLine() {
	indent := max(w.indent, 0)
	if !w.inIndent || w.column > indent || w.column == indent && !w.afterSpace {
		w.putBreak('\n')
	}
	for w.column < indent {
		w.put(' ')
	}
	w.afterSpace, w.inIndent = true, true
}

// foldsAt reports whether text[i] is a lone space, past the width, that a line break can stand for.
func (w *writer) foldsAt(text string, i int) bool {
	return w.column > w.Width && text[i] == ' ' && i > 0 && i < len(text)-1 && text[i-1] != ' ' && text[i+1] != ' '
}

func (w *writer) plain(text string, fold bool) {
	w.indicator("", true)
	for i, r := range text {
		if fold && w.foldsAt(text, i) {
			w.newLine()
		} else {
			w.put(r)
		}
	}
}

func (w *writer) singleQuoted(text string, fold bool) {
	w.indicator("'", true)
	afterBreak := false
	for i, r := range text {
		switch {
		case fold && w.foldsAt(text, i):
			w.newLine()
		case isBreak(r):
			if !afterBreak && r == '\n' { // A lone line break would be read as a space.
				w.putBreak(r)
			}
			w.putBreak(r)
		default:
			if afterBreak {
				w.newLine()
			}
			if r == '\'' {
				w.put(r)
			}
			w.put(r)
		}
		afterBreak = isBreak(r)
	}
	if afterBreak {
		w.newLine()
	}
	w.put('\'')
}

func (w *writer) doubleQuoted(text string, fold bool) {
	w.indicator(`"`, true)
	for i, r := range text {
		switch {
		case !isPrintable(r), w.ASCII && r >= utf8.RuneSelf, isBreak(r), r == '"', r == '\\':
			w.putText(escape(r))
		case fold && r == ' ' && w.column > w.Width && i > 0 && i < len(text)-1 && text[i-1] != ' ':
			w.newLine()
			if text[i+1] == ' ' {
				w.put('\\')
			}
		default:
			w.put(r)
		}
	}
	w.put('"')
}

func escape(r rune) string {
	for i, named := range []rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u00a0\u2028\u2029") {
		if r == named {
			return `\` + `0abtnvfre"\N_LP`[i:i+1]
		}
	}
	code := value.EscapeRune(r)
	return code[:2] + strings.ToUpper(code[2:])
}

// block writes a literal (|) or folded (>) scalar.
func (w *writer) block(text string, style byte) {
	header := string(style)
	if first, _ := utf8.DecodeRuneInString(text); first == ' ' || isBreak(first) {
		header += strconv.Itoa(w.Indent)
	}
	body := strings.TrimRightFunc(text, isBreak)
	finalBreaks := utf8.RuneCountInString(text[len(body):])
	w.openEnded = finalBreaks > 1 || body == ""
	if w.openEnded {
		header += "+"
	} else if finalBreaks == 0 {
		header += "-"
	}
	w.indicator(header, true)
	w.putBreak('\n')
	afterBreak, indented := true, true
	for i, r := range text {
		switch {
		case isBreak(r):
			if style == '>' && r == '\n' && !afterBreak && !indented {
				if rest := strings.TrimLeftFunc(text[i:], isBreak); rest != "" && rest[0] != ' ' {
					w.putBreak(r)
				}
			}
			w.putBreak(r)
		case afterBreak:
			w.newLine()
			indented = r == ' '
			w.put(r)
		case style == '>' && !indented && r == ' ' && text[i+1] != ' ' && w.column > w.Width:
			w.newLine()
		default:
			w.put(r)
		}
		afterBreak = isBreak(r)
	}
}
