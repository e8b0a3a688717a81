package value

import (
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Marks attaches a note to particular strings, while equal text from elsewhere has none. A Go
// string cannot carry one, so they are told apart by the address of their bytes. The zero value is
// ready, and is safe for concurrent use.
type Marks[Note comparable] struct {
	used      atomic.Bool
	instances sync.Map // noted[Note] → string
	notes     sync.Map // Instance → Note
}

type noted[Note comparable] struct {
	text string
	note Note
}

// An Instance tells one string from others that are merely equal. All empty strings have the same.
type Instance struct {
	data *byte
	size int
}

// InstanceOf returns the Instance of text.
func InstanceOf(text string) Instance {
	if text == "" {
		return Instance{}
	}
	return Instance{unsafe.StringData(text), len(text)}
}

// Add returns an instance of text that has the note. Empty text cannot have one.
func (m *Marks[Note]) Add(text string, note Note) string {
	if known, ok := m.instances.Load(noted[Note]{text, note}); ok {
		return known.(string)
	}
	if text != "" {
		text = strings.Clone(text)
		m.used.Store(true)
		m.notes.Store(InstanceOf(text), note)
		m.instances.Store(noted[Note]{text, note}, text)
	}
	return text
}

// Empty reports whether no string has a note.
func (m *Marks[Note]) Empty() bool { return m == nil || !m.used.Load() }

// Of returns the note of v, if it is a string that has one.
func (m *Marks[Note]) Of(v any) (note Note, found bool) {
	if text, isText := v.(string); isText && !m.Empty() {
		if known, ok := m.notes.Load(InstanceOf(text)); ok {
			return known.(Note), true
		}
	}
	return note, false
}

// Mention reports whether a string that has a note contains part.
func (m *Marks[Note]) Mention(part string) (found bool) {
	m.instances.Range(func(_, text any) bool {
		found = strings.Contains(text.(string), part)
		return !found
	})
	return found
}

// Has reports whether v is a string that has a note.
func (m *Marks[Note]) Has(v any) bool {
	_, found := m.Of(v)
	return found
}
