package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// onItems makes a filter that works on the items of its input.
func onItems(f func(c *Call, items []any) (any, error)) FilterFunc {
	return func(c *Call, in any) (any, error) {
		items, err := Iterate(in)
		if err != nil {
			return nil, err
		}
		return f(c, items)
	}
}

// onAnyItems is onItems for the filters that take any false value, such as None, for empty.
func onAnyItems(f func(c *Call, items []any) (any, error)) FilterFunc {
	run := onItems(f)
	return func(c *Call, in any) (any, error) {
		if isScalar(in) && !value.Truthy(in) {
			return value.NewList(), nil
		}
		return run(c, in)
	}
}

func addSequenceFilters(l *Library) {
	l.AddFilter("length", withoutArguments(func(in any) (any, error) { return Len(in) }), Selective)
	l.Alias(Filter, "length", "count")
	l.AddFilter("list", onItems(func(c *Call, items []any) (any, error) {
		return value.NewList(slices.Clone(items)...), cmp.Or(c.Bind(), c.CheckItems(items...))
	}), Selective)
	l.AddFilter("first", chooser(func(int) int { return 0 }), Selective)
	l.AddFilter("last", chooser(func(size int) int { return size - 1 }), Selective)
	l.AddFilter("random", chooser(rand.IntN), Selective)
	l.AddFilter("reverse", withoutArguments(func(in any) (any, error) {
		if text, ok := in.(string); ok {
			return reverseText(text), nil
		}
		items, err := Iterate(in)
		return value.NewList(reversed(items)...), err
	}))
	l.AddFilter("items", func(c *Call, in any) (any, error) {
		if IsUndefined(in) {
			in = value.NewDict(0)
		}
		return listing(entryPair)(c, in)
	}, InspectsType)
	l.AddFilter("join", onItems(join), Selective, LazyArguments)
	l.AddFilter("sum", onItems(sum), Selective, LazyArguments)
	l.AddFilter("min", extreme(-1), Selective, LazyArguments)
	l.AddFilter("max", extreme(1), Selective, LazyArguments)
	l.AddFilter("sort", onItems(sortFilter), LazyArguments)
	l.AddFilter("dictsort", dictSort, LazyArguments, ChecksChoices)
	l.AddFilter("unique", onItems(unique))
	l.AddFilter("groupby", onItems(groupBy), LazyArguments)
	l.AddFilter("batch", onItems(batch), LazyArguments)
	l.AddFilter("slice", onItems(columns), LazyArguments)
	l.AddFilter("map", onAnyItems(mapFilter), Selective, forEachItem, LazyArguments)
	l.AddFilter("select", selector(true, false), Selective, forEachItem)
	l.AddFilter("reject", selector(false, false), Selective, forEachItem)
	l.AddFilter("selectattr", selector(true, true), Selective, forEachItem)
	l.AddFilter("rejectattr", selector(false, true), Selective, forEachItem)
}

func noItem(c *Call) *Undefined {
	return &Undefined{Key: c.Name, Reason: "No " + c.Name + " item, sequence was empty."}
}

func chooser(index func(size int) int) FilterFunc {
	return onItems(func(c *Call, items []any) (any, error) {
		if len(items) == 0 {
			return noItem(c), c.Bind()
		}
		return items[index(len(items))], c.Bind()
	})
}

// A keyOf says how the arguments of a filter derive a key from an item.
type keyOf struct {
	attribute, fallback any
	caseSensitive       bool
}

func (k keyOf) get(item any) (key any, err error) {
	if key = item; k.attribute != nil {
		if IsContainer(k.attribute) && FindUndefined(k.attribute) != nil {
			return nil, Quoting(k.attribute, errors.ErrUnsupported) // Python names it as what is missing
		}
		key, err = getPathOr(item, k.attribute, k.fallback)
	}
	if text, ok := key.(string); ok && !k.caseSensitive {
		key = strings.ToLower(text)
	}
	return key, err
}

func transform(items []any, f func(any) (any, error)) (out []any, err error) {
	out = make([]any, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		out[i], err = f(items[i])
	}
	return out, err
}

func join(c *Call, items []any) (any, error) {
	var between any = ""
	key := keyOf{caseSensitive: true}
	err := c.Bind("d?", &between, "attribute??", &key.attribute)
	if c.Unused("attribute", len(items) == 0); err == nil && key.attribute != nil {
		items, err = transform(items, key.get)
	}
	if err != nil {
		return nil, err
	}
	separator, err := Text(between)
	if err != nil && (len(items) > 1 || c.state.StrictItems) {
		return nil, err
	}
	return joinTexts(items, separator)
}

func sum(c *Call, items []any) (any, error) {
	key := keyOf{caseSensitive: true}
	var total any = 0
	err := c.Bind("attribute??", &key.attribute, "start??", &total)
	c.Unused("attribute", len(items) == 0)
	c.Unused("start", len(items) == 0)
	if value.Is[string](total) || value.Is[value.Bytes](total) {
		return nil, errors.New("sum cannot add up text: use join")
	}
	var lost float64 // to rounding, which Python adds back at the end
	for i := 0; i < len(items) && err == nil; i++ {
		var term any
		term, err = key.get(items[i])
		x, inFloats := total.(float64)
		if y, isNumber := value.Float(term); inFloats && isNumber && (value.Is[float64](term) || c.state.SumsIntsExactly) {
			lost += roundingError(x, y)
		}
		if err = cmp.Or(err, c.state.stopped()); err == nil {
			total, err = Arithmetic("+", total, term)
		}
	}
	if x, inFloats := total.(float64); inFloats && lost != 0 && !math.IsNaN(lost) && !math.IsInf(lost, 0) {
		total = x + lost
	}
	return total, err
}

// roundingError returns what x + y lacks of the exact sum.
func roundingError(x, y float64) float64 {
	if math.Abs(x) < math.Abs(y) {
		x, y = y, x
	}
	return x - (x + y) + y
}

func extreme(direction int) FilterFunc {
	return onItems(func(c *Call, items []any) (any, error) {
		var key keyOf
		if err := c.Bind("case_sensitive?", &key.caseSensitive, "attribute??", &key.attribute); err != nil {
			return nil, err
		}
		if c.Unused("attribute", len(items) < 2 && IsUndefined(key.attribute)); len(items) == 0 {
			return noItem(c), nil
		} else if len(items) == 1 && IsUndefined(key.attribute) { // nothing is compared
			return items[0], nil
		}
		keys, err := transform(items, key.get)
		err = cmp.Or(err, c.CheckItems(keys...))
		best := 0
		for i := 1; i < len(items) && err == nil; i++ {
			var n int
			if n, err = Compare(keys[i], keys[best]); n == direction {
				best = i
			}
		}
		return items[best], err
	})
}

func sortFilter(c *Call, items []any) (any, error) {
	var key keyOf
	var reverse bool
	if err := c.Bind("reverse?", &reverse, "case_sensitive?", &key.caseSensitive, "attribute??", &key.attribute); err != nil {
		return nil, err
	}
	if len(items) == 0 || len(items) == 1 && IsUndefined(key.attribute) { // nothing is compared
		c.Unused("attribute", true)
		return value.NewList(slices.Clone(items)...), nil
	}
	attributes := []any{key.attribute}
	if names, ok := key.attribute.(string); ok {
		attributes = stringList(strings.Split(names, ",")).Items
	}
	// A key is a tuple even with one attribute, so that equal items need have no order.
	sorted, err := Sort(c.Context(), items, func(item any) (any, error) {
		keys, err := transform(attributes, func(attribute any) (any, error) {
			return keyOf{attribute: attribute, caseSensitive: key.caseSensitive}.get(item)
		})
		return value.Tuple(keys), cmp.Or(err, c.CheckItems(keys...))
	}, reverse)
	return value.NewList(sorted...), err
}

func dictSort(c *Call, in any) (any, error) {
	key, by, reverse := keyOf{}, Choice("key"), false
	if err := c.Bind("case_sensitive??", &key.caseSensitive, "by?", &by, "reverse?", &reverse); err != nil {
		return nil, err
	}
	c.Unused("case_sensitive", !value.Truthy(in))
	if key.attribute = slices.Index([]Choice{"key", "value"}, by); key.attribute == -1 {
		return nil, Mismatch(errors.New(`You can only sort by either "key" or "value"`))
	}
	pairs, err := entryList(in, entryPair)
	if err = cmp.Or(err, c.CheckEntries(in)); err == nil {
		pairs.Items, err = Sort(c.Context(), pairs.Items, key.get, reverse)
	}
	return pairs, err
}

func unique(c *Call, items []any) (any, error) {
	var key keyOf
	if err := c.Bind("case_sensitive?", &key.caseSensitive, "attribute?", &key.attribute); err != nil {
		return nil, err
	}
	seen, out := value.NewDict(len(items)), value.NewList()
	for _, item := range items {
		k, err := key.get(item)
		if err == nil {
			err = checkHashable(k)
		}
		if err != nil {
			return nil, err
		}
		if seen.Set(k, nil); seen.Len() > len(out.Items) {
			out.Items = append(out.Items, item)
		}
	}
	return out, nil
}

func groupBy(c *Call, items []any) (any, error) {
	var key keyOf
	if err := c.Bind("attribute!", &key.attribute, "default??", &key.fallback, "case_sensitive?", &key.caseSensitive); err != nil {
		return nil, err
	}
	c.Unused("attribute", len(items) == 0)
	c.Unused("default", true) // it is only handed on
	if c.state.StrictItems {  // a missing attribute ends the filter before the default can stand in
		key.fallback = nil
	}
	items, err := Sort(c.Context(), items, func(item any) (any, error) {
		k, err := key.get(item)
		return k, cmp.Or(err, c.CheckItems(k))
	}, false)
	if err != nil {
		return nil, err
	}
	// Sorting has already read and compared every key, so that cannot fail here.
	keys, _ := transform(items, key.get)
	key.caseSensitive = true
	groups := value.NewList()
	var members *value.List
	for i, item := range items {
		if i == 0 || !value.Equal(keys[i-1], keys[i]) {
			label, _ := key.get(item)
			members = value.NewList()
			groups.Items = append(groups.Items, value.NewGroup(label, members))
		}
		members.Items = append(members.Items, item)
	}
	return groups, nil
}

func bindParts(c *Call, name string) (count int, filler any, err error) {
	if err = c.Bind(name, &count, "fill_with??", &filler); err == nil && count > maxItems {
		err = fmt.Errorf("%s() needs a number up to %d", c.Name, maxItems)
	}
	c.Unused("fill_with", true) // it is only handed on
	return count, filler, err
}

func batch(c *Call, items []any) (any, error) {
	size, filler, err := bindParts(c, "linecount")
	if err != nil {
		return nil, err
	}
	out := value.NewList()
	if size == 0 && len(items) > 0 {
		out.Items = append(out.Items, value.NewList())
	}
	if size < 1 { // No row is ever full.
		size, filler = max(len(items), 1), nil
	}
	for row := range slices.Chunk(items, size) {
		for filler != nil && len(row) < size {
			row = append(row, filler)
		}
		out.Items = append(out.Items, value.NewList(row...))
	}
	return out, nil
}

func columns(c *Call, items []any) (any, error) {
	count, filler, err := bindParts(c, "slices")
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, ErrDivisionByZero
	}
	out := value.NewList()
	size, longer := len(items)/count, len(items)%count
	for i := range count {
		start := i*size + min(i, longer)
		column := slices.Clone(items[start : start+size])
		if i < longer {
			column = append(column, items[start+size])
		} else if filler != nil {
			column = append(column, filler)
		}
		out.Items = append(out.Items, value.NewList(column...))
	}
	return out, nil
}

func mapFilter(c *Call, items []any) (any, error) {
	key := keyOf{caseSensitive: true}
	var each func(any) (any, error)
	if len(c.Args) > 0 {
		name := value.Str(c.Args[0])
		var budget value.Budget
		each = func(item any) (any, error) {
			result, err := c.Apply(Filter, name, item, c.Args[1:], c.Kwargs)
			if err != nil && c.state.StrictItems && c.state.Library.find(Filter, name).run != nil {
				return c.state.deferring(nil, err, c.line)
			}
			if err == nil && name != "extract" { // which makes nothing new
				err = budget.SpendAll(result)
			}
			return result, err
		}
	} else if err := c.Bind("attribute", &key.attribute, "default??", &key.fallback); err != nil {
		return nil, err
	} else if err := c.CheckEntries(key.attribute); err != nil && len(items) > 0 {
		return nil, err
	} else {
		c.Unused("default", true) // it is only handed on
		each = key.get
	}
	items, err := transform(items, each)
	return value.NewList(items...), err
}

// selector makes select, reject and their forms that test an attribute.
func selector(wanted, byAttribute bool) FilterFunc {
	return onAnyItems(func(c *Call, items []any) (any, error) {
		key, args := keyOf{caseSensitive: true}, c.Args
		if byAttribute {
			if len(args) == 0 {
				return nil, errors.New("Missing parameter for attribute name")
			}
			key.attribute, args = args[0], args[1:]
		}
		out := value.NewList()
		for _, item := range items {
			verdict, err := key.get(item)
			if err == nil && len(args) > 0 {
				verdict, err = c.Apply(Test, value.Str(args[0]), verdict, args[1:], c.Kwargs)
			}
			if err != nil {
				return nil, err
			}
			if truth, err := Truth(verdict); err != nil {
				return nil, err
			} else if truth == wanted {
				out.Items = append(out.Items, item)
			}
		}
		return out, nil
	})
}
