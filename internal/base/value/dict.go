package value

import (
	"iter"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Entry is one key of a Dict with its value.
type Entry struct {
	Key, Value any
	At         *diag.Pos // where the key was written; nil if it was not loaded from a file
}

// Dict is Python's dict: ordered by insertion, with keys of any scalar kind.
// A nil *Dict reads as empty.
type Dict struct {
	entries []Entry
	index   index
	settled *settled // nil if none are known to be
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

// DictAt is DictOf for entries that count as written at a place.
func DictAt(at diag.Pos, pairs ...any) *Dict {
	d := DictOf(pairs...)
	for i := range d.entries {
		d.entries[i].At = &at
	}
	return d
}

// dictOfPairs is DictOf for what are values already.
func dictOfPairs(pairs []any) *Dict {
	d := &Dict{entries: make([]Entry, 0, len(pairs)/2), index: emptyIndex(len(pairs) / 2)}
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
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

// Find is Entry for a key that is sought in many dictionaries.
func (d *Dict) Find(key Name) *Entry {
	if i := d.findName(key); i >= 0 {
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

// Switch reads key as a boolean, and gives otherwise if it is none.
func (d *Dict) Switch(key string, otherwise bool) bool {
	on, isBool := Bool(d.Get(key))
	return isBool && on || !isBool && otherwise
}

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
		d.settled = nil
		return
	}
	d.entries = append(d.entries, e)
	if d.index.hasRoomFor(len(d.entries)) {
		d.index.add(hashOf(e.Key), len(d.entries)-1)
	} else {
		d.index = newIndex(d.entries)
	}
}

// Delete removes key and reports whether it was present.
func (d *Dict) Delete(key any) bool {
	i := d.find(key)
	if i < 0 {
		return false
	}
	d.settled = nil
	d.entries = slices.Delete(d.entries, i, i+1)
	d.index = newIndex(d.entries)
	return true
}

// Drop removes some keys, and returns d.
func (d *Dict) Drop(keys ...string) *Dict {
	for _, key := range keys {
		d.Delete(key)
	}
	return d
}

// Update sets every key of other in d.
func (d *Dict) Update(other *Dict) {
	for _, e := range other.Entries() {
		d.Put(e)
	}
}

// With returns a copy of d that other has updated.
func (d *Dict) With(other *Dict) *Dict {
	both := d.CloneWithRoom(other.Len())
	both.Update(other)
	return both
}

// Clone returns a shallow copy, which is never nil.
func (d *Dict) Clone() *Dict { return d.CloneWithRoom(0) }

// CloneWithRoom is Clone for a dictionary that is to get more keys.
func (d *Dict) CloneWithRoom(more int) *Dict {
	if d == nil {
		return NewDict(more)
	}
	entries := append(slices.Grow([]Entry(nil), len(d.entries)+more), d.entries...)
	return &Dict{entries: entries, index: slices.Clone(d.index), Origin: d.Origin}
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
// merged in turn. If the two are equal, over decides the order of keys. Neither argument is changed.
func Merge(base, over *Dict) *Dict {
	if base.Len() == over.Len() && Equal(base, over) {
		return over.Clone()
	}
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
