package inventory

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// ParseTOML returns a TOML document with its keys in the order in which they were written. Its texts may be templates.
func ParseTOML(text, path string) (*value.Dict, error) {
	var tables map[string]any
	meta, err := toml.Decode(text, &tables)
	if syntax, isSyntax := errors.AsType[toml.ParseError](err); isSyntax {
		return nil, diag.Errorf(diag.Pos{File: path, Line: syntax.Position.Line, Column: syntax.Position.Col}, "%s", syntax.Message)
	} else if err != nil {
		return nil, err
	}
	document := tomlDocument{at: diag.Pos{File: path}, order: map[string]int{}}
	for i, key := range slices.Backward(meta.Keys()) {
		for depth := range key {
			document.order[key[:depth+1].String()] = i
		}
	}
	return document.table(tables, nil), nil
}

// readTOML reads the YAML form's groups from TOML, in which children is a list of names.
func (b *Builder) readTOML(text, path string) error {
	groups, err := ParseTOML(text, path)
	if err != nil {
		return err
	}
	for name := range groups.All() {
		group := groups.Dict(name)
		if names, isList := group.Get("children").(*value.List); isList {
			children := value.NewDict(len(names.Items))
			for _, child := range value.Strings(names) {
				children.Put(value.Entry{Key: child, At: &diag.Pos{File: path}})
			}
			group.Set("children", children)
		}
	}
	return b.readYAML(groups)
}

// tomlDocument converts decoded TOML, and restores the order in which its keys were written.
type tomlDocument struct {
	at    diag.Pos
	order map[string]int // by dotted key, where it first appears
}

func (d *tomlDocument) table(table map[string]any, path toml.Key) *value.Dict {
	below := func(name string) toml.Key { return append(slices.Clip(path), name) }
	asWritten := func(a, b string) int {
		return cmp.Or(d.order[below(a).String()]-d.order[below(b).String()], strings.Compare(a, b))
	}
	converted := value.NewDict(len(table))
	for _, name := range slices.SortedFunc(maps.Keys(table), asWritten) {
		converted.Put(value.Entry{Key: name, Value: d.convert(table[name], below(name)), At: &d.at})
	}
	return converted
}

func (d *tomlDocument) convert(v any, path toml.Key) any {
	switch v := v.(type) {
	case map[string]any:
		return d.table(v, path)
	case []map[string]any:
		return value.NewList(value.Map(v, func(item map[string]any) any { return d.table(item, path) })...)
	case []any:
		return value.NewList(value.Map(v, func(item any) any { return d.convert(item, path) })...)
	case string:
		return value.Trusted(v, d.at)
	case time.Time:
		return tomlTime(v)
	}
	return value.From(v)
}

// tomlTime tells TOML's local forms apart by the names that the decoder gives their zones.
func tomlTime(t time.Time) any {
	switch t.Location().String() {
	case "date-local":
		return value.Time{Time: t, DateOnly: true}
	case "datetime-local":
		return value.Time{Time: t}
	case "time-local":
		return t.Format(time.TimeOnly)
	}
	return value.Time{Time: t, Zoned: true}
}
