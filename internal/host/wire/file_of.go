package wire

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"io"
)

// FileOf returns a File with content that is in memory.
func FileOf(name string, content []byte) File {
	sum := sha1.Sum(content)
	return File{
		Name: name, Size: int64(len(content)), SHA1: hex.EncodeToString(sum[:]),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
	}
}
