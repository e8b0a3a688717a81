package playbook

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

// In free-form text, only these are options; any other k=v belongs to the command.
var freeFormOptions = strings.Fields("creates removes chdir executable warn stdin stdin_add_newline strip_empty_ends")

// word is a run of text that no blank outside quotes and Jinja tags divides.
type word struct {
	text  string
	after string // the blanks that follow it
}

// ParseKeyValues reads `k=v` arguments from raw, a string or a template. What is no pair goes
// under spec.RawParams, spaced as it was written. freeForm is for commands.
func ParseKeyValues(raw any, freeForm bool, at diag.Pos) (*value.Dict, error) {
	text, _ := value.Text(raw)
	words, balanced := splitWords(text)
	if !balanced {
		return nil, diag.Syntaxf(at, "failed at splitting arguments, either an unbalanced jinja2 block or quotes").
			WithHint("Close the quote, or pass the text under a key of its own, such as 'cmd:'.")
	}
	args := value.NewDict(len(words) / 2)
	set := func(key, text string) {
		var v any = text
		if template, trusted := raw.(*value.Template); trusted && text == template.Source {
			v = template
		} else if trusted {
			v = value.Trusted(text, template.At)
		}
		args.Put(value.Entry{Key: key, Value: v, At: &at})
	}
	var rest strings.Builder
	for _, w := range words {
		key, v, isPair := cutPair(w.text)
		switch {
		case isPair && (!freeForm || slices.Contains(freeFormOptions, key)):
			set(key, unquote(strings.TrimSpace(decodeEscapes(v))))
		case isPair:
			rest.WriteString(w.text + w.after)
		default:
			rest.WriteString(strings.ReplaceAll(w.text, `\=`, "=") + w.after)
		}
	}
	if text := strings.TrimRight(rest.String(), " "); strings.TrimSpace(text) != "" {
		set(spec.RawParams, text)
	}
	return args, nil
}

// cutPair splits at the first equals sign that is neither leading nor escaped.
func cutPair(text string) (key, v string, ok bool) {
	for i := 1; i < len(text); i++ {
		if text[i] == '=' && text[i-1] != '\\' {
			return text[:i], text[i+1:], !value.HasTemplateSyntax(text[:i]) || strings.Contains(text[:i], "}}")
		}
	}
	return "", "", false
}

// openings tracks the quote and the Jinja tags that are open at a point in a text.
type openings struct {
	quote byte
	tags  [3]int
}

// pass moves past a piece of text that has no blank. Each kind of tag is counted by itself, so that
// the brace in "{% raw %}{{% endraw %}" does not hide the tag that follows it.
func (o *openings) pass(piece string) {
	for i := range len(piece) {
		if c := piece[i]; (c == '"' || c == '\'') && (i == 0 || piece[i-1] != '\\') {
			switch o.quote {
			case 0:
				o.quote = c
			case c:
				o.quote = 0
			}
		}
	}
	if !strings.ContainsAny(piece, "{}") {
		return
	}
	for kind, tag := range [][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}} {
		o.tags[kind] = max(0, o.tags[kind]+strings.Count(piece, tag[0])-strings.Count(piece, tag[1]))
	}
}

func splitWords(text string) (words []word, balanced bool) {
	var open openings
	for start, next := 0, 0; next < len(text); {
		end := len(text)
		if blank := strings.IndexAny(text[next:], " \n"); blank >= 0 {
			end = next + blank
		}
		open.pass(text[next:end])
		next = len(text) - len(strings.TrimLeft(text[end:], " \n"))
		if open != (openings{}) {
			continue
		}
		switch w := (word{text[start:end], text[end:next]}); {
		case w.text == `\` && len(words) > 0: // continues the line
			words[len(words)-1].after += strings.TrimPrefix(strings.Replace(w.after, "\n", "", 1), " ")
		case w.text != "":
			words = append(words, w)
		}
		start = next
	}
	return words, open == openings{}
}

func unquote(text string) string {
	if n := len(text); n > 1 && (text[0] == '"' || text[0] == '\'') && text[n-1] == text[0] && text[n-2] != '\\' {
		return text[1 : n-1]
	}
	return text
}

// decodeEscapes resolves Python's backslash escapes, apart from octal ones, and keeps any other backslash.
func decodeEscapes(text string) string {
	var out strings.Builder
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			return out.String() + text
		}
		out.WriteString(text[:i])
		next := text[i+1]
		if r, _, tail, err := strconv.UnquoteChar(text[i:], next); err == nil && (next < '0' || next > '7') {
			out.WriteRune(r)
			text = tail
		} else {
			out.WriteByte('\\')
			text = text[i+1:]
		}
	}
}
