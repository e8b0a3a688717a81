package jinja

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// attribute is Python's getattr.
func attribute(v any, name string) (any, bool) {
	if m := findMethod(v, name); m.run != nil {
		return &boundMethod{name, v, m}, true
	}
	if name == "__class__" && !IsUndefined(v) {
		return &namespace{attributes: value.DictOf("__name__", value.TypeName(v))}, true
	}
	switch v := v.(type) {
	case Attributed:
		return v.Attr(name)
	case value.Time:
		return timeAttribute(v, name)
	case value.Tuple: // a group that groupby made
		if i := slices.Index([]string{"grouper", "list"}, name); i >= 0 && len(v) == 2 {
			return v[i], true
		}
	case int, *big.Int, float64:
		return numberAttribute(v, name)
	case bool:
		n, _ := smallInt(v)
		return numberAttribute(n, name)
	}
	return nil, false
}

func numberAttribute(v any, name string) (any, bool) {
	f, _ := value.Float(v)
	n := bigInt(v)
	switch {
	case name == "real", name == "numerator" && n != nil:
		return v, true
	case name == "conjugate":
		return getter(name, v), true
	case name == "as_integer_ratio" && n != nil:
		return getter(name, value.Tuple{v, 1}), true
	case name == "as_integer_ratio" && !math.IsInf(f, 0) && !math.IsNaN(f):
		ratio := new(big.Rat).SetFloat64(f)
		return getter(name, value.Tuple{value.Int(ratio.Num()), value.Int(ratio.Denom())}), true
	case name == "is_integer":
		return getter(name, f == math.Trunc(f) && !math.IsInf(f, 0)), true
	case name == "bit_length" && n != nil:
		return getter(name, n.BitLen()), true
	case isBitwise(name) && n != nil:
		return NewFunction(name, func(c *Call) (any, error) { return bitwise(c, n) }), true
	}
	return nil, false
}

// findMethod returns a method of a built-in type, whose input is the receiver.
func findMethod(v any, name string) plugin {
	switch v.(type) {
	case string:
		return plugin{stringMethod(name), stringMethodTraits(name)}
	case *value.Dict:
		if isMutator(name) {
			return plugin{dictMutator(name), storesArguments}
		}
		return mappingMethod(name)
	case value.Mapping:
		return mappingMethod(name)
	case *value.List:
		if isMutator(name) {
			return plugin{listMutator(name), storesArguments}
		}
		return plugin{sequenceMethod(name), Compares}
	case value.Tuple:
		if name != "copy" {
			return plugin{sequenceMethod(name), Compares}
		}
	case Range:
		if name == "count" || name == "index" {
			return plugin{sequenceMethod(name), Compares}
		}
	case value.Bytes:
		return plugin{run: bytesMethod(name)}
	}
	return plugin{}
}

func stringMethodTraits(name string) Trait {
	switch name {
	case "format", "format_map", "join": // which read only fields and keys
		return Selective | LazyArguments
	case "strip", "lstrip", "rstrip":
		return ChecksArguments
	case "startswith", "endswith", "find", "rfind", "index", "rindex", "count":
		return checksBounds
	}
	return 0
}

// isMutator reports whether some type has a method of this name that changes its receiver.
func isMutator(name string) bool {
	switch name {
	case "append", "extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse",
		"update", "setdefault", "__setitem__", "__delitem__":
		return true
	}
	return false
}

type boundMethod struct {
	name     string
	receiver any
	plugin
}

func (m boundMethod) TypeName() string { return "builtin_function_or_method" }

func (m boundMethod) Repr() string {
	return "<built-in method " + m.name + " of " + value.TypeName(m.receiver) + " object>"
}

func (m boundMethod) call(s *state, c Call) (any, error) {
	c.Name = m.name
	if isMutator(m.name) {
		if !s.mutable {
			return nil, limitation{fmt.Errorf("%s() changes a value, so it must be called by name: x.%[1]s(...)", m.name)}
		}
		if err := s.stored.SpendAll(value.Tuple(c.Args)); err != nil {
			return nil, err
		}
		if holds(value.Tuple(c.Args), m.receiver, m.name == "extend" || m.name == "update") || holds(c.Kwargs, m.receiver, false) {
			return nil, limitation{fmt.Errorf("%s() would make a value contain itself", m.name)}
		}
		value.Unsettle()
	}
	result, err := s.invoke(m.plugin, m.receiver, c)
	if text, isText := result.(string); isText && (value.Is[string](m.receiver) || value.Is[value.Bytes](m.receiver)) {
		s.noteMade(m.name, text)
	}
	return result, err
}

// holds reports whether the container wanted is inside v. With spread, v's own items do not count.
func holds(v, wanted any, spread bool) bool {
	inside := func(item any) bool { return !spread && identical(item, wanted) || holds(item, wanted, false) }
	if d, ok := v.(*value.Dict); ok {
		return slices.ContainsFunc(d.Entries(), func(e value.Entry) bool { return inside(e.Value) })
	}
	items, _ := value.Items(v)
	return slices.ContainsFunc(items, inside)
}

// identical is Python's `is`.
func identical(a, b any) bool {
	switch a.(type) {
	case nil, bool, int, float64, string, *value.List, *value.Dict, *namespace, *Undefined:
		return a == b
	}
	return false
}

// specialMethod returns the methods behind operators, which every container has.
func specialMethod(name string) FilterFunc {
	switch name {
	case "__len__":
		return func(c *Call, self any) (any, error) { return Len(self) }
	case "__contains__":
		return withArgument(func(self, item any) (any, error) { return Contains(self, item) })
	case "__getitem__":
		return withArgument(GetItem)
	}
	return nil
}

func withArgument(f func(self, argument any) (any, error)) FilterFunc {
	return func(c *Call, self any) (any, error) {
		var argument any
		if err := c.Bind("value", &argument); err != nil {
			return nil, err
		}
		return f(self, argument)
	}
}

func withoutArguments(f func(self any) (any, error)) FilterFunc {
	return func(c *Call, self any) (any, error) {
		if err := c.Bind(); err != nil {
			return nil, err
		}
		return f(self)
	}
}
