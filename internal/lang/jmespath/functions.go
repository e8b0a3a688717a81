package jmespath

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/value"
)

func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int, float64, *big.Int:
		return "number"
	case string:
		return "string"
	case *value.List, value.Tuple:
		return "array"
	case *value.Dict:
		return "object"
	case step:
		return "expression"
	}
	return value.TypeName(v)
}

// typeOrNull gives null for a value that JSON has no type for, such as a date.
func typeOrNull(v any) any {
	if name := typeOf(v); strings.Contains(" null boolean number string array object ", " "+name+" ") {
		return name
	}
	return nil
}

// fits reports whether v is of one of the types in a list such as "string|[number".
// A bracket stands for an array of that type.
func fits(v any, types string) bool {
	for allowed := range strings.SplitSeq(types, "|") {
		items, isArray := value.Items(v)
		if itemType, wantsArray := strings.CutPrefix(allowed, "["); wantsArray && isArray &&
			!slices.ContainsFunc(items, func(item any) bool { return typeOf(item) != itemType }) {
			return true
		}
		if allowed == typeOf(v) || allowed == "any" && typeOf(v) != "expression" {
			return true
		}
	}
	return false
}

const sortable = "[number|[string"

type function struct {
	signature string // the type of each argument; "..." repeats the last
	run       func(p *parser, args []any) any
}

func (p *parser) call(name string) step {
	f, known := functions()[name]
	if !known {
		p.fail("JMESPath has no function %s()", name)
	}
	arguments := p.expressions(")")
	signature, variadic := strings.CutSuffix(f.signature, "...")
	types := strings.Fields(signature)
	return func(current any) any {
		args := arguments(current)
		if len(args) < len(types) || len(args) > len(types) && !variadic {
			return p.fail("JMESPath's %s() takes %d arguments, not %d", name, len(types), len(args))
		}
		for i, arg := range args {
			if !slices.Contains([]string{"keys", "length", "type"}, name) && p.readAll(arg) == nil && p.err != nil {
				return nil
			} else if want := types[min(i, len(types)-1)]; !fits(arg, want) {
				want = strings.NewReplacer("|", " or ", "[", "array of ").Replace(want)
				return p.fail("argument %d of JMESPath's %s() must be %s, not %s", i+1, name, want, typeOf(arg))
			}
		}
		return f.run(p, args)
	}
}

func unary(signature string, f func(v any) any) function {
	return function{signature, func(_ *parser, args []any) any { return f(args[0]) }}
}

func onStrings(f func(a, b string) bool) function {
	return function{"string string", func(_ *parser, args []any) any { return f(value.Str(args[0]), value.Str(args[1])) }}
}

func rounding(round func(float64) float64) function {
	return unary("number", func(v any) any {
		if f, ok := v.(float64); ok {
			return int(round(f))
		}
		return v
	})
}

// ordering makes a function that sorts an array, by an expression if it takes one, and then picks from it.
func ordering(signature string, direction int, pick step) function {
	return function{signature, func(p *parser, args []any) any {
		key := step(identity)
		if len(args) > 1 {
			key = args[1].(step)
		}
		if !fits(mapped(key, args[0]), sortable) {
			return p.fail("JMESPath can order only by numbers or by strings")
		}
		items, _ := value.Items(args[0])
		return pick(value.NewList(slices.SortedStableFunc(slices.Values(items), func(a, b any) int {
			return direction * order(key(a), key(b))
		})...))
	}}
}

var functions = sync.OnceValue(func() map[string]function {
	return map[string]function{
		"abs":         unary("number", abs),
		"avg":         unary("[number", average),
		"ceil":        rounding(math.Ceil),
		"contains":    {"array|string any", contains},
		"ends_with":   onStrings(strings.HasSuffix),
		"floor":       rounding(math.Floor),
		"join":        {"string [string", join},
		"keys":        unary("object", dictKeys),
		"length":      unary("string|array|object", length),
		"map":         {"expression array", func(_ *parser, args []any) any { return mapped(args[0].(step), args[1]) }},
		"max":         ordering(sortable, -1, index(0)),
		"max_by":      ordering("array expression", -1, index(0)),
		"merge":       {"object...", merge},
		"min":         ordering(sortable, 1, index(0)),
		"min_by":      ordering("array expression", 1, index(0)),
		"not_null":    {"any...", func(_ *parser, args []any) any { return index(0)(project(identity, identity)(value.Tuple(args))) }},
		"reverse":     unary("string|array", reverse),
		"sort":        ordering(sortable, 1, identity),
		"sort_by":     ordering("array expression", 1, identity),
		"starts_with": onStrings(strings.HasPrefix),
		"sum":         unary("[number", sum),
		"to_array":    unary("any", toArray),
		"to_number":   unary("any", toNumber),
		"to_string":   unary("any", toString),
		"type":        unary("any", typeOrNull),
		"values":      unary("object", dictValues),
	}
})

func dictKeys(v any) any {
	return value.NewList(value.Map(v.(*value.Dict).Entries(), func(e value.Entry) any { return e.Key })...)
}

func mapped(each step, array any) any {
	return collect(func(results []any, item any) []any { return append(results, each(item)) })(array)
}

func abs(v any) any {
	if n, ok := v.(int); ok {
		return max(n, -n)
	}
	f, _ := value.Float(v)
	return math.Abs(f)
}

func sum(array any) any {
	items, _ := value.Items(array)
	whole, total, allWhole := 0, 0.0, true
	for _, item := range items {
		n, isWhole := item.(int)
		f, _ := value.Float(item)
		whole, total, allWhole = whole+n, total+f, allWhole && isWhole
	}
	if allWhole {
		return whole
	}
	return total
}

func average(array any) any {
	items, _ := value.Items(array)
	if len(items) == 0 {
		return nil
	}
	total, _ := value.Float(sum(array))
	return total / float64(len(items))
}

func contains(p *parser, args []any) any {
	if items, ok := value.Items(args[0]); ok {
		return slices.ContainsFunc(items, func(item any) bool { return value.Equal(item, args[1]) })
	}
	part, ok := args[1].(string)
	if !ok {
		return p.fail("JMESPath's contains() can find only a string in a string, not %s", typeOf(args[1]))
	}
	return strings.Contains(value.Str(args[0]), part)
}

func join(_ *parser, args []any) any { return strings.Join(value.Strings(args[1]), value.Str(args[0])) }

func length(v any) any {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v)
	case *value.Dict:
		return v.Len()
	}
	items, _ := value.Items(v)
	return len(items)
}

func merge(_ *parser, args []any) any {
	merged := value.NewDict(0)
	for _, arg := range args {
		merged.Update(arg.(*value.Dict))
	}
	return merged
}

func reverse(v any) any {
	if text, ok := v.(string); ok {
		runes := []rune(text)
		slices.Reverse(runes)
		return string(runes)
	}
	return slice([3]any{2: -1})(v)
}

func toArray(v any) any {
	if typeOf(v) == "array" {
		return v
	}
	return value.NewList(v)
}

func toNumber(v any) any {
	if text, ok := v.(string); ok {
		if n, ok := new(big.Int).SetString(strings.TrimSpace(text), 10); ok {
			return value.Int(n)
		}
		v, _ = value.ParseJSON(text)
	}
	if typeOf(v) != "number" {
		return nil
	}
	return v
}

func toString(v any) any {
	if typeOf(v) == "string" {
		return v
	}
	return value.JSON(v, value.JSONStyle{ItemSep: ",", KeySep: ":", ASCII: true})
}
