package yaml

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Flow says which collections are written in brackets.
type Flow int

// The values of PyYAML's default_flow_style: False, None and True.
const (
	FlowNever  Flow = iota
	FlowLeaves      // those that hold only scalars
	FlowAlways
)

// Style holds the options of PyYAML's dump. The zero style is block YAML in insertion order.
type Style struct {
	Flow     Flow
	Indent   int // 2 to 9; anything else means 2
	Width    int // the column after which lines fold; 0 means 80, and negative never
	SortKeys bool
	ASCII    bool // escape every other character
	Anchors  bool // write a collection that occurs twice as an anchor and an alias
	// Quote is the style that every scalar has where it can: one of ' " | >, or 0 for the simplest.
	Quote                      byte
	ExplicitStart, ExplicitEnd bool
	Canonical                  bool   // spell out every tag, bracket and quote
	Version                    string // of a %YAML directive
	// Literal writes text of several lines as a | block, as result_format=yaml does.
	Literal bool
	// Lossy lets Literal drop what a block cannot hold: trailing blanks, tabs and control characters.
	Lossy bool
}

// Dump writes v as one YAML document, as PyYAML does over libyaml.
func Dump(v any, style Style) string {
	if style.Indent < 2 || style.Indent > 9 {
		style.Indent = 2
	}
	if style.Width < 0 {
		style.Width = math.MaxInt
	} else if style.Width <= 2*style.Indent {
		style.Width = 80
	}
	d := dumper{writer: writer{Style: style, indent: -1, afterSpace: true, inIndent: true}}
	if style.Anchors {
		d.anchors = map[any]*anchor{}
		d.findRepeats(v)
	}
	if style.Version != "" {
		d.out.WriteString("%YAML " + style.Version + "\n")
	}
	if style.ExplicitStart || style.Canonical || style.Version != "" {
		d.indicator("---", true)
	}
	if style.Canonical {
		d.newLine()
	}
	d.node(v, atRoot)
	d.newLine()
	if style.ExplicitEnd || d.openEnded {
		d.out.WriteString("...\n")
	}
	return d.out.String()
}

// A place is where a node stands in its parent.
type place int

const (
	atRoot place = iota
	inSequence
	inMapping
	asSimpleKey
)

type anchor struct {
	name    string // empty if the collection occurs once
	written bool
}

type dumper struct {
	writer
	anchors   map[any]*anchor
	repeats   int
	flowDepth int
}

func (d *dumper) entries(dict *value.Dict) []value.Entry {
	if !d.SortKeys {
		return dict.Entries()
	}
	comparable := true
	sorted := slices.SortedStableFunc(slices.Values(dict.Entries()), func(a, b value.Entry) int {
		x, xIsNumber := value.Float(a.Key)
		if y, yIsNumber := value.Float(b.Key); xIsNumber && yIsNumber {
			return cmp.Compare(x, y)
		}
		comparable = comparable && value.TypeName(a.Key) == value.TypeName(b.Key)
		return cmp.Compare(value.Str(a.Key), value.Str(b.Key))
	})
	if !comparable {
		return dict.Entries()
	}
	return sorted
}

func (d *dumper) findRepeats(v any) {
	switch v.(type) {
	case *value.List, *value.Dict:
		if seen := d.anchors[v]; seen != nil {
			if seen.name == "" {
				d.repeats++
				seen.name = fmt.Sprintf("id%03d", d.repeats)
			}
			return
		}
		d.anchors[v] = &anchor{}
	}
	items, _ := value.Items(v)
	for _, item := range items {
		d.findRepeats(item)
	}
	if dict, ok := v.(*value.Dict); ok {
		for _, e := range d.entries(dict) {
			d.findRepeats(e.Value)
		}
	}
}

// aliased writes a collection's anchor the first time. After that it writes an alias and reports true.
func (d *dumper) aliased(collection any) bool {
	a := d.anchors[collection]
	if a == nil || a.name == "" {
		return false
	}
	if a.written {
		d.indicator("*"+a.name, true)
		return true
	}
	d.indicator("&"+a.name, true)
	a.written = true
	return false
}

func (d *dumper) node(v any, at place) {
	if d.Canonical {
		d.canonical(v)
		return
	}
	switch v := v.(type) {
	case *value.List:
		if !d.aliased(v) {
			d.sequence(v.Items, at)
		}
	case value.Tuple:
		d.sequence(v, at)
	case *value.Dict:
		if !d.aliased(v) {
			d.mapping(d.entries(v))
		}
	default:
		d.scalar(d.represent(v), at)
	}
}

// isSimple reports whether v is a scalar that asks for no particular style.
func (d *dumper) isSimple(v any) bool {
	switch v.(type) {
	case *value.List, value.Tuple, *value.Dict, value.Bytes, *value.Vaulted:
		return false
	}
	return d.Quote == 0
}

func (d *dumper) inFlow(size int, isSimple func(i int) bool) bool {
	if size == 0 || d.flowDepth > 0 || d.Flow != FlowLeaves {
		return size == 0 || d.flowDepth > 0 || d.Flow == FlowAlways
	}
	for i := range size {
		if !isSimple(i) {
			return false
		}
	}
	return true
}

// deepen indents by one level and returns the indent to go back to.
func (d *dumper) deepen(flow bool) int {
	outer := d.indent
	if outer < 0 && !flow {
		d.indent = 0
	} else {
		d.indent = max(outer, 0) + d.Indent
	}
	return outer
}

func (d *dumper) flow(open, end string, size int, item func(i int)) {
	d.indicator(open, true)
	d.afterSpace = true
	outer := d.deepen(true)
	d.flowDepth++
	for i := range size {
		if i > 0 {
			d.indicator(",", false)
		}
		if d.column > d.Width {
			d.newLine()
		}
		item(i)
	}
	d.flowDepth--
	d.indent = outer
	d.indicator(end, false)
}

func (d *dumper) sequence(items []any, at place) {
	if d.inFlow(len(items), func(i int) bool { return d.isSimple(items[i]) }) {
		d.flow("[", "]", len(items), func(i int) { d.node(items[i], inSequence) })
		return
	}
	outer := d.indent
	if at != inMapping || d.inIndent { // Under a key, the dashes are level with it.
		d.deepen(false)
	}
	for _, item := range items {
		d.blockIndicator("-")
		d.node(item, inSequence)
	}
	d.indent = outer
}

func (d *dumper) mapping(entries []value.Entry) {
	if d.inFlow(len(entries), func(i int) bool { return d.isSimple(entries[i].Key) && d.isSimple(entries[i].Value) }) {
		d.flow("{", "}", len(entries), func(i int) { d.entry(entries[i]) })
		return
	}
	outer := d.deepen(false)
	for _, e := range entries {
		d.entry(e)
	}
	d.indent = outer
}

func (d *dumper) entry(e value.Entry) {
	const longestSimpleKey = 128
	_, isTuple := e.Key.(value.Tuple)
	switch key := d.represent(e.Key); {
	case !isTuple && len(key.text) <= longestSimpleKey && !strings.ContainsFunc(key.text, isBreak):
		if d.flowDepth == 0 {
			d.newLine()
		}
		d.scalar(key, asSimpleKey)
		d.indicator(":", false)
	case d.flowDepth > 0:
		d.indicator("?", true)
		d.node(e.Key, inMapping)
		if d.column > d.Width {
			d.newLine()
		}
		d.indicator(":", true)
	default:
		d.blockIndicator("?")
		d.node(e.Key, inMapping)
		d.blockIndicator(":")
	}
	d.node(e.Value, inMapping)
}

// A scalar is a value's text, with what decides how it is written.
type scalar struct {
	text, tag string
	style     byte // as Style.Quote
	isString  bool
}

func (d *dumper) represent(v any) scalar {
	s := scalar{style: d.Quote}
	switch v := v.(type) {
	case nil:
		s.text = "null"
	case bool, int, *big.Int:
		s.text = strings.ToLower(value.Repr(v))
	case float64:
		s.text = strings.NewReplacer("inf", ".inf", "nan", ".nan").Replace(value.FormatFloat(v))
		if !strings.Contains(s.text, ".") {
			s.text = strings.Replace(s.text, "e", ".0e", 1)
		}
	case value.Time:
		s.text = v.ISO(" ")
	case value.Bytes:
		s.tag, s.style = "!!binary", '|'
		for line := range slices.Chunk([]byte(v), 57) {
			s.text += base64.StdEncoding.EncodeToString(line) + "\n"
		}
	case *value.Vaulted:
		s.tag, s.style, s.text = "!vault", '|', v.Ciphertext
	default:
		s.text, s.isString = value.Str(v), true
		if d.Literal && strings.ContainsFunc(s.text, isBreak) {
			s.style = '|'
			if d.Lossy {
				s.text = fitForBlock(s.text)
			}
		}
	}
	return s
}

func (d *dumper) scalar(s scalar, at place) {
	allowed := stylesFor(s.text, d.ASCII)
	isKey, inFlow := at == asSimpleKey, d.flowDepth > 0
	if s.style == 0 && (inFlow && !allowed.flowPlain || !allowed.blockPlain || s.isString && resolve(s.text) != kindString) {
		s.style = '\''
	}
	if s.style == '\'' && !allowed.singleQuoted || (s.style == '|' || s.style == '>') && (!allowed.block || inFlow || isKey) {
		s.style = '"'
	}
	if s.tag != "" {
		d.indicator(s.tag, true)
	} else if s.style != 0 && !s.isString {
		d.indicator("!", true) // Keeps the type of a quoted number or date.
	}
	outer := d.deepen(true)
	switch s.style {
	case 0:
		d.plain(s.text, !isKey)
	case '\'':
		d.singleQuoted(s.text, !isKey)
	case '"':
		d.doubleQuoted(s.text, !isKey)
	default:
		d.block(s.text, s.style)
	}
	d.indent = outer
}

func fitForBlock(text string) string {
	const tabStop = 8
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(text, " \t\r\n\v\f"), "\n") {
		var kept []rune
		for _, r := range line {
			if r == '\t' {
				kept = append(kept, []rune(strings.Repeat(" ", tabStop-len(kept)%tabStop))...)
			} else if isPrintable(r) {
				kept = append(kept, r)
			}
		}
		lines = append(lines, strings.TrimRight(string(kept), " "))
	}
	return strings.Join(lines, "\n")
}
