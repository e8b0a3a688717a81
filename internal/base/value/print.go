package value

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str is Python's str. A *Template gives its source.
func Str(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case *Template:
		return v.Source
	case *Vaulted:
		return v.Ciphertext
	case Time:
		return v.ISO(" ")
	}
	return Repr(v)
}

// Repr is Python's repr.
func Repr(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(v)
	case *big.Int:
		return v.String()
	case float64:
		return FormatFloat(v)
	case string:
		return quote(v, false)
	case Bytes:
		return "b" + quote(string(v), true)
	case *Template:
		return quote(v.Source, false)
	case *Vaulted:
		return quote(v.Ciphertext, false)
	case Time:
		return v.repr()
	case *List:
		return "[" + joinReprs(v.Items) + "]"
	case Tuple:
		if len(v) == 1 {
			return "(" + Repr(v[0]) + ",)"
		}
		return "(" + joinReprs(v) + ")"
	case *Dict:
		pairs := Map(v.Entries(), func(e Entry) string { return Repr(e.Key) + ": " + Repr(e.Value) })
		return "{" + strings.Join(pairs, ", ") + "}"
	case Object:
		return v.Repr()
	}
	return fmt.Sprint(v)
}

func joinReprs(items []any) string { return strings.Join(Map(items, Repr), ", ") }

// FormatFloat prints f as Python does: the shortest text that reads back as f.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func quote(s string, asBytes bool) string {
	mark := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		mark = '"'
	}
	var b strings.Builder
	b.WriteRune(mark)
	for s != "" {
		r, size := rune(s[0]), 1
		if !asBytes {
			r, size = utf8.DecodeRuneInString(s)
		}
		switch s = s[size:]; {
		case r == mark || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case unicode.IsPrint(r) && (!asBytes || r < unicode.MaxASCII):
			b.WriteRune(r)
		default:
			b.WriteString(EscapeRune(r))
		}
	}
	b.WriteRune(mark)
	return b.String()
}

// EscapeRune writes a character as a Python escape of its code.
func EscapeRune(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// ISO is Python's isoformat, with sep between the date and the time.
func (t Time) ISO(sep string) string {
	text := t.Format("2006-01-02")
	if t.DateOnly {
		return text
	}
	text += sep + t.Format("15:04:05")
	if t.Nanosecond() >= 1000 {
		text += t.Format(".000000")
	}
	if t.Zoned {
		text += t.Format("-07:00")
	}
	return text
}

func (t Time) repr() string {
	date := fmt.Sprintf("%d, %d, %d", t.Year(), t.Month(), t.Day())
	if t.DateOnly {
		return "datetime.date(" + date + ")"
	}
	text := fmt.Sprintf("datetime.datetime(%s, %d, %d", date, t.Hour(), t.Minute())
	if micro := t.Nanosecond() / 1000; micro != 0 {
		text += fmt.Sprintf(", %d, %d", t.Second(), micro)
	} else if t.Second() != 0 {
		text += fmt.Sprintf(", %d", t.Second())
	}
	switch _, offset := t.Zone(); {
	case !t.Zoned:
	case offset == 0:
		text += ", tzinfo=datetime.timezone.utc"
	case offset > 0:
		text += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(seconds=%d))", offset)
	default:
		text += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=%d))", offset+86400)
	}
	return text + ")"
}

// TypeName returns Python's name for the type of v.
func TypeName(v any) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string, *Template, *Vaulted:
		return "str"
	case Bytes:
		return "bytes"
	case Time:
		if v.DateOnly {
			return "date"
		}
		return "datetime"
	case *List:
		return "list"
	case Tuple:
		return "tuple"
	case *Dict:
		return "dict"
	case Object:
		return v.TypeName()
	}
	return fmt.Sprintf("%T", v)
}
