package yaml

import (
	"cmp"
	"math/big"

	"github.com/gplay-project/gplay/internal/base/value"
)

// canonical writes a node in YAML's canonical form.
func (d *dumper) canonical(v any) {
	if (value.Is[*value.List](v) || value.Is[*value.Dict](v)) && d.aliased(v) {
		return
	}
	if items, isSequence := value.Items(v); isSequence {
		d.oneToALine("!!seq [", "]", len(items), func(i int) { d.canonical(items[i]) })
		return
	}
	if dict, isDict := v.(*value.Dict); isDict {
		entries := d.entries(dict)
		d.oneToALine("!!map {", "}", len(entries), func(i int) {
			d.indicator("?", true)
			d.canonical(entries[i].Key)
			d.newLine()
			d.indicator(":", true)
			d.canonical(entries[i].Value)
		})
		return
	}
	s := d.represent(v)
	d.indicator(cmp.Or(s.tag, standardTag(v)), true)
	outer := d.deepen(true)
	d.doubleQuoted(s.text, true)
	d.indent = outer
}

func (d *dumper) oneToALine(open, end string, size int, item func(i int)) {
	d.indicator(open, true)
	outer := d.deepen(true)
	for i := range size {
		d.newLine()
		item(i)
		d.indicator(",", false)
	}
	if d.indent = outer; size > 0 {
		d.newLine()
	}
	d.indicator(end, false)
}

func standardTag(v any) string {
	switch v.(type) {
	case nil:
		return "!!null"
	case bool:
		return "!!bool"
	case int, *big.Int:
		return "!!int"
	case float64:
		return "!!float"
	case value.Time:
		return "!!timestamp"
	}
	return "!!str"
}
