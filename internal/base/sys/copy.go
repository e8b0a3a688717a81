package sys

import (
	"io"
	"strings"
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

// A textBuilder stores nothing for as long as what it is given is the start of likely.
type textBuilder struct {
	likely string
	size   int // the room to make otherwise
	same   int
	own    strings.Builder
}

func (b *textBuilder) Write(data []byte) (int, error) {
	if b.own.Len() == 0 {
		if end := b.same + len(data); end <= len(b.likely) && b.likely[b.same:end] == string(data) {
			b.same = end
			return len(data), nil
		}
		b.own.Grow(b.size)
		b.own.WriteString(b.likely[:b.same])
	}
	return b.own.Write(data)
}

func (b *textBuilder) String() string {
	if b.own.Len() == 0 {
		return b.likely[:b.same]
	}
	return b.own.String()
}
