package jinja

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

// onText makes a filter that works on the text of its input.
func onText(f func(c *Call, s string) (any, error)) FilterFunc {
	return func(c *Call, in any) (any, error) {
		s, err := Text(in)
		if err != nil {
			return nil, err
		}
		return f(c, s)
	}
}

func mapText(change func(string) string) FilterFunc {
	return onText(func(c *Call, s string) (any, error) { return change(s), c.Bind() })
}

func addTextFilters(l *Library) {
	for _, name := range []string{"upper", "lower", "capitalize"} {
		l.AddFilter(name, mapText(caseChange(name)))
	}
	l.AddFilter("string", mapText(func(s string) string { return s }))
	l.AddFilter("title", mapText(func(s string) string {
		return titleCase(s, "SS", func(r rune) bool { return !isSpace(r) && !strings.ContainsRune("-({[<", r) })
	}))
	l.AddFilter("trim", onText(func(c *Call, s string) (any, error) { return stripMethod(c, s) }), ChecksArguments)
	l.AddFilter("center", onText(func(c *Call, s string) (any, error) {
		width := 80
		if err := c.Bind("width?", &width); err != nil {
			return nil, err
		}
		return center(s, width, " ")
	}))
	l.AddFilter("replace", onText(func(c *Call, s string) (any, error) {
		old, replacement, count := "", "", -1
		if err := c.Bind("old", &old, "new", &replacement, "count?", &count); err != nil {
			return nil, err
		}
		return replaceText(s, old, replacement, count)
	}))
	l.AddFilter("format", onText(func(c *Call, s string) (any, error) {
		switch {
		case c.Kwargs == nil:
			return percentFormat(s, value.Tuple(c.Args))
		case len(c.Args) == 0:
			return percentFormat(s, c.Kwargs)
		}
		return nil, errors.New("can't handle positional and keyword arguments at the same time")
	}), Selective, LazyArguments)
	l.AddFilter("wordcount", onText(func(c *Call, s string) (any, error) {
		words := 0
		for range strings.FieldsFuncSeq(s, func(r rune) bool { return !isWordRune(r) }) {
			words++
		}
		return words, c.Bind()
	}))
	l.AddFilter("indent", indent)
	l.AddFilter("truncate", truncateFilter, Selective, LazyArguments, ChecksChoices)
	l.AddFilter("wordwrap", func(c *Call, in any) (any, error) {
		if text, isText := in.(string); isText {
			return wordWrap(c, text)
		}
		return nil, typeError("wordwrap needs a string, not '%s'", in)
	}, LazyArguments)
	l.AddFilter("pprint", withoutArguments(func(in any) (any, error) {
		in, err := Plain(in)
		if err != nil {
			return nil, err
		}
		return prettyRepr(sortedDeep(in), 0, 0), nil
	}))
}

// marginOf reads an indent, which is its own text or a number of spaces.
func marginOf(width any) (string, error) {
	if text, isText := width.(string); isText {
		return text, nil
	}
	spaces, err := Index(width)
	if err != nil {
		return "", err
	}
	return repeatText(" ", spaces)
}

func indent(c *Call, in any) (any, error) {
	var width any = 4
	var first, blank bool
	if err := c.Bind("width?", &width, "first?", &first, "blank?", &blank); err != nil {
		return nil, err
	}
	s, ok := in.(string)
	if !ok {
		return nil, typeError("indent needs a string, not '%s'", in)
	}
	margin, err := marginOf(width)
	if err != nil {
		return nil, err
	}
	lines, err := SplitLines(s+"\n", false)
	if err != nil {
		return nil, err
	}
	if len(lines)*len(margin) > maxTextSize {
		return nil, errTooLong
	}
	for i, line := range lines {
		if i == 0 && first || i > 0 && (blank || line != "") {
			lines[i] = margin + line
		}
	}
	return strings.Join(lines, "\n"), nil
}

// truncateFilter passes on anything with a length, if it is short enough.
func truncateFilter(c *Call, in any) (any, error) {
	length, killWords, leeway := 255, false, 5.0
	var ending any = "..."
	if err := c.Bind("length?", (*limit)(&length), "killwords??", &killWords, "end?", &ending, "leeway?", &leeway); err != nil {
		return nil, err
	}
	endSize, err := Len(ending)
	if err != nil || length < endSize || leeway < 0 {
		return nil, cmp.Or(err, fmt.Errorf("expected length >= %d and leeway >= 0", endSize))
	}
	if size, err := Len(in); err != nil || float64(size)-leeway <= float64(length) {
		c.Unused("killwords", true)
		return in, err
	}
	end, err := exactString(ending)
	if err != nil {
		return nil, err
	}
	s, isText := in.(string)
	if !isText {
		return nil, typeError("truncate needs a string, not '%s'", in)
	}
	s = string([]rune(s)[:length-endSize])
	if i := strings.LastIndexByte(s, ' '); i >= 0 && !killWords {
		s = s[:i]
	}
	return s + string(end), nil
}

// sortedDeep orders the keys of every dictionary in v, where they can be ordered.
func sortedDeep(v any) any {
	sorted, _, _ := Rewrite(v, func(v any) (any, Edit, error) {
		d, ok := v.(*value.Dict)
		if !ok {
			return nil, Keep, nil
		}
		keys, _ := Iterate(d)
		keys, _ = Sort(context.Background(), keys, nil, false)
		ordered := value.NewDict(len(keys))
		for _, key := range keys {
			item, _ := d.Lookup(key)
			ordered.Set(key, item)
		}
		return ordered, Descend, nil
	})
	return sorted
}

// prettyRepr puts each item of a container on its own line if the whole does not fit on one.
// The text starts at a column and is followed by some closing characters.
func prettyRepr(v any, column, closers int) string {
	text := value.Repr(v)
	if fitsPrettily(text, column+closers) {
		return text
	} else if long, isText := v.(string); isText && long != "" {
		return prettyText(long, column, closers)
	} else if !IsContainer(v) {
		return text
	}
	items, _ := Iterate(v)
	lines := make([]string, len(items))
	for i, item := range items {
		after := 1
		if i == len(items)-1 {
			after += closers
		}
		if d, ok := v.(*value.Dict); ok {
			lines[i], item = value.Repr(item)+": ", d.Entries()[i].Value
		}
		lines[i] += prettyRepr(item, column+1+utf8.RuneCountInString(lines[i]), after)
	}
	return text[:1] + strings.Join(lines, ",\n"+strings.Repeat(" ", column+1)) + text[len(text)-1:]
}

func fitsPrettily(text string, taken int) bool {
	const width = 80
	return taken+utf8.RuneCountInString(text) <= width
}

// prettyText cuts text into literals, one for each line or for as many of its words as fit.
func prettyText(text string, column, closers int) string {
	isWhole := column == 0 // and so stands in parentheses
	if isWhole {
		column, closers = 1, 1
	}
	lines, err := SplitLines(text, true)
	if err != nil {
		return value.Repr(text)
	}
	var literals []string
	for i, line := range lines {
		words, piece := wordWithSpace().FindAllString(line, -1), ""
		for j, word := range words {
			taken := column
			if i == len(lines)-1 && j == len(words)-1 {
				taken += closers
			}
			if piece != "" && !fitsPrettily(value.Repr(piece+word), taken) {
				literals, piece = append(literals, value.Repr(piece)), ""
			}
			piece += word
		}
		literals = append(literals, value.Repr(piece))
	}
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", column))
	if isWhole && len(literals) > 1 {
		return "(" + joined + ")"
	}
	return joined
}

var wordWithSpace = lazy.Regexp(`\S+\s*|\s+`)
