package sys

import (
	"io"
	"sync"
)

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Copy is io.Copy with a buffer that is used again. For a small file, a new one costs more than the copying.
func Copy(to io.Writer, from io.Reader) (int64, error) {
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	// With their other methods hidden, files do not bring a buffer of their own.
	return io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
}
