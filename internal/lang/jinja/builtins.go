package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

func addBuiltins(l *Library) {
	addTextFilters(l)
	addMarkupFilters(l)
	addNumberFilters(l)
	addSequenceFilters(l)
	addTests(l)

	l.AddFilter("default", defaultFilter, AcceptsUndefined)
	l.Alias(Filter, "default", "d")
	l.AddFilter("attr", attrFilter, InspectsType)

	l.AddFunction("range", rangeFunction)
	l.AddFunction("dict", func(c *Call) (any, error) {
		d := value.NewDict(c.Kwargs.Len())
		return d, cmp.Or(UpdateDict(c, d), c.CheckEntries(c.Args...))
	}, storesArguments)
	l.AddFunction("namespace", func(c *Call) (any, error) {
		ns := &namespace{attributes: value.NewDict(c.Kwargs.Len())}
		return ns, UpdateDict(c, ns.attributes)
	}, storesArguments)
	l.AddFunction("cycler", newCycler)
	l.AddFunction("joiner", newJoiner)
	l.AddFunction("lipsum", lipsum)
}

func defaultFilter(c *Call, in any) (any, error) {
	var fallback any = ""
	var option any = false
	if err := c.Bind("default_value?", &fallback, "boolean?", &option); err != nil {
		return nil, err
	}
	if c.state.StrictDefault && !value.Is[bool](option) {
		return nil, Mismatch(fmt.Errorf("the second argument of default must be a boolean, not '%s'", value.TypeName(option)))
	}
	if u := asUndefined(in); u != nil && !u.stored {
		return fallback, nil
	}
	ifFalse, err := Truth(option)
	if err != nil {
		return nil, err
	}
	if ifFalse {
		if truth, _ := Truth(in); !truth {
			return fallback, nil
		}
	}
	return in, nil
}

func attrFilter(c *Call, in any) (any, error) {
	var name String
	err := c.Bind("name", &name)
	if IsUndefined(in) {
		return in, err
	} else if v, ok := attribute(in, string(name)); ok {
		return v, err
	}
	return Missing(in, string(name)), err
}

func rangeFunction(c *Call) (any, error) {
	r := Range{Step: 1}
	if err := c.Bind("start", &r.Start, "stop?", &r.Stop, "step?", &r.Step); err != nil {
		return nil, err
	}
	if len(c.Args) == 1 {
		r.Start, r.Stop = 0, r.Start
	}
	if r.Step == 0 {
		return nil, errors.New("range() arg 3 must not be zero")
	}
	if c.state.EagerRanges && !c.state.keepsRange && r.Len() <= maxItems { // a longer one can still be picked from
		return ordinary(r)
	}
	return r, nil
}

// A namespace carries assignments out of a loop.
type namespace struct {
	attributes *value.Dict
	printing   bool // it may hold itself
}

func (n *namespace) TypeName() string { return "Namespace" }
func (n *namespace) Attr(name string) (any, bool) {
	return n.attributes.Get(name), n.attributes.Has(name)
}

func (n *namespace) Repr() string {
	if n.printing {
		return "<Namespace {...}>"
	}
	n.printing = true
	defer func() { n.printing = false }()
	return "<Namespace " + value.Repr(n.attributes) + ">"
}

type cycler struct {
	items []any
	index int
}

func newCycler(c *Call) (any, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("at least one item has to be provided")
	}
	return &cycler{items: c.Args}, nil
}

func (y *cycler) TypeName() string { return "Cycler" }
func (y *cycler) Repr() string     { return "<Cycler>" }

func (y *cycler) Attr(name string) (any, bool) {
	switch name {
	case "current":
		return y.items[y.index], true
	case "next":
		return NewFunction(name, func(c *Call) (any, error) {
			item := y.items[y.index]
			y.index = (y.index + 1) % len(y.items)
			return item, c.Bind()
		}), true
	case "reset":
		return NewFunction(name, func(c *Call) (any, error) { y.index = 0; return nil, c.Bind() }), true
	}
	return nil, false
}

func newJoiner(c *Call) (any, error) {
	separator, next := ", ", ""
	err := c.Bind("sep?", &separator)
	return NewFunction("joiner", func(c *Call) (text any, err error) {
		text, next = next, separator
		return text, c.Bind()
	}), err
}

func lipsum(c *Call) (any, error) {
	count, html, fewest, most := 5, true, 20, 100
	if err := c.Bind("n?", &count, "html?", &html, "min?", &fewest, "max?", &most); err != nil {
		return nil, err
	}
	if fewest < 1 || most <= fewest || count > maxItems/most {
		return nil, errors.New("lipsum() needs 0 < min < max, and a modest n")
	}
	vocabulary := strings.Fields("lorem ipsum dolor sit amet consectetur adipiscing elit sed tempor labore magna aliqua")
	paragraphs := make([]string, max(count, 0))
	for i := range paragraphs {
		words := make([]string, fewest+rand.IntN(most-fewest))
		for j := range words {
			words[j] = vocabulary[rand.IntN(len(vocabulary))]
		}
		paragraphs[i] = caseChange("capitalize")(strings.Join(words, " ")) + "."
	}
	if html {
		return "<p>" + strings.Join(paragraphs, "</p>\n<p>") + "</p>", nil
	}
	return strings.Join(paragraphs, "\n\n"), nil
}

func addTests(l *Library) {
	add := func(name string, holds func(any) bool, trait Trait) {
		l.AddTest(name, func(c *Call, in any) (bool, error) { return holds(in), c.Bind() }, trait)
	}
	add("defined", func(v any) bool { return !IsUndefined(v) }, AcceptsUndefined)
	add("undefined", IsUndefined, AcceptsUndefined)
	add("none", func(v any) bool { return v == nil }, InspectsType)
	add("true", func(v any) bool { return identical(true, v) }, InspectsType)
	add("false", func(v any) bool { return identical(false, v) }, InspectsType)
	add("boolean", value.Is[bool], InspectsType)
	add("integer", func(v any) bool { return value.Is[int](v) || value.Is[*big.Int](v) }, InspectsType)
	add("float", value.Is[float64], InspectsType)
	add("number", func(v any) bool { _, ok := value.Float(v); return ok }, InspectsType)
	add("string", value.Is[string], InspectsType)
	add("mapping", IsMapping, InspectsType)
	add("callable", value.Is[callable], InspectsType)
	sized := func(v any) bool { _, err := Len(v); return err == nil }
	l.AddTest("sequence", func(c *Call, in any) (bool, error) { return sized(in) && !c.IsDictView(), c.Bind() }, InspectsType)
	add("iterable", sized, Selective)
	for _, name := range []string{"lower", "upper"} {
		l.AddTest(name, func(c *Call, in any) (bool, error) {
			text, err := Text(in)
			return stringPredicate("is" + name)(text), cmp.Or(c.Bind(), err)
		}, TakesRange)
	}
	l.AddTest("escaped", func(c *Call, in any) (bool, error) { return c.escaped || IsUndefined(in), c.Bind() }, InspectsType)

	l.AddTest("odd", func(c *Call, in any) (bool, error) { return leaves(in, 2, 1) })
	l.AddTest("even", func(c *Call, in any) (bool, error) { return leaves(in, 2, 0) })
	relate := func(param string, holds func(c *Call, a, b any) (bool, error), trait Trait, names ...string) {
		l.AddTest(names[0], func(c *Call, in any) (bool, error) {
			var other any
			if err := c.Bind(param, &other); err != nil {
				return false, err
			}
			return holds(c, in, other)
		}, trait)
		l.Alias(Test, names[0], names[1:]...)
	}
	relate("num", func(_ *Call, a, b any) (bool, error) { return leaves(a, b, 0) }, Compares, "divisibleby")
	relate("other", func(_ *Call, a, b any) (bool, error) { return identical(a, b), nil }, InspectsType, "sameas")
	relate("seq", func(c *Call, a, b any) (bool, error) { return c.Contains(b, a) }, Compares, "in")
	for _, names := range [][]string{
		{"==", "eq", "equalto"}, {"!=", "ne"}, {"<", "lt", "lessthan"}, {"<=", "le"}, {">", "gt", "greaterthan"}, {">=", "ge"},
	} {
		holds := comparison(names[0])
		relate("b", func(c *Call, a, b any) (bool, error) {
			areOrdered := names[0] != "==" && names[0] != "!="
			if err := c.CheckCompared(a, b); err != nil && (!areOrdered || !IsMapping(a) && !IsMapping(b)) {
				return false, err
			}
			return holds(a, b)
		}, Compares, names...)
	}

	for _, kind := range []PluginKind{Filter, Test} {
		l.AddTest(kind.String(), func(c *Call, in any) (bool, error) {
			if err := checkHashable(in); err != nil {
				return false, err
			}
			library := c.state.Library
			// A lazy dialect puts off the failure to load what is no name, so that seems to be there.
			known := library.find(kind, value.Str(in)).run != nil || !c.state.EagerNames && !value.Is[string](in)
			if !known && c.state.EagerNames {
				return false, library.unknown(kind, value.Str(in))
			}
			return known, c.Bind()
		}, ChecksInput, TakesRange)
	}
}

// leaves reports whether n % divisor is rest.
func leaves(n, divisor any, rest int) (bool, error) {
	got, err := Arithmetic("%", n, divisor)
	return err == nil && value.Equal(got, rest), err
}
