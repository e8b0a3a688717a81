package jmespath

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Kinds of token. The kind of a punctuation mark is its text.
const (
	name       = "name"
	quotedName = "quoted name"
	literal    = "literal"
	number     = "number"
	end        = "end of query"
)

type token struct {
	kind   string
	value  any
	offset int
}

func tokenize(query string) ([]token, error) {
	var tokens []token
	for rest := query; ; {
		rest = strings.TrimLeft(rest, " \t\r\n")
		offset := len(query) - len(rest)
		if rest == "" {
			return append(tokens, token{kind: end, offset: offset}), nil
		}
		t, size := nextToken(rest)
		if size == 0 {
			return nil, fmt.Errorf("invalid JMESPath query: cannot read the text at column %d", offset+1)
		}
		t.offset, rest = offset, rest[size:]
		tokens = append(tokens, t)
	}
}

// nextToken returns a size of 0 if text starts with no token.
func nextToken(text string) (t token, size int) {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	for mark := range strings.FieldsSeq("[] [? || && == != <= >= . * , : @ ( ) { } [ ] | & ! < >") {
		if strings.HasPrefix(text, mark) {
			return token{kind: mark}, len(mark)
		}
	}
	switch first := text[:1]; {
	case strings.Contains(letters, first):
		size = len(text) - len(strings.TrimLeft(text, letters+digits))
		return token{kind: name, value: text[:size]}, size
	case strings.Contains("-"+digits, first):
		size = len(text) - len(strings.TrimLeft(text[1:], digits))
		if n, err := strconv.Atoi(text[:size]); err == nil {
			return token{kind: number, value: n}, size
		}
	case strings.Contains("\"'`", first):
		return quotedToken(text)
	}
	return token{}, 0
}

func quotedToken(text string) (t token, size int) {
	mark := text[:1]
	for size = 1; size < len(text) && text[size] != mark[0]; size++ {
		if text[size] == '\\' {
			size++
		}
	}
	if size >= len(text) {
		return token{}, 0
	}
	inner := strings.ReplaceAll(text[1:size], `\`+mark, mark)
	t = token{kind: literal, value: inner}
	var err error
	switch mark {
	case `"`:
		t.kind = quotedName
		t.value, err = value.ParseJSON(text[:size+1])
	case "`":
		if t.value, err = value.ParseJSON(inner); err != nil { // An older form leaves a string's quotes out.
			t.value, err = value.ParseJSON(`"` + strings.TrimSpace(inner) + `"`)
		}
	}
	if err != nil {
		return token{}, 0
	}
	return t, size + 1
}
