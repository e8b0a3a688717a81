package wire

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"sync"
)

// A frame is a kind (1 byte), an id (4), the payload's length (4) and the payload.
const (
	headerSize = 9
	maxFrame   = 256 << 20
)

type kind byte

// The controller numbers calls, and the agent numbers the files that it opens.
const (
	// From the controller.

	kindCall      kind = iota + 1 // id: a new series, which is mostly of one call and goes by that name below
	kindCancel                    // id: a call
	kindSource                    // a digest and its data, ahead of the first call that needs them
	kindFileData                  // id: an open file
	kindFileEnd                   // id: an open file; the payload is an error's text, or empty
	kindOutputAck                 // id: a call, one chunk of whose output has been written
	kindPing
	kindHold // id: a series, of which no further call is to start

	// From the agent.

	kindResult    // id: a call
	kindInterim   // id: a series, whose next call has started; the payload is the result of the one before
	kindStale     // id: a call that was not started, because the agent must be replaced
	kindOutput    // id: a call
	kindFileOpen  // id: a new open file; the payload names a call and one of its files
	kindFileAck   // id: an open file, one chunk of which has been read
	kindFileClose // id: an open file
	kindPong
	kindHeartbeat // unasked, so it does not show that the agent still hears
)

// A stream has at most windowChunks chunks under way. So it takes constant memory, and a
// slow reader never holds up the other calls on its connection.
const (
	chunkSize    = 128 << 10
	windowChunks = 32
)

type frame struct {
	kind    kind
	id      uint32
	payload []byte
}

func readFrame(r *bufio.Reader) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return frame{}, err
	}
	f := frame{kind: kind(header[0]), id: binary.BigEndian.Uint32(header[1:])}
	size := int(binary.BigEndian.Uint32(header[5:]))
	if f.kind < kindCall || f.kind > kindHeartbeat {
		return f, fmt.Errorf("%w: it begins with %q", ErrMalformed, header)
	}
	if size > maxFrame {
		return f, fmt.Errorf("%w: %d bytes is over the limit of %d MiB", ErrMalformed, size, maxFrame>>20)
	}
	// The length that is claimed is believed only once much has arrived.
	for have := 0; have < size; have = len(f.payload) {
		more := size - have
		if have < largeBuffer {
			more = min(more, max(3*have, chunkSize))
		}
		f.payload = Reserve(f.payload, more)[:have+more]
		if _, err := io.ReadFull(r, f.payload[have:]); err != nil {
			return f, err
		}
	}
	return f, nil
}

// newFrame returns an encoder that has left room for the header.
func newFrame() *encoder { return &encoder{buf: make([]byte, headerSize, 512)} }

// check reports why the frame cannot be sent.
func (e *encoder) check() error {
	if e.err == nil && len(e.buf)-headerSize > maxFrame {
		return fmt.Errorf("it is larger than the limit of %d MiB", maxFrame>>20)
	}
	return e.err
}

// frameWriter writes each frame whole, in one Write.
type frameWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// write sends buf, whose first headerSize bytes it fills in.
func (w *frameWriter) write(k kind, id uint32, buf []byte) error {
	return w.send(withHeader(k, id, buf))
}

func withHeader(k kind, id uint32, buf []byte) []byte {
	buf[0] = byte(k)
	binary.BigEndian.PutUint32(buf[1:], id)
	binary.BigEndian.PutUint32(buf[5:], uint32(len(buf)-headerSize))
	return buf
}

// send writes frames that have their headers.
func (w *frameWriter) send(frames []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.w.Write(frames)
	return err
}

// signal sends a frame with no payload. A broken stream is left for its reader to report.
func (w *frameWriter) signal(k kind, id uint32) { _ = w.write(k, id, make([]byte, headerSize)) }

// window holds a token for each chunk that awaits its acknowledgement.
type window chan struct{}

func newWindow() window { return make(window, windowChunks) }

// take waits for room for one more chunk, and reports false if stop comes first.
func (w window) take(stop <-chan struct{}) bool {
	select {
	case w <- struct{}{}:
		return true
	case <-stop:
		return false
	}
}

func (w window) acknowledge() {
	select {
	case <-w:
	default:
	}
}

// table is a map by frame id that is safe for concurrent use.
type table[T any] struct {
	mu      sync.Mutex
	entries map[uint32]*T
	lastID  uint32
}

func (t *table[T]) put(id uint32, entry *T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[uint32]*T{}
	}
	t.entries[id] = entry
}

// add puts entry under a new id.
func (t *table[T]) add(entry *T) uint32 {
	t.mu.Lock()
	t.lastID++
	id := t.lastID
	t.mu.Unlock()
	t.put(id, entry)
	return id
}

func (t *table[T]) get(id uint32) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entries[id]
}

func (t *table[T]) remove(id uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, id)
}

func (t *table[T]) len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.entries)
}
