package pybridge

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Values cross as JSON, with {"$": tag, "v": content} for what JSON has no form for.
// gplay_helper/codec.py is the other half.
const (
	tagKey   = "$"
	maxDepth = 200
)

func tagged(tag string, content any) *value.Dict { return value.DictOf(tagKey, tag, "v", content) }

// needsNoTag reports whether JSON has a form for all of v, which then need not be copied.
func needsNoTag(v any, depth int) bool {
	switch v := v.(type) {
	case nil, bool, int, *big.Int:
		return true
	case float64:
		return !math.IsNaN(v) && !math.IsInf(v, 0)
	case string:
		return isPlainText(v)
	case *value.List:
		return depth < maxDepth && !slices.ContainsFunc(v.Items, func(item any) bool { return !needsNoTag(item, depth+1) })
	case *value.Dict:
		return depth < maxDepth && !slices.ContainsFunc(v.Entries(), func(e value.Entry) bool {
			return !isPlainKey(e.Key) || !needsNoTag(e.Value, depth+1)
		})
	}
	return false
}

func isPlainText(text string) bool { return utf8.ValidString(text) && !value.HasTemplateSyntax(text) }

func isPlainKey(key any) bool {
	text, isText := key.(string)
	return isText && text != tagKey && isPlainText(text)
}

// encode fails with the *jinja.Undefined that v holds, if any. A value.Mapping crosses as a handle.
func (s *session) encode(v any, depth int) (any, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("a value is nested more than %d deep", maxDepth)
	}
	if needsNoTag(v, depth) {
		return v, nil
	}
	switch v := v.(type) {
	case float64:
		return tagged("float", value.FormatFloat(v)), nil
	case string:
		if !utf8.ValidString(v) {
			return tagged("undecodable", base64.StdEncoding.EncodeToString([]byte(v))), nil
		}
		return tagged("inert", v), nil
	case argument:
		return s.encodeArgument(v, depth)
	case *value.Template:
		return tagged("template", v.Source), nil
	case value.Bytes:
		return tagged("bytes", base64.StdEncoding.EncodeToString([]byte(v))), nil
	case value.Time:
		return tagged("time", v.ISO("T")), nil
	case *value.List:
		return s.encodeItems(v.Items, depth)
	case value.Tuple:
		items, err := s.encodeItems(v, depth)
		return tagged("tuple", items), err
	case *value.Dict:
		return s.encodeDict(v, depth)
	case *jinja.Undefined:
		if v.Blank() {
			return "", nil
		}
		return nil, v
	case value.Mapping:
		handle := int(s.handles.Add(1))
		s.mappings[handle] = v
		return tagged("mapping", handle), nil
	}
	if items, err := jinja.Iterate(v); err == nil {
		return s.encodeItems(items, depth)
	}
	return nil, fmt.Errorf("a %s cannot be passed to a Python plugin", value.TypeName(v))
}

func (s *session) encodeItems(items []any, depth int) (_ *value.List, err error) {
	encoded := make([]any, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		encoded[i], err = s.encode(items[i], depth+1)
	}
	return value.NewList(encoded...), err
}

func (s *session) encodeDict(d *value.Dict, depth int) (any, error) {
	flat, plain := make([]any, 0, 2*d.Len()), true
	for _, e := range d.Entries() {
		plain = plain && isPlainKey(e.Key)
		flat = append(flat, e.Key, e.Value)
	}
	encoded, err := s.encodeItems(flat, depth)
	if err != nil || !plain {
		return tagged("pairs", encoded), err
	}
	return value.DictOf(encoded.Items...), nil
}

// decode converts v in place. Strings stay inert, unless Python has tagged one as a template.
func (s *session) decode(v any) any {
	switch v := v.(type) {
	case *value.List:
		v.Items = value.Map(v.Items, s.decode)
	case *value.Dict:
		if v.Has(tagKey) {
			return s.decodeTagged(v.Text(tagKey), s.decode(v.Get("v")))
		}
		for _, e := range v.Entries() {
			v.Set(e.Key, s.decode(e.Value))
		}
	}
	return v
}

func (s *session) decodeTagged(tag string, content any) any {
	text, _ := content.(string)
	items, _ := value.Items(content)
	switch tag {
	case "float":
		number, _ := strconv.ParseFloat(text, 64)
		return number
	case "template":
		return value.Trusted(text, diag.Pos{File: s.subject})
	case "bytes", "undecodable":
		data, _ := base64.StdEncoding.DecodeString(text)
		if tag == "bytes" {
			return value.Bytes(data)
		}
		return string(data)
	case "time":
		for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339} {
			if t, err := time.Parse(layout, text); err == nil {
				return value.Time{Time: t, DateOnly: layout == time.DateOnly, Zoned: layout == time.RFC3339}
			}
		}
	case "tuple":
		return value.Tuple(items)
	case "pairs":
		return value.DictOf(items...)
	case "mapping":
		if handle, _ := content.(int); s.mappings[handle] != nil {
			return s.mappings[handle]
		}
		return nil
	}
	return content
}
