package jmespath

import (
	"cmp"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

func identity(current any) any { return current }

func pipe(first, second step) step { return func(current any) any { return second(first(current)) } }

func field(key string) step {
	return func(current any) any {
		dict, _ := current.(*value.Dict)
		return dict.Get(key)
	}
}

// onArray makes a step that gives null for anything but an array.
func onArray(f func(items []any) any) step {
	return func(current any) any {
		if items, ok := value.Items(current); ok {
			return f(items)
		}
		return nil
	}
}

// collect makes a step that lets add append to a new array for each item of the current one.
func collect(add func(results []any, item any) []any) step {
	return onArray(func(items []any) any {
		results := value.NewList()
		for _, item := range items {
			results.Items = add(results.Items, item)
		}
		return results
	})
}

func project(source, each step) step {
	return pipe(source, collect(func(results []any, item any) []any {
		if v := each(item); v != nil {
			return append(results, v)
		}
		return results
	}))
}

func keep(condition step) step {
	return collect(func(results []any, item any) []any {
		if truthy(condition(item)) {
			return append(results, item)
		}
		return results
	})
}

func flatten(current any) any {
	return collect(func(results []any, item any) []any {
		if inner, ok := value.Items(item); ok {
			return append(results, inner...)
		}
		return append(results, item)
	})(current)
}

func dictValues(current any) any {
	if dict, ok := current.(*value.Dict); ok {
		return value.NewList(dict.Values()...)
	}
	return nil
}

func index(position int) step {
	return onArray(func(items []any) any {
		if position < -len(items) || position >= len(items) {
			return nil
		}
		return items[(position+len(items))%len(items)]
	})
}

func slice(bounds [3]any) step {
	return onArray(func(items []any) any {
		stride, _ := bounds[2].(int)
		stride = max(-len(items)-1, min(cmp.Or(stride, 1), len(items)+1))
		ends := [2]int{0, len(items)}
		if stride < 0 {
			ends = [2]int{len(items) - 1, -1}
		}
		low, high := min(ends[0], ends[1]), max(ends[0], ends[1])
		for i := range ends {
			if n, given := bounds[i].(int); given && n < 0 {
				ends[i] = max(n+len(items), low)
			} else if given {
				ends[i] = min(n, high)
			}
		}
		picked := value.NewList()
		for i := ends[0]; (ends[1]-i)*stride > 0; i += stride {
			picked.Items = append(picked.Items, items[i])
		}
		return picked
	})
}

// truthy differs from Python's rule in that zero is true.
func truthy(v any) bool { return typeOf(v) == "number" || value.Truthy(v) }

// order compares two numbers or two strings.
func order(a, b any) int {
	x, isNumber := value.Float(a)
	if y, _ := value.Float(b); isNumber {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(value.Str(a), value.Str(b))
}

func isOrdered(v any) bool { return typeOf(v) == "number" || typeOf(v) == "string" }

func (p *parser) compare(operator string, a, b any) any {
	switch {
	case operator == "==" || operator == "!=":
		return (typeOf(a) == typeOf(b) && value.Equal(a, b)) == (operator == "==")
	case !isOrdered(a) || !isOrdered(b):
		return nil
	case typeOf(a) != typeOf(b):
		return p.fail("JMESPath cannot compare a %s with a %s", typeOf(a), typeOf(b))
	}
	return strings.Contains(operator, []string{"<", "=", ">"}[order(a, b)+1])
}
