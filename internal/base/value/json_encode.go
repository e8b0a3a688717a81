package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONStyle holds the options of Python's json.dumps. The zero style is one line of UTF-8.
type JSONStyle struct {
	Multiline       bool
	Indent          string // one level, when Multiline
	SortKeys, ASCII bool
	ItemSep, KeySep string // empty means Python's default
	// Limit, if not zero, has the writing given up once the text is longer. The caller must refuse such text.
	Limit int
	// Size is how long the text is likely to be, if that is known.
	Size int
}

// JSON writes v as Python's json.dumps does. What JSON has no form for is written as its text.
func JSON(v any, style JSONStyle) string {
	if style.ItemSep == "" {
		style.ItemSep = ", "
		if style.Multiline {
			style.ItemSep = ","
		}
	}
	style.KeySep = cmp.Or(style.KeySep, ": ")
	w := jsonWriter{JSONStyle: style}
	w.out.Grow(style.Size)
	w.value(v, 0)
	return w.out.String()
}

type jsonWriter struct {
	JSONStyle
	out    strings.Builder
	latest [sharedDepth]writtenDict
}

func (w *jsonWriter) value(v any, depth int) {
	switch v := v.(type) {
	case string:
		w.text(v)
	case nil, bool, int, *big.Int, float64:
		w.out.WriteString(jsonScalar(v))
	case Bytes:
		w.text(string(v))
	case Time:
		w.text(v.ISO("T"))
	case *List, Tuple:
		items, _ := Items(v)
		w.container('[', ']', len(items), depth, func(i int) { w.value(items[i], depth+1) })
	case *Dict:
		w.dict(v, depth)
	default:
		w.text(Str(v))
	}
}

// dict copies the text of a large dictionary that it has just written, as the facts of a host share many.
func (w *jsonWriter) dict(d *Dict, depth int) {
	var latest *writtenDict
	if d.Len() > indexThreshold && depth < sharedDepth {
		latest = &w.latest[depth]
	}
	if latest != nil && latest.dict == d {
		w.out.Grow(len(latest.text))
		w.out.WriteString(latest.text)
		return
	}
	start := w.out.Len()
	entries := d.Entries()
	if w.SortKeys && !slices.IsSortedFunc(entries, compareKeys) {
		entries = slices.SortedStableFunc(slices.Values(entries), compareKeys)
	}
	w.container('{', '}', len(entries), depth, func(i int) {
		w.text(jsonScalar(entries[i].Key))
		w.out.WriteString(w.KeySep)
		w.value(entries[i].Value, depth+1)
	})
	if latest != nil {
		*latest = writtenDict{w.out.String()[start:], d}
	}
}

func compareKeys(a, b Entry) int {
	x, xIsNumber := Float(a.Key)
	if y, yIsNumber := Float(b.Key); xIsNumber && yIsNumber {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(jsonScalar(a.Key), jsonScalar(b.Key))
}

func jsonScalar(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return strings.ToLower(Repr(v))
	case float64:
		if math.IsNaN(v) {
			return "NaN"
		}
		return strings.Replace(FormatFloat(v), "inf", "Infinity", 1)
	}
	return Str(v)
}

func (w *jsonWriter) container(open, end byte, n, depth int, item func(int)) {
	w.out.WriteByte(open)
	for i := 0; i < n && !w.isFull(); i++ {
		if i > 0 {
			w.out.WriteString(w.ItemSep)
		}
		w.newline(depth + 1)
		item(i)
	}
	if n > 0 {
		w.newline(depth)
	}
	w.out.WriteByte(end)
}

func (w *jsonWriter) isFull() bool { return w.Limit > 0 && w.out.Len() > w.Limit }

func (w *jsonWriter) newline(depth int) {
	if w.Multiline {
		w.out.WriteByte('\n')
		for i := 0; i < depth && !w.isFull(); i++ {
			w.out.WriteString(w.Indent)
		}
	}
}

func needsNoEscape(r rune) bool { return r >= ' ' && r < utf8.RuneSelf-1 && r != '"' && r != '\\' }

func (w *jsonWriter) text(s string) {
	const escaped, escapes = "\"\\\n\r\t\b\f", `"\nrtbf`
	plain := 0
	for plain < len(s) && needsNoEscape(rune(s[plain])) {
		plain++
	}
	w.out.Grow(len(s) + len(`""`)) // which doubles the room, where writing would add only a quarter
	w.out.WriteByte('"')
	w.out.WriteString(s[:plain])
	for _, r := range s[plain:] {
		switch {
		case w.isFull():
			return
		case needsNoEscape(r):
			w.out.WriteByte(byte(r))
		case strings.ContainsRune(escaped, r):
			w.out.WriteByte('\\')
			w.out.WriteByte(escapes[strings.IndexRune(escaped, r)])
		case r >= ' ' && !w.ASCII:
			w.out.WriteRune(r)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(&w.out, `\u%04x\u%04x`, high, low)
		default:
			fmt.Fprintf(&w.out, `\u%04x`, r)
		}
	}
	w.out.WriteByte('"')
}
