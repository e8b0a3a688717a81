package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
)

const (
	maxJSONDepth  = 1000
	maxJSONDigits = 315_653 // those of 2^20 bits; reading takes quadratic time
)

// ParseJSON reads one JSON document, keeping the order of keys and the size of integers.
func ParseJSON(text string) (any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	v, err := decodeJSON(decoder, 0)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("unexpected end of JSON")
	} else if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("extra data after the JSON document")
	}
	return v, nil
}

func decodeJSON(decoder *json.Decoder, depth int) (any, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Number:
		if n, err := strconv.Atoi(string(token)); err == nil {
			return n, nil
		} else if len(token) > maxJSONDigits {
			return nil, fmt.Errorf("a number may not have more than %d digits", maxJSONDigits)
		}
		if n, ok := new(big.Int).SetString(string(token), 10); ok {
			return Int(n), nil
		}
		f, _ := token.Float64() // one that is too large is infinite
		return f, nil
	case json.Delim:
		if depth >= maxJSONDepth {
			return nil, errors.New("JSON is nested too deeply")
		}
		var items []any
		for decoder.More() {
			item, err := decodeJSON(decoder, depth+1)
			if err != nil {
				return nil, err
			}
			if items = append(items, item); len(items) > MaxItems {
				return nil, ErrTooMany
			}
		}
		if _, err := decoder.Token(); err != nil {
			return nil, err
		}
		if token == '[' {
			return NewList(items...), nil
		}
		return DictOf(items...), nil
	}
	return token, nil
}
