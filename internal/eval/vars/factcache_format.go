package vars

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// From 2.19 a file of the fact cache has the schema in its name, and holds its facts as a text of JSON under one
// key. In that text, an object with typeKey stands for a value with tags, or for one that JSON lacks.
const (
	schemaPrefix = "s1_"
	payloadKey   = "__payload__"
	tagPrefix    = "__ansible_"
	typeKey      = tagPrefix + "type"
)

var errNoFacts = errors.New("it holds no mapping")

// sharers let the alike parts of hosts' facts, such as the features of network interfaces, be read once.
var sharers = sync.Pool{New: func() any { return new(value.JSONSharer) }}

// encodeFacts is given the length that the text is likely to have.
func encodeFacts(facts *value.Dict, wrapped bool, size int) string {
	if wrapped {
		style := value.JSONStyle{ASCII: true, Size: size}
		return value.JSON(value.DictOf(payloadKey, value.JSON(facts, style)), style)
	}
	return value.JSON(facts, value.JSONStyle{Multiline: true, Indent: "    ", SortKeys: true, Size: size})
}

func decodeFacts(text string, wrapped bool) (*value.Dict, error) {
	sharer := sharers.Get().(*value.JSONSharer)
	defer sharers.Put(sharer)
	parsed, err := sharer.Parse(text)
	if outer, _ := parsed.(*value.Dict); wrapped && err == nil {
		if parsed, err = sharer.Parse(outer.Text(payloadKey)); err == nil && value.Holds(parsed, isTagged) {
			parsed, _ = value.ParseJSON(outer.Text(payloadKey)) // a copy that may be changed
			parsed, err = untagged(parsed)
		}
	}
	if facts, isMapping := parsed.(*value.Dict); isMapping || err != nil {
		return facts, err
	}
	return nil, errNoFacts
}

func isTagged(v any) bool {
	d, _ := v.(*value.Dict)
	return d.Has(typeKey)
}

// untagged drops the tags, among them the one that would make a text a template.
func untagged(v any) (plain any, err error) {
	switch v := v.(type) {
	case *value.List:
		for i := 0; i < len(v.Items) && err == nil; i++ {
			v.Items[i], err = untagged(v.Items[i])
		}
	case *value.Dict:
		switch {
		case !v.Has(typeKey):
		case v.Has("value"):
			return untagged(v.Get("value"))
		case v.Has("iso8601"):
			return yaml.Load([]byte(v.Text("iso8601")), "")
		default:
			return nil, errors.New("it holds a value of the type " + v.Text(typeKey))
		}
		for _, e := range v.Entries() {
			if plain, err = untagged(e.Value); err != nil {
				return nil, err
			}
			v.Set(e.Key, plain)
		}
	}
	return v, err
}

// imitatesTags reports whether Ansible would read a part of v as its own markup. A host could otherwise leave it
// a template to evaluate.
func imitatesTags(v any) bool {
	return value.Holds(v, func(v any) bool {
		d, _ := v.(*value.Dict)
		return slices.ContainsFunc(d.Entries(), func(e value.Entry) bool { return strings.HasPrefix(value.Str(e.Key), tagPrefix) })
	})
}
