package jinja

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// A codec is the arguments of encode or decode.
type codec struct {
	encoding, handling string
	highest            rune // the last character of UTF-8, ASCII or Latin-1; 0 for any other encoding
	escapes            bool // it is unicode_escape
}

func bindCodec(c *Call) (codec, error) {
	k := codec{encoding: "utf-8", handling: "strict"}
	err := c.Bind("encoding?", (*String)(&k.encoding), "errors?", (*String)(&k.handling))
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(k.encoding)) {
	case "utf8":
		k.highest = unicode.MaxRune
	case "ascii", "usascii":
		k.highest = unicode.MaxASCII
	case "latin1", "iso88591":
		k.highest = unicode.MaxLatin1
	case "unicodeescape":
		k.highest, k.escapes = unicode.MaxLatin1, true
	}
	return k, err
}

// standin returns what takes the place of something that the encoding cannot express.
func (k codec) standin(c *Call, r rune, replacement string) (string, error) {
	switch {
	case k.handling == "ignore":
		return "", nil
	case k.handling == "replace":
		return replacement, nil
	case k.handling == "backslashreplace":
		return value.EscapeRune(r), nil
	case k.handling == "xmlcharrefreplace" && c.Name == "encode":
		return fmt.Sprintf("&#%d;", r), nil
	}
	return "", fmt.Errorf("'%s' codec can't %s the text", k.encoding, c.Name)
}

// escapeOutside escapes the characters of text that are not from low to high.
func escapeOutside(text string, low, high rune) string {
	var b strings.Builder
	for _, r := range text {
		if r < low || r > high {
			b.WriteString(value.EscapeRune(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func encodeMethod(c *Call, self any) (any, error) {
	text := self.(string)
	k, err := bindCodec(c)
	switch {
	case err != nil || k.highest == unicode.MaxRune:
		return value.Bytes(strings.Clone(text)), err // without the marks of the text
	case k.escapes:
		return value.Bytes(escapeOutside(strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`).Replace(text), ' ', '~')), nil
	case k.highest == 0:
		charset, err := sys.Charset(k.encoding)
		if err == nil {
			text, err = charset.NewEncoder().String(text)
		}
		return value.Bytes(text), err
	}
	var data []byte
	for _, r := range text {
		if r <= k.highest {
			data = append(data, byte(r))
			continue
		}
		standin, err := k.standin(c, r, "?")
		if err != nil {
			return nil, err
		}
		data = append(data, standin...)
	}
	return value.Bytes(data), nil
}

func decodeMethod(c *Call, self any) (any, error) {
	data := string(self.(value.Bytes))
	k, err := bindCodec(c)
	if err == nil && k.highest == 0 && data != "" {
		charset, err := sys.Charset(k.encoding)
		if err != nil {
			return nil, err
		}
		return Decode(charset, data)
	}
	var b strings.Builder
	for data != "" && err == nil {
		r, size := rune(data[0]), 1
		if k.highest == unicode.MaxRune {
			r, size = utf8.DecodeRuneInString(data)
		}
		text := string(r)
		if r > k.highest || r == utf8.RuneError && size == 1 {
			text, err = k.standin(c, rune(data[0]), "\uFFFD")
		}
		b.WriteString(text)
		data = data[size:]
	}
	if !k.escapes || err != nil {
		return b.String(), err
	}
	text, valid := unescape(b.String())
	if !valid {
		return nil, fmt.Errorf("'%s' codec can't decode the text: an escape is cut short", k.encoding)
	}
	return text, nil
}

func hexMethod(c *Call, self any) (any, error) {
	separator := ""
	err := bindText(c, "sep?", &separator)
	return strings.ReplaceAll(fmt.Sprintf("% x", string(self.(value.Bytes))), " ", separator), err
}

func bytesMethod(name string) FilterFunc {
	switch name {
	case "decode":
		return decodeMethod
	case "hex":
		return hexMethod
	}
	return specialMethod(name)
}

// Decode fails on data that the encoding cannot have made, where a decoder would put U+FFFD.
func Decode(charset encoding.Encoding, data string) (string, error) {
	text, err := charset.NewDecoder().String(data)
	if err != nil || !strings.Contains(text, "\uFFFD") {
		return text, err
	}
	if again, _ := charset.NewEncoder().String(text); again != data {
		return "", errors.New("the data is not valid in that encoding")
	}
	return text, nil
}

// DecodeBytes is Python's bytes.decode.
func DecodeBytes(data value.Bytes, encoding, handling string) (string, error) {
	text, err := decodeMethod(&Call{Name: "decode", Args: []any{encoding, handling}}, data)
	decoded, _ := text.(string)
	return decoded, err
}
