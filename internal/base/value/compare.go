package value

import (
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Truthy is Python's bool().
func Truthy(v any) bool {
	switch v := v.(type) {
	case nil:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case Bytes:
		return v != ""
	case *List:
		return len(v.Items) > 0
	case Tuple:
		return len(v) > 0
	case *Dict:
		return v.Len() > 0
	case Mapping:
		return len(v.Keys()) > 0
	}
	return true
}

// Bool reads v as Ansible reads a boolean option: yes, on, 1, true, y, t and their opposites.
func Bool(v any) (b, ok bool) {
	if text, isText := v.(string); isText {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
		return false, false
	}
	n, isNumber := Float(v)
	return isNumber && n == 1, isNumber && (n == 0 || n == 1)
}

// Float returns a number of any kind, booleans included, as a float.
func Float(v any) (float64, bool) {
	switch v := v.(type) {
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case int:
		return float64(v), true
	case float64:
		return v, true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	}
	return 0, false
}

// Number is Float that also reads text, as Ansible does for an option or a keyword.
func Number(v any) (float64, bool) {
	if text, isText := v.(string); isText {
		f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return f, err == nil
	}
	return Float(v)
}

// Equal is Python's ==.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case nil, string, Bytes:
		return a == b
	case int:
		if b, ok := b.(int); ok {
			return a == b
		}
	case *big.Int:
		if b, ok := b.(*big.Int); ok {
			return a.Cmp(b) == 0
		}
	case Time:
		b, ok := b.(Time)
		return ok && a.DateOnly == b.DateOnly && a.Equal(b.Time)
	case *Template:
		b, ok := b.(*Template)
		return ok && a.Source == b.Source
	case *List:
		b, ok := b.(*List)
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, Equal))
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, Equal)
	case *Dict:
		b, ok := b.(*Dict)
		return ok && (a == b || equalDicts(a, b))
	}
	if x, ok := Float(a); ok {
		y, ok := Float(b)
		return ok && x == y
	}
	return reflect.DeepEqual(a, b)
}

func equalDicts(a, b *Dict) bool {
	return a.Len() == b.Len() && !slices.ContainsFunc(a.Entries(), func(e Entry) bool {
		other, found := b.Lookup(e.Key)
		return !found || !Equal(e.Value, other)
	})
}

// Strings returns a list's items as text, a scalar as a list of one, and nil for None.
func Strings(v any) []string {
	items, isList := Items(v)
	if !isList && v != nil {
		return []string{Str(v)}
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, Str(item))
	}
	return texts
}

// FlatStrings is Strings for lists that may be nested.
func FlatStrings(v any) []string {
	items, isList := Items(v)
	if !isList {
		return Strings(v)
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, FlatStrings(item)...)
	}
	return texts
}
