package jinja

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/value"
)

// bindCodec reads the arguments of encode and decode. It returns the highest code that the
// encoding has, and a function that gives the stand-in for one beyond it.
func bindCodec(c *Call) (highest rune, bad func(replacement string) (string, error), err error) {
	encoding, handling := "utf-8", "strict"
	if err := bindText(c, "encoding?", &encoding, "errors?", &handling); err != nil {
		return 0, nil, err
	}
	bad = func(replacement string) (string, error) {
		switch handling {
		case "ignore":
			return "", nil
		case "replace":
			return replacement, nil
		}
		return "", fmt.Errorf("'%s' codec can't %s the text", encoding, c.Name)
	}
	switch name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(encoding)); {
	case name == "utf8":
		return unicode.MaxRune, bad, nil
	case name == "ascii":
		return unicode.MaxASCII, bad, nil
	case slices.Contains([]string{"latin1", "iso88591"}, name):
		return unicode.MaxLatin1, bad, nil
	}
	return 0, nil, fmt.Errorf("unsupported encoding '%s': use utf-8, ascii or latin-1", encoding)
}

func encodeMethod(c *Call, self any) (any, error) {
	highest, bad, err := bindCodec(c)
	if err != nil || highest == unicode.MaxRune {
		return value.Bytes(self.(string)), err
	}
	var data []byte
	for _, r := range self.(string) {
		if r <= highest {
			data = append(data, byte(r))
			continue
		}
		standin, err := bad("?")
		if err != nil {
			return nil, err
		}
		data = append(data, standin...)
	}
	return value.Bytes(data), nil
}

func decodeMethod(c *Call, self any) (any, error) {
	highest, bad, err := bindCodec(c)
	var b strings.Builder
	for data := string(self.(value.Bytes)); data != "" && err == nil; {
		r, size := rune(data[0]), 1
		if highest == unicode.MaxRune {
			r, size = utf8.DecodeRuneInString(data)
		}
		text := string(r)
		if r > highest || r == utf8.RuneError && size == 1 {
			text, err = bad("\uFFFD")
		}
		b.WriteString(text)
		data = data[size:]
	}
	return b.String(), err
}

func bytesMethod(name string) FilterFunc {
	switch name {
	case "decode":
		return decodeMethod
	case "hex":
		return withoutArguments(func(self any) (any, error) { return hex.EncodeToString([]byte(self.(value.Bytes))), nil })
	}
	return specialMethod(name)
}
