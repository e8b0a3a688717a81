package files

import (
	"io"

	"github.com/gplay-project/gplay/internal/host/wire"
)

// A larger file takes long enough to write that the wait for its start does not show.
const largestAhead = 128 << 10

// openAhead holds a place for each file that is open before its turn. A connection allows only so many, whatever the task.
var openAhead = make(chan struct{}, 128)

// A readAhead asks the controller for a tree's files before their turn, so that each does not cost a round trip.
type readAhead struct {
	files    []wire.File
	isNeeded func(wire.File) bool
	next     int // the first file that has not been considered
	opened   map[int]io.ReadCloser
}

// take returns the file whose turn it is, and the function to call when that is over.
func (r *readAhead) take(turn int) (file wire.File, done func()) {
	// Requests that go in bursts share their packets, and so do the answers.
	if r.next = max(r.next, turn+1); r.next-turn <= cap(openAhead)*3/4 {
		for r.next < min(len(r.files), turn+cap(openAhead)) && r.consider(r.next) {
			r.next++
		}
	}
	file = r.files[turn]
	if content, isOpen := r.opened[turn]; isOpen {
		unread, open := true, file.Open
		file.Open = func() (io.ReadCloser, error) {
			if !unread {
				return open()
			}
			unread = false
			return io.NopCloser(content), nil
		}
	}
	return file, func() { r.release(turn) }
}

// consider opens a file if it is worth it. It reports false if that has to wait.
func (r *readAhead) consider(i int) bool {
	select {
	case openAhead <- struct{}{}:
	default:
		return false
	}
	if file := r.files[i]; file.Size <= largestAhead && r.isNeeded(file) {
		if content, err := file.Open(); err == nil { // in its turn, it fails again
			r.opened[i] = content
			return true
		}
	}
	<-openAhead
	return true
}

func (r *readAhead) release(i int) {
	if content, isOpen := r.opened[i]; isOpen {
		content.Close()
		delete(r.opened, i)
		<-openAhead
	}
}

func (r *readAhead) close() {
	for i := range r.opened {
		r.release(i)
	}
}
