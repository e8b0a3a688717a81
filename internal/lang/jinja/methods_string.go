package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/value"
)

func stringMethod(name string) FilterFunc {
	switch name {
	case "split", "rsplit":
		return splitMethod
	case "startswith", "endswith":
		return affixMethod
	case "strip", "lstrip", "rstrip":
		return stripMethod
	case "find", "rfind", "index", "rindex", "count":
		return searchMethod
	case "replace":
		return replaceMethod
	case "join":
		return joinMethod
	case "format":
		return func(c *Call, self any) (any, error) { return braceFormat(self.(string), c.Args, c.Kwargs) }
	case "format_map":
		return withArgument(func(self, mapping any) (any, error) { return braceFormat(self.(string), nil, mapping) })
	case "splitlines":
		return func(c *Call, self any) (any, error) {
			var keepEnds bool
			if err := c.Bind("keepends?", &keepEnds); err != nil {
				return nil, err
			}
			lines, err := SplitLines(self.(string), keepEnds)
			return stringList(lines), err
		}
	case "partition", "rpartition", "removeprefix", "removesuffix":
		return cutMethod
	case "ljust", "rjust", "center", "zfill":
		return padMethod
	case "expandtabs":
		return expandTabs
	case "encode":
		return encodeMethod
	case "maketrans":
		return makeTranslation
	case "translate":
		return withArgument(translate)
	}
	if change := caseChange(name); change != nil {
		return func(c *Call, self any) (any, error) { return change(self.(string)), c.Bind() }
	}
	if holds := stringPredicate(name); holds != nil {
		return func(c *Call, self any) (any, error) { return holds(self.(string)), c.Bind() }
	}
	return specialMethod(name)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }
func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

func upper(s string) string { return strings.ToUpper(strings.ReplaceAll(s, "ß", "SS")) }

// titleCase capitalises each letter that starts a word, and lowers the others. sharpS is the capital of ß.
func titleCase(s, sharpS string, inWord func(previous rune) bool) string {
	var b strings.Builder
	starts := true
	for _, r := range s {
		switch {
		case !starts:
			b.WriteRune(unicode.ToLower(r))
		case r == 'ß':
			b.WriteString(sharpS)
		default:
			b.WriteRune(unicode.ToTitle(r))
		}
		starts = !inWord(r)
	}
	return b.String()
}

func caseChange(name string) func(string) string {
	switch name {
	case "upper":
		return upper
	case "lower":
		return strings.ToLower
	case "casefold":
		return func(s string) string { return strings.ToLower(upper(s)) }
	case "title":
		return func(s string) string { return titleCase(s, "Ss", isCased) }
	case "capitalize":
		return func(s string) string { return titleCase(s, "Ss", func(rune) bool { return true }) }
	case "swapcase":
		return func(s string) string {
			return strings.Map(func(r rune) rune {
				if unicode.IsUpper(r) {
					return unicode.ToLower(r)
				}
				return unicode.ToUpper(r)
			}, strings.ReplaceAll(s, "ß", "ss"))
		}
	}
	return nil
}

func stringPredicate(name string) func(string) bool {
	all := func(class func(rune) bool, ifEmpty bool) func(string) bool {
		return func(s string) bool { return strings.TrimLeftFunc(s, class) == "" && (s != "" || ifEmpty) }
	}
	switch name {
	case "isdigit", "isdecimal":
		return all(unicode.IsDigit, false)
	case "isnumeric":
		return all(unicode.IsNumber, false)
	case "isalpha":
		return all(unicode.IsLetter, false)
	case "isalnum":
		return all(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }, false)
	case "isspace":
		return all(isSpace, false)
	case "isascii":
		return all(func(r rune) bool { return r <= unicode.MaxASCII }, true)
	case "isprintable":
		return all(unicode.IsPrint, true)
	case "isidentifier":
		return func(s string) bool { return all(isWordRune, false)(s) && !isDigits(s[:1]) }
	case "islower", "isupper", "istitle":
		change := caseChange(name[len("is"):])
		return func(s string) bool { return strings.ContainsFunc(s, isCased) && change(s) == s }
	}
	return nil
}

// bindText binds arguments that must be strings, or None where they are optional.
func bindText(c *Call, params ...any) error {
	for i, arg := range c.Args {
		if 2*i+1 >= len(params) {
			break
		}
		if _, wantsText := params[2*i+1].(*string); wantsText && (arg != nil || !strings.HasSuffix(params[2*i].(string), "?")) {
			if _, ok := arg.(string); !ok {
				return typeError(c.Name+"() argument must be str, not %s", arg)
			}
		}
	}
	return c.Bind(params...)
}

func splitMethod(c *Call, self any) (any, error) {
	var sep any
	limit := -1
	if err := c.Bind("sep?", &sep, "maxsplit?", &limit); err != nil {
		return nil, err
	}
	if c.Name == "split" {
		return Split(self.(string), sep, limit)
	}
	if text, ok := sep.(string); ok {
		sep = reverseText(text)
	}
	parts, err := Split(reverseText(self.(string)), sep, limit)
	if err != nil {
		return nil, err
	}
	return value.NewList(value.Map(reversed(parts.Items), func(part any) any { return reverseText(part.(string)) })...), nil
}

func reverseText(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for s != "" {
		r, size := utf8.DecodeLastRuneInString(s)
		b.WriteRune(r)
		s = s[:len(s)-size]
	}
	return b.String()
}

// Split is Python's str.split. A nil sep splits at white space, and a negative limit is none.
func Split(s string, sep any, limit int) (*value.List, error) {
	if sep != nil {
		text, ok := sep.(string)
		if !ok {
			return nil, typeError("must be str or None, not %s", sep)
		}
		if text == "" {
			return nil, errors.New("empty separator")
		}
		if len(s) >= maxItems && (limit < 0 || limit >= maxItems) && strings.Count(s, text) >= maxItems {
			return nil, errTooMany
		}
		if limit >= 0 {
			limit = min(limit, len(s)) + 1
		}
		return stringList(strings.SplitN(s, text, limit)), nil
	}
	parts := value.NewList()
	for s = strings.TrimLeftFunc(s, isSpace); s != ""; limit-- {
		if len(parts.Items) == maxItems {
			return nil, errTooMany
		}
		end := strings.IndexFunc(s, isSpace)
		if end < 0 || limit == 0 {
			end = len(s)
		}
		parts.Items, s = append(parts.Items, s[:end]), strings.TrimLeftFunc(s[end:], isSpace)
	}
	return parts, nil
}

// SplitLines is Python's str.splitlines.
func SplitLines(s string, keepEnds bool) (lines []string, err error) {
	lines = slices.Grow(lines, min(strings.Count(s, "\n"), maxItems-1)+1)
	for s != "" {
		if len(lines) == maxItems {
			return nil, errTooMany
		}
		i := indexLineEnd(s)
		if i < 0 {
			return append(lines, s), nil
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		if strings.HasPrefix(s[i:], "\r\n") {
			size = 2
		}
		end := i
		if keepEnds {
			end += size
		}
		lines, s = append(lines, s[:end]), s[i+size:]
	}
	return lines, nil
}

// indexLineEnd is IndexAny, which is slow once its set is not all ASCII.
func indexLineEnd(s string) int {
	for i := range len(s) {
		if c := s[i]; c >= ' ' && c < utf8.RuneSelf {
			continue
		}
		switch r, _ := utf8.DecodeRuneInString(s[i:]); r {
		case '\n', '\r', '\v', '\f', '\x1c', '\x1d', '\x1e', '\u0085', '\u2028', '\u2029':
			return i
		}
	}
	return -1
}

// window returns s[start:end] and its offset in characters, which is -1 if start is past end.
func window(s string, start, end any) (string, int, error) {
	if start == nil && end == nil {
		return s, 0, nil
	}
	runes := []rune(s)
	r, err := sliceRange(len(runes), start, end, nil)
	if first, _ := smallInt(start); err != nil || first > len(runes) || r.Start > r.Stop {
		return "", -1, err
	}
	return string(runes[r.Start:r.Stop]), r.Start, nil
}

func affixMethod(c *Call, self any) (any, error) {
	var wanted, start, end any
	if err := c.Bind("prefix", &wanted, "start?", &start, "end?", &end); err != nil {
		return nil, err
	}
	s, offset, err := window(self.(string), start, end)
	choices, ok := wanted.(value.Tuple)
	if !ok {
		choices = value.Tuple{wanted}
	}
	has := strings.HasPrefix
	if c.Name == "endswith" {
		has = strings.HasSuffix
	}
	for _, choice := range choices {
		if affix, ok := choice.(string); !ok {
			return nil, typeError(c.Name+" first arg must be str or a tuple of str, not %s", choice)
		} else if offset >= 0 && has(s, affix) {
			return true, nil
		}
	}
	return false, err
}

func stripMethod(c *Call, self any) (any, error) {
	var chars any
	if err := c.Bind("chars?", &chars); err != nil {
		return nil, err
	}
	s, drop := self.(string), isSpace
	if set, ok := chars.(string); ok {
		drop = func(r rune) bool { return strings.ContainsRune(set, r) }
	} else if chars != nil {
		return nil, typeError(c.Name+" arg must be None or str, not %s", chars)
	}
	if c.Name != "rstrip" {
		s = strings.TrimLeftFunc(s, drop)
	}
	if c.Name != "lstrip" {
		s = strings.TrimRightFunc(s, drop)
	}
	return s, nil
}

func searchMethod(c *Call, self any) (any, error) {
	var part string
	var start, end any
	if err := bindText(c, "sub", &part, "start?", &start, "end?", &end); err != nil {
		return nil, err
	}
	s, offset, err := window(self.(string), start, end)
	i := -1
	switch {
	case err != nil:
		return nil, err
	case c.Name == "count" && offset < 0:
		return 0, nil
	case c.Name == "count":
		return strings.Count(s, part), nil
	case offset < 0:
	case c.Name[0] == 'r':
		i = strings.LastIndex(s, part)
	default:
		i = strings.Index(s, part)
	}
	if i >= 0 {
		return offset + utf8.RuneCountInString(s[:i]), nil
	}
	if strings.HasSuffix(c.Name, "index") {
		return nil, errors.New("substring not found")
	}
	return -1, nil
}

func replaceMethod(c *Call, self any) (any, error) {
	old, replacement, count := "", "", -1
	if err := bindText(c, "old", &old, "new", &replacement, "count?", &count); err != nil {
		return nil, err
	}
	return replaceText(self.(string), old, replacement, count)
}

func replaceText(s, old, replacement string, count int) (any, error) {
	if len(s)*len(replacement) > maxTextSize {
		times := strings.Count(s, old)
		if count >= 0 {
			times = min(times, count)
		}
		if len(s)+times*(len(replacement)-len(old)) > maxTextSize {
			return nil, errTooLong
		}
	}
	return strings.Replace(s, old, replacement, count), nil
}

func joinMethod(c *Call, self any) (any, error) {
	var source any
	if err := c.Bind("iterable", &source); err != nil {
		return nil, err
	}
	items, err := Iterate(source)
	if err = cmp.Or(err, c.CheckItems(items...)); err != nil {
		return nil, err
	}
	for i, item := range items {
		if _, ok := item.(string); !ok {
			return nil, typeError(fmt.Sprintf("sequence item %d: expected str instance, %%s found", i), item)
		}
	}
	return joinTexts(items, self.(string))
}

func cutMethod(c *Call, self any) (any, error) {
	s, sep := self.(string), ""
	switch err := bindText(c, "sep", &sep); {
	case err != nil:
		return nil, err
	case c.Name == "removeprefix":
		return strings.TrimPrefix(s, sep), nil
	case c.Name == "removesuffix":
		return strings.TrimSuffix(s, sep), nil
	case sep == "":
		return nil, errors.New("empty separator")
	}
	i, missing := strings.Index(s, sep), value.Tuple{s, "", ""}
	if c.Name == "rpartition" {
		i, missing = strings.LastIndex(s, sep), reversed(missing)
	}
	if i < 0 {
		return missing, nil
	}
	return value.Tuple{s[:i], sep, s[i+len(sep):]}, nil
}

func padMethod(c *Call, self any) (any, error) {
	s, width, character := self.(string), 0, String(" ")
	if err := c.Bind("width", &width, "fillchar?", &character); err != nil {
		return nil, err
	}
	fill := string(character)
	if utf8.RuneCountInString(fill) != 1 {
		return nil, errors.New("The fill character must be exactly one character long")
	}
	switch c.Name {
	case "ljust":
		return pad("", s, width, fill, '<')
	case "rjust":
		return pad("", s, width, fill, '>')
	case "center":
		return center(s, width, fill)
	}
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return pad(s[:1], s[1:], width, "0", '=')
	}
	return pad("", s, width, "0", '=')
}

// center differs from the ^ of a format: an odd width puts the spare fill on the left.
func center(s string, width int, fill string) (string, error) {
	if spare := width - utf8.RuneCountInString(s); spare > 0 && spare&width&1 == 1 {
		s = fill + s
	}
	return pad("", s, width, fill, '^')
}

func expandTabs(c *Call, self any) (any, error) {
	size, column := 8, 0
	if err := c.Bind("tabsize?", &size); err != nil {
		return nil, err
	}
	if size > maxTextSize/(1+strings.Count(self.(string), "\t")) {
		return nil, errTooLong
	}
	var b strings.Builder
	for _, r := range self.(string) {
		switch {
		case r == '\t' && size > 0:
			b.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		case r == '\n' || r == '\r':
			b.WriteRune(r)
			column = 0
		case r != '\t':
			b.WriteRune(r)
			column++
		}
	}
	return b.String(), nil
}

func makeTranslation(c *Call, _ any) (any, error) {
	var from, to, drop string
	if err := bindText(c, "x", &from, "y", &to, "z?", &drop); err != nil {
		return nil, err
	}
	table, targets := value.NewDict(0), []rune(to)
	if utf8.RuneCountInString(from) != len(targets) {
		return nil, errors.New("the first two maketrans arguments must have equal length")
	}
	for i, r := range []rune(from) {
		table.Set(int(r), int(targets[i]))
	}
	for _, r := range drop {
		table.Set(int(r), nil)
	}
	return table, nil
}

func translate(self, table any) (any, error) {
	d, err := AsDict(table)
	var b strings.Builder
	for _, r := range self.(string) {
		to, found := d.Lookup(int(r))
		if code, isCode := to.(int); isCode {
			b.WriteRune(rune(code))
		} else if !found {
			b.WriteRune(r)
		} else if to != nil {
			b.WriteString(value.Str(to))
		}
		if b.Len() > maxTextSize {
			return nil, errTooLong
		}
	}
	return b.String(), err
}
