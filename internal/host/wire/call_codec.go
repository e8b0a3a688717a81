package wire

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
)

// A file travels with its call if it is no larger than maxInlineFile, until the call
// carries maxInlineTotal.
const (
	maxInlineFile  = 512 << 10
	maxInlineTotal = 4 << 20
)

// call encodes everything but the data of Foreign.Sources, and Timeout, which the controller keeps.
func (e *encoder) call(c *Call) {
	e.string(c.Module)
	e.value(c.Args, 0)
	e.int(len(c.Env))
	for _, pair := range c.Env {
		e.string(pair)
	}
	e.string(c.Dir)
	e.int(c.Level.Minor)
	e.int(c.Level.Patch)
	for _, flag := range []bool{c.Level.Unpinned, c.Check, c.Diff, c.NoLog, c.Timed, c.NotesDaemons, c.Output != nil, c.Identifies, c.DiffAside} {
		e.bool(flag)
	}
	e.int(c.Verbosity)
	e.int(int(c.Async))
	e.string(c.AsyncDir)
	e.bool(c.Audit.Off)
	e.string(c.Audit.Name)
	e.string(c.Audit.Facility)
	if e.bool(c.Overlay != nil); c.Overlay != nil {
		e.value(c.Overlay, 0)
	}
	e.files(c.Files)
	if e.bool(c.Foreign != nil); c.Foreign != nil {
		e.foreign(c.Foreign)
	}
}

func (e *encoder) files(files []File) {
	e.int(len(files))
	room := int64(maxInlineTotal)
	for _, file := range files {
		e.string(file.Name)
		e.int(int(file.Size))
		e.string(file.SHA1)
		data, inline := readIfSmall(file, min(room, maxInlineFile))
		if e.bool(inline); inline {
			e.int(len(data))
			e.buf = append(e.buf, data...)
			room -= int64(len(data))
		}
	}
}

// readIfSmall leaves a file that cannot be read to be streamed: its error matters only if the module opens it.
func readIfSmall(file File, limit int64) (data []byte, ok bool) {
	if file.Size > limit || file.Open == nil {
		return nil, false
	}
	data, err := file.Head(limit + 1)
	return data, err == nil && int64(len(data)) <= limit
}

func (e *encoder) foreign(f *Foreign) {
	e.string(f.Path)
	e.int(int(f.Style))
	e.string(f.Shell)
	e.int(f.OpenFiles)
	e.int(len(f.Interpreters))
	for name, path := range f.Interpreters {
		e.string(name)
		e.string(path)
	}
	e.int(len(f.Sources))
	for _, source := range f.Sources {
		e.string(source.Name)
		e.bool(source.Package)
		e.bool(source.Preload)
		e.string(source.Digest)
	}
}

// call leaves Open nil for each file that must be streamed, and Output as io.Discard
// if the controller wants it. sources holds the data received so far, by digest.
func (d *decoder) call(sources map[string]string) (*Call, error) {
	c := &Call{Module: d.string(), Args: d.dict()}
	for range d.count() {
		c.Env = append(c.Env, d.string())
	}
	c.Dir = d.string()
	c.Level = compat.New(d.int(), d.int(), d.bool())
	c.Check, c.Diff, c.NoLog, c.Timed, c.NotesDaemons = d.bool(), d.bool(), d.bool(), d.bool(), d.bool()
	if d.bool() {
		c.Output = io.Discard
	}
	c.Identifies, c.DiffAside = d.bool(), d.bool()
	c.Verbosity, c.Async, c.AsyncDir = d.int(), time.Duration(d.int()), d.string()
	c.Audit = Audit{Off: d.bool(), Name: d.string(), Facility: d.string()}
	if d.bool() {
		c.Overlay = d.dict()
	}
	for range d.count() {
		file := File{Name: d.string(), Size: int64(d.int()), SHA1: d.string()}
		if d.bool() {
			data := d.bytes()
			file.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
		}
		c.Files = append(c.Files, file)
	}
	if !d.bool() {
		return c, nil
	}
	c.Foreign = &Foreign{Path: d.string(), Style: Style(d.int()), Shell: d.string(), OpenFiles: d.int(), Interpreters: map[string]string{}}
	for range d.count() {
		name := d.string()
		c.Foreign.Interpreters[name] = d.string()
	}
	for range d.count() {
		source := &Source{Name: d.string(), Package: d.bool(), Preload: d.bool(), Digest: d.string()}
		var sent bool
		if source.Data, sent = sources[source.Digest]; !sent {
			return nil, fmt.Errorf("%w: the source of %q was not sent", ErrMalformed, source.Name)
		}
		c.Foreign.Sources = append(c.Foreign.Sources, source)
	}
	return c, nil
}
