// Package input is the way by which an evaluation reads what may differ from one time to the next: chance,
// the clock, files and programs. A run's journal stands in that way, so that a resume gets the same answers.
package input

import (
	"crypto/rand"
	"time"
)

// Source is one such thing to read.
type Source struct {
	// Name tells it from the others that a task reads. It may hold secrets.
	Name string
	// Read returns a value of the kinds that JSON has.
	Read func() (any, error)
	// Acts says that Read may do more than read.
	Acts bool
	// IsMended is set for a source that the user may change on purpose before a resume. Such a source is read
	// again, and a value that differs counts if IsMended holds. edited says if the user has changed a file since.
	IsMended func(fresh any, edited func(path string) bool) bool
}

// Recorder gives a source's value: one that it has kept, or else one that it reads and keeps.
type Recorder interface {
	Record(Source) (any, error)
}

// Read reads a source, through env if that is a Recorder.
func Read(env any, source Source) (any, error) {
	if recorder, records := env.(Recorder); records {
		return recorder.Record(source)
	}
	return source.Read()
}

// Now returns the time, as finely as Python tells it.
func Now(env any) time.Time {
	now, _ := Read(env, Source{Name: "clock", Read: func() (any, error) { return int(time.Now().UnixMicro()), nil }})
	microseconds, _ := now.(int)
	return time.UnixMicro(int64(microseconds))
}

// Seed returns 128 random bits, as text.
func Seed(env any) string {
	seed, _ := Read(env, Source{Name: "seed", Read: func() (any, error) { return rand.Text(), nil }})
	text, _ := seed.(string)
	return text
}
