package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A spec says how to format one value, for both % and str.format.
type spec struct {
	fill             string
	align, verb      byte
	sign, grouping   string
	alternate        bool
	width, precision int // precision is -1 if not given
	minDigits        int
}

// pad fills prefix+body to a width. The alignment = puts the fill between them.
func pad(prefix, body string, width int, fill string, align byte) (string, error) {
	spare := max(max(width, 0)-len(prefix)-utf8.RuneCountInString(body), 0)
	filler, err := repeatText(fill, spare)
	switch {
	case err != nil:
		return "", err
	case align == '<':
		return prefix + body + filler, nil
	case align == '^':
		half := spare / 2 * len(fill)
		return filler[:half] + prefix + body + filler[half:], nil
	case align == '=':
		return prefix + filler + body, nil
	}
	return filler + prefix + body, nil
}

func (f spec) formatText(s string) (string, error) {
	if f.precision >= 0 && f.precision < utf8.RuneCountInString(s) {
		s = string([]rune(s)[:f.precision])
	}
	return pad("", s, f.width, cmp.Or(f.fill, " "), cmp.Or(f.align, '<'))
}

func (f spec) formatNumber(v any) (string, error) {
	if max(f.width, f.precision) > maxItems {
		return "", fmt.Errorf("a width or precision may not be more than %d", maxItems)
	}
	x, _ := value.Float(v)
	prefix, body, groupSize := strings.Trim(f.sign, "-"), "", 3
	if math.Signbit(x) {
		prefix = "-"
	}
	verb, n := f.verb|0x20, bigInt(v)
	switch i := strings.IndexByte("dnxob", verb); {
	case n != nil && verb == 'c':
		if x < 0 || x > unicode.MaxRune {
			return "", errors.New("there is no character with that number")
		}
		prefix, body = "", string(rune(x))
	case n != nil && (i >= 0 || f.verb == 0):
		body = new(big.Int).Abs(n).Text([]int{10, 10, 16, 8, 2}[max(i, 0)])
		body = strings.Repeat("0", max(f.minDigits-len(body), 0)) + body
		if i > 1 {
			if groupSize = 4; f.alternate {
				prefix += "0" + string(verb)
			}
		}
	case f.verb == 0 || strings.IndexByte("efgn%", verb) >= 0:
		body = f.formatFloat(math.Abs(x))
	default:
		return "", fmt.Errorf("Unknown format code '%c' for object of type '%s'", f.verb, value.TypeName(v))
	}
	if f.grouping != "" {
		body = f.group(body, groupSize, f.width-len(prefix))
	}
	if f.verb >= 'A' && f.verb <= 'Z' {
		prefix, body = strings.ToUpper(prefix), strings.ToUpper(body)
	}
	return pad(prefix, body, f.width, cmp.Or(f.fill, " "), cmp.Or(f.align, '>'))
}

func (f spec) formatFloat(x float64) string {
	precision := f.precision
	if precision < 0 {
		precision = 6
	}
	switch verb := f.verb | 0x20; {
	case math.IsInf(x, 0) || math.IsNaN(x) || f.verb == 0 && f.precision < 0:
		return value.FormatFloat(x)
	case verb == '%':
		return strconv.FormatFloat(x*100, 'f', precision, 64) + "%"
	case verb == 'e' || verb == 'f':
		return strconv.FormatFloat(x, verb, precision, 64)
	}
	precision = max(precision, 1)
	digits, suffix, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(suffix)
	suffix = "e" + suffix
	if exponent >= -4 && exponent < precision && (f.verb != 0 || exponent < precision-1) {
		digits, suffix = strconv.FormatFloat(x, 'f', precision-1-exponent, 64), ""
	}
	if !f.alternate && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if f.verb == 0 && suffix == "" && !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + suffix
}

// group separates the whole digits of body. Zeros that pad it to width are grouped too.
func (f spec) group(body string, size, width int) string {
	end := len(body)
	if size == 3 {
		end -= len(strings.TrimLeft(body, "0123456789"))
	}
	if f.fill != "0" || f.align != '=' {
		width = 0
	}
	var backwards []byte
	for i := 0; i < end || len(backwards)+len(body)-end < width; i++ {
		if i > 0 && i%size == 0 {
			backwards = append(backwards, f.grouping...)
		}
		digit := byte('0')
		if i < end {
			digit = body[end-1-i]
		}
		backwards = append(backwards, digit)
	}
	return string(reversed(backwards)) + body[end:]
}

// A cursor is the unread rest of a format.
type cursor string

// oneOf takes the next byte if it is in set, and otherwise returns "".
func (c *cursor) oneOf(set string) string {
	if *c == "" || strings.IndexByte(set, (*c)[0]) < 0 {
		return ""
	}
	taken := (*c)[:1]
	*c = (*c)[1:]
	return string(taken)
}

func (c *cursor) number() (n int) {
	for digit := c.oneOf("0123456789"); digit != ""; digit = c.oneOf("0123456789") {
		n = min(n*10+int(digit[0]-'0'), math.MaxInt32)
	}
	return n
}

// percentFormat is `format % operand`.
func percentFormat(format string, operand any) (any, error) {
	if u := asUndefined(operand); u != nil && !u.blank && strings.Contains(strings.ReplaceAll(format, "%%", ""), "%") {
		return nil, u
	}
	args, isTuple := operand.(value.Tuple)
	if !isTuple {
		args = value.Tuple{operand}
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		if b.WriteString(before); !found {
			break
		}
		c := cursor(rest)
		text, err := c.percentField(operand, &args)
		if err != nil {
			return nil, err
		} else if b.Len()+len(text) > maxTextSize {
			return nil, errTooLong
		}
		b.WriteString(text)
		format = string(c)
	}
	if len(args) > 0 && (isTuple || !IsContainer(operand) && !IsUndefined(operand)) {
		return nil, errors.New("not all arguments converted during string formatting")
	}
	return b.String(), nil
}

// percentField formats the field that follows a %, and takes what it uses from args.
func (c *cursor) percentField(operand any, args *value.Tuple) (_ string, err error) {
	if c.oneOf("%") != "" {
		return "%", nil
	}
	if c.oneOf("(") != "" {
		key, rest, _ := strings.Cut(string(*c), ")")
		v, found, err := lookupItem(operand, key)
		if !found {
			return "", cmp.Or(err, fmt.Errorf("the format needs a mapping with the key '%s'", key))
		}
		*c, *args = cursor(rest), value.Tuple{v}
	}
	next := func() (v any) {
		if len(*args) == 0 {
			err = errors.New("not enough arguments for format string")
			return 0
		}
		v, *args = (*args)[0], (*args)[1:]
		return v
	}
	size := func() int {
		if c.oneOf("*") == "" {
			return c.number()
		}
		n, problem := Index(next())
		err = cmp.Or(err, problem)
		return n
	}
	f, flags := spec{precision: -1, align: '>'}, ""
	for flag := c.oneOf("-+ #0"); flag != ""; flag = c.oneOf("-+ #0") {
		if flags += flag; flag == "+" || flag == " " && f.sign == "" {
			f.sign = flag
		}
	}
	if f.width = size(); c.oneOf(".") != "" {
		f.precision = max(size(), 0)
	}
	c.oneOf("hlL")
	verb, v := c.oneOf("sradiuxXoeEfFgGc"), next()
	if verb == "" {
		return "", errors.New("unsupported or incomplete format: write %% for a percent sign")
	}
	if err != nil {
		return "", err
	}
	f.verb, f.alternate = verb[0], strings.Contains(flags, "#")
	if strings.Contains(flags, "-") || f.width < 0 {
		f.align, f.width = '<', max(f.width, -f.width)
	} else if strings.Contains(flags, "0") && !strings.Contains("srac", verb) {
		f.fill, f.align = "0", '='
	}
	return f.formatPercent(v)
}

// A Numeral is an argument of the format filter that is text, but converts itself if a number is wanted.
type Numeral string

func (n Numeral) forVerb(verb byte) any {
	if whole, isWhole := ParseInt(string(n), 10); isWhole && strings.IndexByte("diu", verb) >= 0 {
		return whole
	} else if x, isNumber := parseFloat(string(n)); isNumber && strings.IndexByte("efg", verb|0x20) >= 0 {
		return x
	}
	return string(n)
}

func (f spec) formatPercent(v any) (_ string, err error) {
	if numeral, isNumeral := v.(Numeral); isNumeral {
		v = numeral.forVerb(f.verb)
	}
	character, isText := v.(string)
	if f.verb == 'c' && (isText && utf8.RuneCountInString(character) != 1 || !isText && bigInt(v) == nil) {
		return "", errors.New("%c requires an integer or one character")
	}
	if f.verb == 's' || f.verb == 'r' || f.verb == 'a' || f.verb == 'c' && isText {
		text, err := convertField(v, f.verb)
		if err != nil {
			return "", err
		}
		return f.formatText(text)
	}
	x, isNumber := value.Float(v)
	if !isNumber {
		return "", typeError("%%"+string(f.verb)+" format: a real number is required, not %s", v)
	}
	if f.verb == 'd' || f.verb == 'i' || f.verb == 'u' {
		if f.verb = 'd'; bigInt(v) == nil {
			if v, err = truncate(x); err != nil {
				return "", err
			}
		}
	}
	f.minDigits = f.precision
	return f.formatNumber(v)
}

// truncate is Python's int() of a float.
func truncate(x float64) (any, error) {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil, fmt.Errorf("cannot convert float %s to integer", value.FormatFloat(x))
	}
	n, _ := big.NewFloat(x).Int(nil)
	return value.Int(n), nil
}

// convertField gives repr for the conversion r, ascii for a, and otherwise str.
func convertField(v any, conversion byte) (string, error) {
	if conversion != 'r' && conversion != 'a' {
		return Text(v)
	}
	v, err := Plain(v)
	if conversion == 'r' {
		return value.Repr(v), err
	}
	return escapeOutside(value.Repr(v), 0, unicode.MaxASCII), err
}

// braceFormat is str.format.
func braceFormat(format string, args []any, keywords any) (string, error) {
	return (&braceFormatter{args: args, keywords: keywords}).expand(format, false)
}

type braceFormatter struct {
	args      []any
	keywords  any
	automatic int // the index that the next {} takes
}

func (f *braceFormatter) expand(format string, nested bool) (string, error) {
	var b strings.Builder
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return b.String() + format, nil
		}
		b.WriteString(format[:i])
		brace := format[i : i+1]
		if format = format[i+1:]; strings.HasPrefix(format, brace) {
			b.WriteString(brace)
			format = format[1:]
			continue
		}
		depth := 1
		end := strings.IndexFunc(format, func(r rune) bool {
			depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
			return depth == 0
		})
		if brace == "}" || end < 0 || nested && strings.Contains(format[:end], "{") {
			return "", fmt.Errorf("Single '%s' encountered in format string", brace)
		}
		text, err := f.field(format[:end])
		if err != nil {
			return "", err
		} else if b.Len()+len(text) > maxTextSize {
			return "", errTooLong
		}
		b.WriteString(text)
		format = format[end+1:]
	}
}

func (f *braceFormatter) field(field string) (string, error) {
	field, options, _ := strings.Cut(field, ":")
	field, conversion, _ := strings.Cut(field, "!")
	v, err := f.argument(field)
	if err == nil && conversion != "" {
		v, err = convertField(v, conversion[0])
	}
	if err == nil {
		options, err = f.expand(options, true)
	}
	if err != nil {
		return "", err
	}
	return formatValue(v, options)
}

// argument finds a field such as 0, name or name.attribute[key].
func (f *braceFormatter) argument(field string) (v any, err error) {
	end := strings.IndexAny(field+".", ".[")
	name, steps := field[:end], field[end:]
	index, notIndex := strconv.Atoi(name)
	if name == "" {
		index, notIndex = f.automatic, nil
		f.automatic++
	}
	found := notIndex == nil && index >= 0 && index < len(f.args)
	if found {
		v = f.args[index]
	} else if v, found, err = lookupItem(f.keywords, name); !found {
		return nil, cmp.Or(err, fmt.Errorf("format() has no argument for {%s}", name))
	}
	if u := asUndefined(v); u != nil && !u.blank {
		return nil, u
	} else if steps == "" {
		return v, nil
	}
	if v, err = GetPath(v, strings.NewReplacer("[", ".", "]", "").Replace(steps)[1:]); IsUndefined(v) {
		return nil, fmt.Errorf("format() finds nothing for {%s}", field)
	}
	return v, err
}

// formatValue is Python's format().
func formatValue(v any, options string) (string, error) {
	if options == "" {
		return Text(v)
	}
	if t, ok := v.(value.Time); ok {
		return Strftime(t, options), nil
	}
	f, c := spec{precision: -1}, cursor(options)
	if _, size := utf8.DecodeRuneInString(options); size < len(options) && strings.IndexByte("<>=^", options[size]) >= 0 {
		f.fill, c = options[:size], c[size:]
	}
	if align := c.oneOf("<>=^"); align != "" {
		f.align = align[0]
	}
	f.sign, f.alternate = c.oneOf("+- "), c.oneOf("#") != ""
	_, isNumber := value.Float(v)
	if c.oneOf("0") != "" {
		if f.fill = cmp.Or(f.fill, "0"); isNumber {
			f.align = cmp.Or(f.align, '=')
		}
	}
	if f.width, f.grouping = c.number(), c.oneOf(",_"); c.oneOf(".") != "" {
		f.precision = c.number()
	}
	if len(c) > 1 {
		return "", fmt.Errorf("Invalid format specifier '%s'", options)
	} else if c != "" {
		f.verb = c[0]
	}
	if text, ok := v.(string); ok && (f.verb == 0 || f.verb == 's') && f.grouping == "" && f.sign == "" {
		return f.formatText(text)
	}
	if !isNumber {
		return "", typeError("the format '"+strings.ReplaceAll(options, "%", "%%")+"' does not suit an object of type '%s'", v)
	}
	return f.formatNumber(v)
}
