package sys

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Charset returns the encoding with one of Python's names. It knows UTF-8, UTF-16 and the
// encodings of one byte a character; tables for the others would double the agent's size.
// UTF-8 passes all bytes through, so that editing a file keeps any that are not valid.
func Charset(name string) (encoding.Encoding, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "", "ibmcodepage", "cp", "windowscodepage", "cp", "windows", "cp")
	squeeze := func(name string) string { return plain.Replace(strings.ToLower(strings.ReplaceAll(name, " ", ""))) }
	wanted := squeeze(name)
	switch wanted {
	case "utf8", "ascii", "usascii":
		return encoding.Nop, nil
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case "latin1", "latin":
		return charmap.ISO8859_1, nil
	case "latin2":
		return charmap.ISO8859_2, nil
	case "latin9":
		return charmap.ISO8859_15, nil
	}
	for _, known := range charmap.All {
		if squeeze(fmt.Sprint(known)) == wanted {
			return known, nil
		}
	}
	return nil, fmt.Errorf("unknown encoding: %s", name)
}
