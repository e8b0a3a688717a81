package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxJSONDepth  = 1000
	maxJSONDigits = 315_653 // those of 2^20 bits; reading takes quadratic time
)

var errJSONSyntax = errors.New("extra data after the JSON document")

// ParseJSON reads one JSON document, keeping the order of keys and the size of integers.
// encoding/json can do that only by tokens, which takes ten times as long, so it is left the escapes and the errors.
func ParseJSON(text string) (any, error) {
	r := jsonReader{text: text}
	return r.document()
}

// JSONSharer reads documents whose values nothing will change. A large dictionary that is written like the last at its
// depth, in this document or an earlier one, is not read again: the two are one. The zero value is ready.
type JSONSharer struct{ latest [sharedDepth]writtenDict }

const sharedDepth = 8

type writtenDict struct {
	text string
	dict *Dict
}

// Parse is ParseJSON.
func (s *JSONSharer) Parse(text string) (any, error) {
	r := jsonReader{text: text, latest: s.latest[:]}
	return r.document()
}

func (r *jsonReader) document() (any, error) {
	text := r.text
	v, err := r.value(0)
	if r.skipSpace(); err == nil && r.at < len(text) || errors.Is(err, errJSONSyntax) {
		return nil, jsonSyntaxError(text)
	} else if err != nil {
		return nil, err
	}
	return v, nil
}

func jsonSyntaxError(text string) error {
	switch err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("unexpected end of JSON")
	case err != nil:
		return err
	}
	return errJSONSyntax
}

type jsonReader struct {
	text    string
	at      int
	items   []any         // of the lists and dictionaries that are open
	recents [512]any      // short strings, by their hash: most keys and many values come again
	latest  []writtenDict // by depth; see JSONSharer
}

func (r *jsonReader) skipSpace() {
	at := r.at
	for at < len(r.text) && (r.text[at] == ' ' || r.text[at] == '\n' || r.text[at] == '\t' || r.text[at] == '\r') {
		at++
	}
	r.at = at
}

// take passes over a sign if that is what comes next.
func (r *jsonReader) take(sign byte) bool {
	if r.skipSpace(); r.at == len(r.text) || r.text[r.at] != sign {
		return false
	}
	r.at++
	return true
}

func (r *jsonReader) value(depth int) (any, error) {
	switch {
	case r.take('"'):
		return r.string()
	case r.take('['):
		items, err := r.container(']', depth)
		return NewList(append([]any(nil), items...)...), err
	case r.take('{'):
		return r.dict(depth)
	}
	return r.scalar()
}

// dict reads on from an opening brace.
func (r *jsonReader) dict(depth int) (*Dict, error) {
	start, shares := r.at, depth > 0 && depth < len(r.latest)
	if shares && r.latest[depth].dict != nil && strings.HasPrefix(r.text[start:], r.latest[depth].text) {
		r.at += len(r.latest[depth].text)
		return r.latest[depth].dict, nil
	}
	items, err := r.container('}', depth)
	d := dictOfPairs(items)
	if shares && err == nil && d.Len() > indexThreshold {
		r.latest[depth] = writtenDict{r.text[start:r.at], d}
	}
	return d, err
}

// container returns a list's items, or a dictionary's keys and values in turn. They are valid until more is read.
func (r *jsonReader) container(end byte, depth int) ([]any, error) {
	if depth >= maxJSONDepth {
		return nil, errors.New("JSON is nested too deeply")
	}
	first := len(r.items)
	for !r.take(end) {
		if len(r.items) > first && !r.take(',') {
			return nil, errJSONSyntax
		}
		if end == '}' {
			if err := r.key(); err != nil {
				return nil, err
			}
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if r.items = append(r.items, item); len(r.items)-first > MaxItems {
			return nil, ErrTooMany
		}
	}
	items := r.items[first:]
	r.items = r.items[:first]
	return items, nil
}

func (r *jsonReader) key() error {
	if !r.take('"') {
		return errJSONSyntax
	}
	key, err := r.string()
	if r.items = append(r.items, key); err == nil && !r.take(':') {
		return errJSONSyntax
	}
	return err
}

// string reads on from an opening quote.
func (r *jsonReader) string() (any, error) {
	start, isPlain := r.at, true
	for at := start; at < len(r.text); at++ {
		switch c := r.text[at]; {
		case c == '"' && isPlain:
			r.at = at + 1
			return r.own(r.text[start:at]), nil
		case c == '"':
			var text string
			if r.at = at + 1; json.Unmarshal([]byte(r.text[start-1:r.at]), &text) != nil {
				return nil, errJSONSyntax
			}
			return text, nil
		case c == '\\':
			isPlain = false
			at++
		case c < ' ' || c >= utf8.RuneSelf:
			isPlain = false
		}
	}
	return nil, errJSONSyntax
}

// own copies a part of the document, which would otherwise keep all of it in memory.
func (r *jsonReader) own(part string) any {
	const short = 64
	if len(part) > short {
		return strings.Clone(part)
	}
	recent := &r.recents[NameOf(part).hash%uint32(len(r.recents))]
	if text, isText := (*recent).(string); !isText || text != part {
		*recent = strings.Clone(part)
	}
	return *recent
}

func (r *jsonReader) scalar() (any, error) {
	word := r.text[r.at:]
	if end := strings.IndexAny(word, ",]} \t\r\n"); end >= 0 {
		word = word[:end]
	}
	r.at += len(word)
	switch {
	case word == "null":
		return nil, nil
	case word == "true" || word == "false":
		return word == "true", nil
	case !json.Valid([]byte(word)):
		return nil, errJSONSyntax
	}
	if n, err := strconv.Atoi(word); err == nil {
		return n, nil
	} else if len(word) > maxJSONDigits {
		return nil, fmt.Errorf("a number may not have more than %d digits", maxJSONDigits)
	}
	if n, ok := new(big.Int).SetString(word, 10); ok {
		return Int(n), nil
	}
	f, _ := strconv.ParseFloat(word, 64) // one that is too large is infinite
	return f, nil
}
