package kit

import (
	"io"
	"strings"
)

// An edited text is kept as pieces, most of which are parts of the old one. To join those of a large file would
// take longer than to write them.

// Spell reports whether pieces, put together, are text.
func Spell(pieces []string, text string) bool {
	for _, piece := range pieces {
		if !strings.HasPrefix(text, piece) {
			return false
		}
		text = text[len(piece):]
	}
	return text == ""
}

// ReadPieces returns a reader of pieces, one after the other.
func ReadPieces(pieces []string) io.Reader { return &pieceReader{rest: pieces} }

type pieceReader struct {
	current string
	rest    []string
}

func (r *pieceReader) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) {
		if r.current == "" {
			if len(r.rest) == 0 {
				return n, io.EOF
			}
			r.current, r.rest = r.rest[0], r.rest[1:]
		}
		copied := copy(buffer[n:], r.current)
		r.current, n = r.current[copied:], n+copied
	}
	return n, nil
}
