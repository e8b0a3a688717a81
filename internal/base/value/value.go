// Package value is the data model that YAML, templates, variables and modules share.
//
// A value is one of nil, bool, int, *big.Int (only beyond int), float64, string, Bytes, Time,
// *List, Tuple and *Dict, and means what the Python value of that kind means. Content as
// loaded ("raw") may also hold *Template and *Vaulted, which templating replaces.
//
// A string is always inert. Only a loader of the user's own files makes a *Template, so text
// from a host, a lookup or !unsafe can never be evaluated, whatever it passes through.
//
// Values are shared between goroutines: copy one before changing it, unless you made it.
package value

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Omit is the value of the variable omit. An argument that equals it is left out.
const Omit = "__omit_place_holder__5f2c1d0e9b7a48368c4e1a7d3b6f90e2a1c8d4b7"

// Bytes is Python's bytes.
type Bytes string

// Tuple is Python's tuple.
type Tuple []any

// List is Python's list.
type List struct {
	Items []any
	At    []diag.Pos // where each item was written; nil unless the list was loaded from a file

	members func() map[string]bool // set by NewNameList
}

// NewNameList returns a list of strings in which a search takes constant time, for a group's hosts. It owns items.
func NewNameList(items []any) *List {
	list := &List{Items: items}
	list.members = sync.OnceValue(func() map[string]bool {
		members := make(map[string]bool, len(items))
		for _, name := range items {
			members[name.(string)] = true
		}
		return members
	})
	return list
}

// HasName answers a search in a list from NewNameList. known is false for any other list.
func (l *List) HasName(name string) (found, known bool) {
	return l.members != nil && l.members()[name], l.members != nil
}

// NewList returns a list that owns items.
func NewList(items ...any) *List { return &List{Items: items} }

// Pos returns where item i was written, if that is known.
func (l *List) Pos(i int) diag.Pos {
	if i < len(l.At) {
		return l.At[i]
	}
	return diag.Pos{}
}

// Time is Python's date or datetime.
type Time struct {
	time.Time
	DateOnly bool
	Zoned    bool // false for a naive datetime
}

// Template is text from the user's content that holds Jinja syntax.
type Template struct {
	Source string
	At     diag.Pos
	// Compiled belongs to the templating package, which parses Source once.
	Compiled atomic.Value
}

// Trusted returns text from the user's own content as a raw value: a *Template if it has
// Jinja syntax, and otherwise the string.
func Trusted(text string, at diag.Pos) any {
	if HasTemplateSyntax(text) {
		return &Template{Source: text, At: at}
	}
	return text
}

// HasTemplateSyntax reports whether text has one of Jinja's opening delimiters.
func HasTemplateSyntax(text string) bool {
	if strings.IndexByte(text, '{') < 0 {
		return false
	}
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

// Vaulted is a !vault scalar. It is decrypted only when it is used.
type Vaulted struct {
	Ciphertext string
	At         diag.Pos
}

// VaultedInJSON returns the object by which Ansible's JSON spells a *Vaulted, and any other value as it is.
func VaultedInJSON(v any) any {
	if vaulted, isVaulted := v.(*Vaulted); isVaulted {
		return DictOf("__ansible_vault", vaulted.Ciphertext)
	}
	return v
}

// Object is a value of a kind that another package defines, such as a macro.
type Object interface {
	TypeName() string // Python's name for the type
	Repr() string
}

// Mapping is a read-only dictionary whose entries are worked out on demand, such as hostvars.
type Mapping interface {
	Object
	Keys() []string
	Lookup(key string) (v any, found bool, err error)
}

// Text returns the text of a string, or the source of a *Template.
func Text(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case *Template:
		return v.Source, true
	}
	return "", false
}

// Items returns the elements of a *List or Tuple.
func Items(v any) ([]any, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// From converts Go data to a value: any integer, slice, pointer or string-keyed map, at any
// depth. A map's keys are sorted. Values pass through unchanged.
func From(v any) any {
	switch v := v.(type) {
	case nil, bool, int, float64, string, *big.Int, Bytes, Time, *List, Tuple, *Dict, *Template, *Vaulted, Object:
		return v
	case []byte:
		return string(v)
	case []string:
		return NewList(Map(v, func(text string) any { return text })...)
	case map[string]any:
		d, keys := NewDict(len(v)), slices.AppendSeq(make([]string, 0, len(v)), maps.Keys(v))
		slices.Sort(keys)
		for _, key := range keys {
			d.Set(key, From(v[key]))
		}
		return d
	}
	return fromReflected(reflect.ValueOf(v))
}

func fromReflected(r reflect.Value) any {
	switch {
	case r.CanInt():
		return int(r.Int())
	case r.CanUint() && r.Uint() <= math.MaxInt:
		return int(r.Uint())
	case r.CanUint():
		return Int(new(big.Int).SetUint64(r.Uint()))
	case r.CanFloat():
		return r.Float()
	case r.Kind() == reflect.String:
		return r.String()
	case r.Kind() == reflect.Bool:
		return r.Bool()
	case r.Kind() == reflect.Pointer && r.IsNil():
		return nil
	case r.Kind() == reflect.Pointer:
		return From(r.Elem().Interface())
	case r.Kind() == reflect.Slice || r.Kind() == reflect.Array:
		items := make([]any, r.Len())
		for i := range items {
			items[i] = From(r.Index(i).Interface())
		}
		return NewList(items...)
	case r.Kind() == reflect.Map && r.Type().Key().Kind() == reflect.String:
		plain := make(map[string]any, r.Len())
		for key, item := range r.Seq2() {
			plain[key.String()] = item.Interface()
		}
		return From(plain)
	}
	return fmt.Sprint(r.Interface())
}

// Int returns n as an int if it fits one.
func Int(n *big.Int) any {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

// Copy returns v with every container in it copied.
func Copy(v any) any { return MapLeaves(v, func(leaf any) any { return leaf }) }

// MapLeaves returns a copy of v in which change has replaced everything that is no container.
func MapLeaves(v any, change func(leaf any) any) any {
	mapped := func(item any) any { return MapLeaves(item, change) }
	switch v := v.(type) {
	case *List:
		return &List{Items: Map(v.Items, mapped), At: v.At}
	case Tuple:
		return Tuple(Map(v, mapped))
	case *Dict:
		out := v.Clone()
		for i := range out.entries {
			out.entries[i].Value = MapLeaves(out.entries[i].Value, change)
		}
		return out
	}
	return change(v)
}

// AsWritten gives each template and vaulted value as its text, so that looking at one evaluates nothing.
func AsWritten(raw any) any {
	return MapLeaves(raw, func(leaf any) any {
		if Is[*Template](leaf) || Is[*Vaulted](leaf) {
			return Str(leaf)
		}
		return leaf
	})
}

// MapLeavesOf is MapLeaves for the leaves of one type. The others stay.
func MapLeavesOf[Leaf any](v any, change func(Leaf) any) any {
	return MapLeaves(v, func(leaf any) any {
		if wanted, isWanted := leaf.(Leaf); isWanted {
			return change(wanted)
		}
		return leaf
	})
}

// MapTexts changes every string in v but the keys.
func MapTexts[T any](v T, change func(string) string) T {
	changed, _ := MapLeavesOf(v, func(text string) any { return change(text) }).(T)
	return changed
}

// TrustAll is Trusted for every string in v.
func TrustAll(v any, at diag.Pos) any {
	return MapLeavesOf(v, func(text string) any { return Trusted(text, at) })
}

// MapEntries returns a copy of v in which change has replaced each entry of a dictionary, the innermost first.
func MapEntries(v any, change func(key string, item any) (string, any)) any {
	switch v := v.(type) {
	case *List:
		return NewList(Map(v.Items, func(item any) any { return MapEntries(item, change) })...)
	case *Dict:
		mapped := NewDict(v.Len())
		for key, item := range v.All() {
			mapped.Set(change(key, MapEntries(item, change)))
		}
		return mapped
	}
	return v
}

// Map returns what convert makes of each item.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// TryMap is Map for a conversion that can fail. It stops at the first error.
func TryMap[From, To any](items []From, convert func(From) (To, error)) (converted []To, err error) {
	converted = make([]To, len(items))
	for i, item := range items {
		if converted[i], err = convert(item); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// Filter returns the items that are to be kept, in a slice of their own.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Distinct drops each item that is equal to an earlier one. It uses up the slice, as slices.Compact does.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// OrNone gives None in place of a zero value, such as empty text.
func OrNone[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

// Holds reports whether v is wanted, or has something that is among its items and values, at any depth.
func Holds(v any, wanted func(any) bool) bool {
	if wanted(v) {
		return true
	} else if d, isDict := v.(*Dict); isDict {
		return slices.ContainsFunc(d.Entries(), func(e Entry) bool { return Holds(e.Value, wanted) })
	}
	items, _ := Items(v)
	return slices.ContainsFunc(items, func(item any) bool { return Holds(item, wanted) })
}

// Leaves lists what is a T, at any depth, among the items and values of v that are no containers.
func Leaves[T any](v any) (leaves []T) {
	Holds(v, func(part any) bool {
		if leaf, isWanted := part.(T); isWanted && !Is[*Dict](part) && !Is[*List](part) && !Is[Tuple](part) {
			leaves = append(leaves, leaf)
		}
		return false
	})
	return leaves
}

// Is reports whether v is a T.
func Is[T any](v any) bool {
	_, is := v.(T)
	return is
}
