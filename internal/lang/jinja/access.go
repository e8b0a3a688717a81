package jinja

import (
	"errors"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Attributed is an object with attributes that a template can read.
type Attributed interface {
	value.Object
	Attr(name string) (v any, found bool)
}

// GetAttr is `v.name`: an attribute or method, else an item, else an *Undefined.
func GetAttr(v any, name string) (any, error) {
	if attr, ok := attribute(v, name); ok {
		return attr, nil
	}
	return GetItem(v, name)
}

// GetItem is `v[key]`: an item, else an attribute or method, else an *Undefined.
func GetItem(v, key any) (any, error) {
	if u, ok := v.(*Undefined); ok {
		return u, nil
	}
	if u, ok := key.(*Undefined); ok {
		return nil, u
	}
	if item, found, err := lookupItem(v, key); found || err != nil {
		return item, err
	}
	if name, ok := key.(string); ok {
		if attr, ok := attribute(v, name); ok {
			return attr, nil
		}
	}
	return Missing(v, key), nil
}

// GetPath follows an attribute argument of a filter, such as "spec.ports.0".
func GetPath(v, path any) (any, error) { return getPathOr(v, path, nil) }

// getPathOr is GetPath that goes on from fallback, unless that is None, wherever a step finds nothing.
func getPathOr(v, path, fallback any) (_ any, err error) {
	step := func(v, key any) (any, error) {
		v, err := GetItem(v, key)
		if fallback != nil && IsUndefined(v) && !IsUnforeseen(v) {
			return fallback, err
		}
		return v, err
	}
	text, ok := path.(string)
	if !ok || !strings.Contains(text, ".") && !isDigits(text) {
		return step(v, path)
	}
	for part := range strings.SplitSeq(text, ".") {
		var key any = part
		if isDigits(part) {
			key, _ = strconv.Atoi(part)
		}
		if v, err = step(v, key); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func lookupItem(v, key any) (item any, found bool, err error) {
	switch v := v.(type) {
	case *value.Dict:
		item, found = v.Lookup(key)
		return item, found, nil
	case value.Mapping:
		if name, ok := key.(string); ok {
			return v.Lookup(name)
		}
		return nil, false, nil
	}
	i, isIndex := smallInt(key)
	if !isIndex {
		return nil, false, nil
	}
	size, err := Len(v)
	if i < 0 {
		i += size
	}
	if err != nil || i < 0 || i >= size {
		return nil, false, nil
	}
	switch v := v.(type) {
	case string:
		if size == len(v) {
			return v[i : i+1], true, nil
		}
		return string(charactersOf(v)[i]), true, nil
	case Range:
		return v.Start + i*v.Step, true, nil
	}
	items, err := Iterate(v)
	return items[i], true, err
}

// sliceOf is `v[start:stop:step]`, where an absent bound is nil.
func sliceOf(v, start, stop, step any) (any, error) {
	if u, ok := v.(*Undefined); ok {
		return u, nil
	}
	size, err := Len(v)
	if err != nil || IsMapping(v) {
		return nil, typeError("'%s' object cannot be sliced", v)
	}
	r, err := sliceRange(size, start, stop, step)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case string:
		if size == len(v) && r.Step == 1 {
			return v[r.Start:max(r.Start, r.Stop)], nil
		}
		if size == len(v) {
			return string(pick([]byte(v), r)), nil
		}
		return string(pick(charactersOf(v), r)), nil
	case value.Bytes:
		return value.Bytes(pick([]byte(v), r)), nil
	case value.Tuple:
		return value.Tuple(pick(v, r)), nil
	case Range:
		return Range{v.Start + r.Start*v.Step, v.Start + r.Stop*v.Step, v.Step * r.Step}, nil
	}
	items, err := Iterate(v)
	if err != nil {
		return nil, err
	}
	return value.NewList(pick(items, r)...), nil
}

func sliceRange(size int, start, stop, step any) (r Range, err error) {
	r.Step = 1
	if step != nil {
		if r.Step, err = limitOf(step); err != nil {
			return r, err
		}
	}
	if r.Step == 0 {
		return r, errors.New("slice step cannot be zero")
	}
	low, high := 0, size
	r.Start, r.Stop = low, high
	if r.Step < 0 {
		low, high = -1, size-1
		r.Start, r.Stop = high, low
	}
	clamp := func(bound any, absent int) (int, error) {
		if bound == nil {
			return absent, nil
		}
		i, err := limitOf(bound)
		if i < 0 {
			i += size
		}
		return min(max(i, low), high), err
	}
	if r.Start, err = clamp(start, r.Start); err == nil {
		r.Stop, err = clamp(stop, r.Stop)
	}
	return r, err
}

func pick[T any](from []T, r Range) []T {
	out := make([]T, r.Len())
	for i := range out {
		out[i] = from[r.Start+i*r.Step]
	}
	return out
}

// Range is Python's range. Most filters and tests are given a list in its place.
type Range struct{ Start, Stop, Step int }

// Len returns the number of items.
func (r Range) Len() int {
	span, step := uint(r.Stop-r.Start), uint(r.Step)
	if r.Step < 0 {
		span, step = -span, -step
	}
	if r.Start == r.Stop || (r.Start < r.Stop) != (r.Step > 0) {
		return 0
	}
	return int(min((span-1)/step, 1<<62) + 1)
}

func (r Range) items() ([]any, error) {
	if r.Len() > maxItems {
		return nil, errTooMany
	}
	items := make([]any, r.Len())
	for i := range items {
		items[i] = r.Start + i*r.Step
	}
	return items, nil
}

// TypeName implements value.Object.
func (r Range) TypeName() string { return "range" }

// Repr implements value.Object.
func (r Range) Repr() string {
	if r.Step == 1 {
		return "range" + value.Repr(value.Tuple{r.Start, r.Stop})
	}
	return "range" + value.Repr(value.Tuple{r.Start, r.Stop, r.Step})
}
