package value

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Up to this size a scan is faster than a map, and most dictionaries are smaller.
const indexThreshold = 8

// Entry is one key of a Dict with its value.
type Entry struct {
	Key, Value any
	At         *diag.Pos // where the key was written; nil if it was not loaded from a file
}

// Dict is Python's dict: ordered by insertion, with keys of any scalar kind.
// A nil *Dict reads as empty.
type Dict struct {
	entries []Entry
	index   map[any]int
	// Origin marks a registered result, and each dictionary inside one, with the task it came from.
	Origin *Origin
}

// Origin describes the task that registered a result.
type Origin struct {
	Variable, Task string
	Trusted        bool // Ansible does not mark its module's result as unsafe
	At             diag.Pos
	Skipped        bool
	Unfinished     bool   // it is a background job's, which has not ended
	Failure        string // why the task or its module failed; empty if neither did
	// Fields lists every key that the module can return in this dictionary; nil if that is not known.
	Fields []string
}

// NewDict returns an empty dictionary with room for size keys.
func NewDict(size int) *Dict { return &Dict{entries: make([]Entry, 0, size)} }

// DictOf builds a dictionary from alternating keys and values, converting each value with From.
func DictOf(pairs ...any) *Dict {
	d := NewDict(len(pairs) / 2)
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Set(pairs[i], From(pairs[i+1]))
	}
	return d
}

type compoundKey string

// hashable maps keys that Python holds equal (1, 1.0, True) to one comparable Go value.
func hashable(key any) any {
	switch k := key.(type) {
	case string, int, nil:
		return key
	case bool:
		if k {
			return 1
		}
		return 0
	case float64:
		if k == math.Trunc(k) && math.Abs(k) < 1<<62 {
			return int(k)
		}
		return key
	}
	return compoundKey(Repr(key))
}

func (d *Dict) find(key any) int {
	if name, ok := key.(string); ok {
		return d.findString(name)
	}
	if d == nil {
		return -1
	}
	key = hashable(key)
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e Entry) bool { return hashable(e.Key) == key })
	}
	if i, ok := d.index[key]; ok {
		return i
	}
	return -1
}

func (d *Dict) findString(key string) int {
	if d == nil {
		return -1
	}
	if d.index != nil {
		if i, ok := d.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range d.entries {
		if name, ok := d.entries[i].Key.(string); ok && name == key {
			return i
		}
	}
	return -1
}

// Len returns the number of keys.
func (d *Dict) Len() int { return len(d.Entries()) }

// Entries returns the entries in order. The caller must not change them.
func (d *Dict) Entries() []Entry {
	if d == nil {
		return nil
	}
	return d.entries
}

// Entry returns the entry of a string key, or nil. It is valid until d next changes.
func (d *Dict) Entry(key string) *Entry {
	if i := d.findString(key); i >= 0 {
		return &d.entries[i]
	}
	return nil
}

// Lookup returns the value of a key of any kind.
func (d *Dict) Lookup(key any) (any, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i].Value, true
	}
	return nil, false
}

// Get returns the value of a string key, or nil.
func (d *Dict) Get(key string) any {
	if e := d.Entry(key); e != nil {
		return e.Value
	}
	return nil
}

// Has reports whether a string key is present.
func (d *Dict) Has(key string) bool { return d.findString(key) >= 0 }

// Text returns the value of key as Python would print it, or "" if it is missing or None.
func (d *Dict) Text(key string) string {
	if v := d.Get(key); v != nil {
		return Str(v)
	}
	return ""
}

// Flag reports whether the value of key is true by Python's rules.
func (d *Dict) Flag(key string) bool { return Truthy(d.Get(key)) }

// Dict returns the value of key if it is a dictionary, and otherwise nil.
func (d *Dict) Dict(key string) *Dict {
	inner, _ := d.Get(key).(*Dict)
	return inner
}

// Pos returns where key was written, if that is known.
func (d *Dict) Pos(key string) diag.Pos {
	if e := d.Entry(key); e != nil && e.At != nil {
		return *e.At
	}
	return diag.Pos{}
}

// Set binds key to v, which must be a value. A key that is present keeps its place in the order.
func (d *Dict) Set(key, v any) { d.Put(Entry{Key: key, Value: v}) }

// Put is Set with a position.
func (d *Dict) Put(e Entry) {
	if i := d.find(e.Key); i >= 0 {
		d.entries[i].Value, d.entries[i].At = e.Value, e.At
		return
	}
	d.entries = append(d.entries, e)
	if d.index != nil {
		d.index[hashable(e.Key)] = len(d.entries) - 1
	} else {
		d.reindex()
	}
}

func (d *Dict) reindex() {
	d.index = nil
	if len(d.entries) <= indexThreshold {
		return
	}
	d.index = make(map[any]int, cap(d.entries))
	for i, e := range d.entries {
		d.index[hashable(e.Key)] = i
	}
}

// Delete removes key and reports whether it was present.
func (d *Dict) Delete(key any) bool {
	i := d.find(key)
	if i < 0 {
		return false
	}
	d.entries = slices.Delete(d.entries, i, i+1)
	d.reindex()
	return true
}

// Update sets every key of other in d.
func (d *Dict) Update(other *Dict) {
	for _, e := range other.Entries() {
		d.Put(e)
	}
}

// Clone returns a shallow copy, which is never nil.
func (d *Dict) Clone() *Dict {
	if d == nil {
		return NewDict(0)
	}
	return &Dict{entries: slices.Clone(d.entries), index: maps.Clone(d.index), Origin: d.Origin}
}

// All yields each key, as text, with its value.
func (d *Dict) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, e := range d.Entries() {
			if !yield(Str(e.Key), e.Value) {
				return
			}
		}
	}
}

// Names returns the keys as text.
func (d *Dict) Names() []string { return Map(d.Entries(), func(e Entry) string { return Str(e.Key) }) }

// Values returns the values in order.
func (d *Dict) Values() []any { return Map(d.Entries(), func(e Entry) any { return e.Value }) }

// Merge returns base with over laid on it. Where both hold a dictionary under one key, those are
// merged in turn. Neither argument is changed.
func Merge(base, over *Dict) *Dict {
	merged := base.Clone()
	for _, e := range over.Entries() {
		old, _ := merged.Lookup(e.Key)
		inner, isDict := old.(*Dict)
		if update, alsoDict := e.Value.(*Dict); isDict && alsoDict {
			e.Value = Merge(inner, update)
		}
		merged.Put(e)
	}
	return merged
}
