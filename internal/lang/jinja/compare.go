package jinja

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Equal is Python's ==. It fails if the answer depends on an undefined value.
func Equal(a, b any) (bool, error) {
	if x, ok := a.(string); ok {
		if y, ok := b.(string); ok {
			return x == y, nil
		}
	}
	if isScalar(a) && isScalar(b) {
		return value.Equal(a, b), nil
	}
	x, y := asUndefined(a), asUndefined(b)
	switch {
	case x != nil && !x.blank:
		return false, x
	case y != nil && !y.blank:
		return false, y
	case x != nil && x.nothing:
		return equalsNothing(x, b)
	case y != nil && y.nothing:
		return equalsNothing(y, a)
	case x != nil || y != nil:
		return x != nil && y != nil, nil
	case isScalar(a) || isScalar(b), value.Is[view](a) || value.Is[view](b), value.Is[Range](a) != value.Is[Range](b), IsContainer(a) != IsContainer(b), IsMapping(a) != IsMapping(b),
		value.Is[value.Tuple](a) != value.Is[value.Tuple](b):
		return false, nil
	}
	if m, err := Len(a); err == nil {
		if n, _ := Len(b); m != n {
			return false, nil
		}
	}
	plainA, errA := Plain(a)
	plainB, errB := Plain(b)
	err := cmp.Or(errA, errB)
	if IsUndefined(err) && differEarly(a, b) {
		return false, nil
	}
	return err == nil && value.Equal(plainA, plainB), err
}

// differEarly reports whether two containers differ before an undefined value is compared.
func differEarly(a, b any) bool {
	for x, y := range counterparts(a, b) {
		if value.Is[absent](y) {
			return true
		} else if same, err := Equal(x, y); err != nil || !same {
			return err == nil
		}
	}
	return false
}

// counterparts yields what Python compares in two containers of one kind and size. For a key that b lacks, that is absent.
func counterparts(a, b any) iter.Seq2[any, any] {
	return func(yield func(x, y any) bool) {
		left, _ := value.Items(a)
		right, _ := value.Items(b)
		for i := 0; i < len(left) && len(left) == len(right); i++ {
			if !yield(left[i], right[i]) {
				return
			}
		}
		x, _ := a.(*value.Dict)
		if y, _ := b.(*value.Dict); x.Len() == y.Len() {
			for _, e := range x.Entries() {
				other, found := y.Lookup(e.Key)
				if !found {
					other = absent{}
				}
				if !yield(e.Value, other) {
					return
				}
			}
		}
	}
}

// equalsNothing is false, but leaves `x == false` and `x == ”` open: they may be asking for just this absence.
func equalsNothing(absent *Undefined, other any) (bool, error) {
	_, isBool := other.(bool)
	_, isNumber := value.Float(other)
	if truth, _ := Truth(other); !truth && (isBool || !isNumber) && !IsUndefined(other) {
		return false, absent
	}
	return false, nil
}

func isScalar(v any) bool {
	switch v.(type) {
	case nil, bool, int, float64, string:
		return true
	}
	_, isNumber := value.Float(v)
	return isNumber
}

func asUndefined(v any) *Undefined {
	u, _ := v.(*Undefined)
	return u
}

// unordered is the order of NaN and any number, for which every comparison is false.
const unordered = 2

// Compare orders a and b as Python does, giving -1, 0 or 1. It fails for types with no order.
func Compare(a, b any) (int, error) {
	n, err := order(a, b, "<")
	return n % unordered, err
}

func order(a, b any, symbol string) (int, error) {
	switch x := a.(type) {
	case int:
		if y, ok := b.(int); ok {
			return cmp.Compare(x, y), nil
		}
	case string:
		if y, ok := b.(string); ok {
			return cmp.Compare(x, y), nil
		}
	case value.Bytes:
		if y, ok := b.(value.Bytes); ok {
			return cmp.Compare(x, y), nil
		}
	case Duration:
		if y, ok := b.(Duration); ok {
			return cmp.Compare(x, y), nil
		}
	case value.Time:
		if y, ok := b.(value.Time); ok && x.DateOnly == y.DateOnly {
			d, err := timeBetween(x, y)
			return cmp.Compare(d, 0), err
		}
	case *value.List:
		if y, ok := b.(*value.List); ok {
			return orderItems(x.Items, y.Items, symbol)
		}
	case value.Tuple:
		if y, ok := b.(value.Tuple); ok {
			return orderItems(x, y, symbol)
		}
	}
	if x, y := bigInt(a), bigInt(b); x != nil && y != nil {
		return x.Cmp(y), nil
	}
	x, isNumber := value.Float(a)
	y, alsoNumber := value.Float(b)
	switch {
	case !isNumber || !alsoNumber:
		return 0, typeError("'"+symbol+"' not supported between instances of '%s' and '%s'", a, b)
	case math.IsNaN(x) || math.IsNaN(y):
		return unordered, nil
	}
	return cmp.Compare(x, y), nil
}

func orderItems(a, b []any, symbol string) (int, error) {
	for i := range min(len(a), len(b)) {
		if same, err := Equal(a[i], b[i]); err != nil {
			return 0, err
		} else if !same {
			return order(a[i], b[i], symbol)
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// Contains is `item in container`.
func Contains(container, item any) (bool, error) {
	switch container := container.(type) {
	case string:
		part, ok := item.(string)
		if !ok {
			return false, typeError("'in <string>' requires string as left operand, not %s", item)
		}
		return strings.Contains(container, part), nil
	case value.Bytes:
		if part, ok := item.(value.Bytes); ok {
			return strings.Contains(string(container), string(part)), nil
		}
	case *value.List:
		if name, isText := item.(string); isText {
			if found, known := container.HasName(name); known {
				return found, nil
			}
		}
	case *value.Dict:
		if err := checkHashable(item); err != nil {
			return false, err
		}
		_, found := container.Lookup(item)
		return found, nil
	case value.Mapping:
		name, ok := item.(string)
		if !ok {
			return false, checkHashable(item)
		}
		// An entry that cannot be worked out is still there.
		_, found, err := container.Lookup(name)
		return found || err != nil && slices.Contains(container.Keys(), name), nil
	}
	if isScalar(container) {
		return false, typeError("argument of type '%s' is not iterable", container)
	}
	items, err := Iterate(container)
	if err != nil {
		return false, err
	}
	i, err := indexOf(items, item)
	return i >= 0, err
}

func indexOf(items []any, wanted any) (int, error) {
	for i, item := range items {
		if same, err := Equal(item, wanted); same || err != nil {
			return i, err
		}
	}
	return -1, nil
}

func checkHashable(key any) error {
	switch key := key.(type) {
	case *value.List, *value.Dict, *Undefined:
		return typeError("unhashable type: '%s'", key)
	case view:
		if key.kind != "dict_values" { // which is no set, and is hashed by its address
			return typeError("unhashable type: '%s'", key)
		}
	case value.Tuple:
		for _, item := range key {
			if err := checkHashable(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckKeysSort fails if a dictionary in v has both text and numbers among its keys, which Python cannot order.
func CheckKeysSort(v any) error {
	isText := func(e value.Entry) bool { return value.Is[string](e.Key) }
	isNumber := func(e value.Entry) bool { _, is := value.Float(e.Key); return is }
	mixes := func(part any) bool {
		d, _ := part.(*value.Dict)
		return slices.ContainsFunc(d.Entries(), isNumber) && slices.ContainsFunc(d.Entries(), isText)
	}
	if value.Holds(v, mixes) {
		return errors.New("keys of text and keys that are numbers cannot be sorted together")
	}
	return nil
}

// Sort returns items in the stable order of their keys. A nil key function compares the items.
func Sort(ctx context.Context, items []any, key func(item any) (any, error), reverse bool) (_ []any, err error) {
	type keyed struct{ key, item any }
	pairs := make([]keyed, len(items))
	for i, item := range items {
		pairs[i] = keyed{item, item}
		if key != nil {
			if pairs[i].key, err = key(item); err != nil || ctx.Err() != nil {
				return nil, cmp.Or(err, context.Cause(ctx))
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b keyed) (n int) {
		if err == nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if reverse {
			a, b = b, a
		}
		if err == nil {
			n, err = Compare(a.key, b.key)
		}
		return n
	})
	return value.Map(pairs, func(p keyed) any { return p.item }), err
}

// comparison returns the function of a comparison operator, or nil.
func comparison(symbol string) func(a, b any) (bool, error) {
	ordered := func(low, high int) func(a, b any) (bool, error) {
		return func(a, b any) (bool, error) {
			n, err := order(a, b, symbol)
			return low <= n && n <= high, err
		}
	}
	switch symbol {
	case "==":
		return Equal
	case "!=":
		return func(a, b any) (bool, error) { same, err := Equal(a, b); return !same, err }
	case "in":
		return func(a, b any) (bool, error) { return Contains(b, a) }
	case "not in":
		return func(a, b any) (bool, error) { found, err := Contains(b, a); return !found, err }
	case "<":
		return ordered(-1, -1)
	case "<=":
		return ordered(-1, 0)
	case ">":
		return ordered(1, 1)
	case ">=":
		return ordered(0, 1)
	}
	return nil
}
