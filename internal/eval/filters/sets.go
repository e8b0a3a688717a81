package filters

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

func (l library) addSets() {
	l.addUnique()
	l.AddFilter("union", l.setFilter((*intSet).union, func(inA, inB bool) bool { return true }))
	l.AddFilter("intersect", l.setFilter((*intSet).intersection, func(inA, inB bool) bool { return inA && inB }))
	l.AddFilter("difference", l.setFilter((*intSet).difference, func(inA, inB bool) bool { return !inB }))
	l.AddFilter("symmetric_difference", l.setFilter((*intSet).symmetricDifference, func(inA, inB bool) bool { return inA != inB }))
	l.addTest("subset issubset", func(c *jinja.Call, in any) (bool, error) {
		a, b, err := operands(c, in)
		return setOf(b).hasAll(c, a), err
	}, jinja.Selective)
	l.addTest("superset issuperset", func(c *jinja.Call, in any) (bool, error) {
		a, b, err := operands(c, in)
		return setOf(a).hasAll(c, b), err
	}, jinja.Selective)
}

// addUnique extends Jinja's filter to items that Python cannot hash.
func (l library) addUnique() {
	jinjaUnique := l.Func(jinja.Filter, "unique")
	l.AddFilter("unique", func(c *jinja.Call, in any) (any, error) {
		var caseSensitive, attribute any
		items, err := itemsOf(c, in, "case_sensitive??", &caseSensitive, "attribute??", &attribute)
		if jinja.IsUndefined(in) && (value.Truthy(attribute) || caseSensitive == false) { // with which Ansible cannot fall back
			return nil, jinja.AsMistyped(err)
		}
		if c.Unused("attribute", len(items) == 0); err == nil && len(items) == 0 && !jinja.IsUndefined(caseSensitive) {
			return value.NewList(), nil
		}
		if c.Unused("case_sensitive", true); jinja.IsUndefined(caseSensitive) && attribute == nil { // Ansible falls back on any failure.
			return value.NewList(distinct(c, items, func(any) bool { return true })...), err
		}
		if err == nil && attribute != nil {
			kept, err := jinjaUnique(c, in)
			if err != nil && !value.Truthy(attribute) && caseSensitive != false {
				return value.NewList(distinct(c, items, func(any) bool { return true })...), nil
			}
			if missing, isUndefined := errors.AsType[*jinja.Undefined](err); isUndefined && !jinja.IsUndefined(attribute) { // which default cannot replace
				err = jinja.Mismatch(&templating.UndefinedError{Name: value.Str(missing.Key), Msg: missing.Error()})
			}
			return kept, err
		}
		if err != nil || !slices.ContainsFunc(items, isUnhashable) && !slices.ContainsFunc(items, isMissing) {
			return jinjaUnique(c, in)
		}
		if err := checkComparable(items); err != nil {
			return nil, err
		}
		if caseSensitive == false {
			return nil, errors.New("unique cannot ignore case in lists or mappings, and cannot fall back to a plain comparison: it does not support case_sensitive=False")
		}
		return value.NewList(distinct(c, items, func(any) bool { return true })...), nil
	}, jinja.LazyArguments, jinja.ChecksChoices)
}

// checkComparable fails if comparing each item with the earlier ones comes upon an undefined value.
func checkComparable(items []any) error {
	for i, item := range items {
		if jinja.FindUndefined(item) == nil || jinja.FindUnforeseen(item) != nil {
			continue
		}
		for _, other := range slices.Concat(items[:i], items[i+1:]) {
			if _, err := jinja.Equal(item, other); err != nil {
				return err
			}
		}
	}
	return nil
}

// A set holds values of any kind.
type set struct {
	scalars    value.Dict
	containers map[uint64][]any // by their fingerprint
}

func isUnhashable(v any) bool {
	if tuple, ok := v.(value.Tuple); ok {
		return slices.ContainsFunc(tuple, isUnhashable)
	}
	return jinja.IsContainer(v)
}

func setOf(items []any) *set {
	s := new(set)
	for _, item := range items {
		s.add(item)
	}
	return s
}

func (s *set) add(v any) {
	if jinja.IsContainer(v) {
		if s.containers == nil {
			s.containers = map[uint64][]any{}
		}
		key := fingerprint(v)
		s.containers[key] = append(s.containers[key], v)
	} else {
		s.scalars.Set(v, nil)
	}
}

func (s *set) has(v any) bool {
	if jinja.IsContainer(v) {
		return slices.ContainsFunc(s.containers[fingerprint(v)], func(other any) bool { return value.Equal(v, other) })
	}
	_, found := s.scalars.Lookup(v)
	return found
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for values that are equal, such as 1 and 1.0, or mappings in any order.
func fingerprint(v any) (sum uint64) {
	mix := func(a, b uint64) uint64 { return maphash.Comparable(fingerprintSeed, [2]uint64{a, b}) }
	switch v := v.(type) {
	case string:
		return maphash.String(fingerprintSeed, v)
	case *value.Dict:
		for _, e := range v.Entries() {
			sum += mix(fingerprint(e.Key), fingerprint(e.Value))
		}
		return sum
	}
	if number, isNumber := value.Float(v); isNumber && !math.IsNaN(number) {
		return maphash.Comparable(fingerprintSeed, number)
	}
	items, _ := value.Items(v)
	for _, item := range items {
		sum = mix(sum, fingerprint(item))
	}
	return sum
}

// hasAll and distinct give up when the render must end, as values of other kinds all have one fingerprint.
func (s *set) hasAll(c *jinja.Call, items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool { return !s.has(item) || c.Context().Err() != nil })
}

// distinct returns the first of each item that keep accepts.
func distinct(c *jinja.Call, items []any, keep func(any) bool) []any {
	var seen set
	var kept []any
	for _, item := range items {
		if c.Context().Err() != nil {
			break
		}
		if !seen.has(item) && keep(item) {
			seen.add(item)
			kept = append(kept, item)
		}
	}
	return kept
}

var errNoItems = errors.New("the argument is no list")

func operands(c *jinja.Call, in any) (a, b []any, err error) {
	var other any
	if a, err = itemsOf(c, in, "b", &other); err == nil {
		if b, err = jinja.Iterate(other); err != nil && !jinja.IsContainer(other) {
			err = fmt.Errorf("%w: %w", errNoItems, err)
		}
	}
	if missing := jinja.FindUndefined(value.Tuple{value.Tuple(a), value.Tuple(b)}); missing != nil {
		return nil, nil, missing
	}
	return a, b, err
}

// setFilter gives integers in the order of Python's sets, which is always the same. Python's order
// of strings changes from run to run, so everything else keeps the order that it came in.
func (l library) setFilter(onInts func(a, b *intSet) *intSet, keep func(inA, inB bool) bool) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		a, b, err := operands(c, in)
		if errors.Is(err, errNoItems) && len(a) == 0 && !keep(false, true) { // Nothing of the other would be kept.
			return value.NewList(), nil
		} else if err != nil {
			return nil, err
		}
		_, inIsText := in.(string)
		other := append(slices.Clip(c.Args), c.Kwargs.Get("b"))[0]
		_, otherIsText := other.(string)
		joinsMapping := keep(false, true) && (jinja.IsMapping(in) || jinja.IsMapping(other))
		if (otherIsText || inIsText && keep(false, true) || joinsMapping) && isUnhashable(value.Tuple(slices.Concat(a, b))) {
			return nil, fmt.Errorf("%s cannot compare the characters of a string, or the keys of a mapping, with lists or dictionaries", c.Name)
		}
		if x, y := intSetOf(a), intSetOf(b); x != nil && y != nil && l.level.HashedSetFilters {
			return value.From(onInts(x, y).members()), nil
		}
		inA, inB := setOf(a), setOf(b)
		kept := distinct(c, slices.Concat(a, b), func(v any) bool { return keep(inA.has(v), inB.has(v)) })
		intersects := keep(true, true) && !keep(true, false)
		if intersects && inA.containers == nil && inB.containers == nil && inB.scalars.Len() <= inA.scalars.Len() {
			takeSpellings(kept, b) // Python goes through the smaller set
		}
		return value.NewList(kept...), nil
	}
}

// takeSpellings replaces each item by the first of others that equals it, as true and 1.0 do 1.
func takeSpellings(items, others []any) {
	var first value.Dict
	for _, other := range slices.Backward(others) {
		first.Set(other, other)
	}
	for i, item := range items {
		items[i], _ = first.Lookup(item)
	}
}
