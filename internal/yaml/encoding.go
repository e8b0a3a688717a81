package yaml

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/diag"
)

// Decode returns a text file's content as UTF-8 without a byte-order mark. It accepts UTF-8,
// and UTF-16 with a mark; anything else is an error that names the line.
func Decode(data []byte, file string) ([]byte, error) {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	}
	if order != nil {
		if len(data)%2 != 0 {
			return nil, encodingError(file, nil, "the file ends in the middle of a UTF-16 character")
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if bytes.IndexByte(data, '\n') < 0 { // lines may end in a bare CR, which would read as one line
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return nil, encodingError(file, data[:i], "the file holds a NUL byte, as binary files and UTF-16 without a byte-order mark do")
	}
	if utf8.Valid(data) {
		return data, nil
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size <= 1 {
			return nil, encodingError(file, data[:i], "the file is not valid UTF-8")
		}
		i += size
	}
}

func encodingError(file string, before []byte, problem string) error {
	at := diag.Pos{File: file, Line: bytes.Count(before, []byte("\n")) + 1}
	return diag.Syntaxf(at, "%s", problem).WithHint("Save it as UTF-8.")
}
