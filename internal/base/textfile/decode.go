// Package textfile turns the user's files into text, and names what pasting has left in them.
package textfile

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// ErrEncoding is the cause of Decode's errors.
var ErrEncoding = errors.New("the file is not valid UTF-8")

// Decode returns a text file's content as UTF-8 without a byte-order mark. It accepts UTF-8,
// and UTF-16 with a mark; anything else is an error that names the line.
func Decode(data []byte, file string) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	problem := diag.Syntaxf(diag.Pos{File: file}, "%w", ErrEncoding).WithHint("Save it as UTF-8.")
	if before, _, binary := bytes.Cut(text, []byte{0}); binary {
		text, problem.Msg = before, "the file holds a NUL byte, as binary files and UTF-16 without a byte-order mark do"
	} else if err == nil {
		return text, nil
	}
	problem.At.Line = bytes.Count(text, []byte("\n")) + 1
	return nil, problem
}

// Lines splits text at every kind of line end, as Python does in a file that it reads as text.
func Lines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}
