package jinja

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Truth is Python's bool(). It fails for an undefined value.
func Truth(v any) (bool, error) {
	switch v := v.(type) {
	case bool:
		return v, nil
	case *Undefined:
		if v.blank {
			return false, nil
		}
		return false, v
	case Range:
		return v.Len() > 0, nil
	case Duration:
		return v != 0, nil
	}
	return value.Truthy(v), nil
}

// Text is Python's str(). It fails if v holds an undefined value.
func Text(v any) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case Duration:
		return v.String(), nil
	case Range:
		return v.Repr(), nil
	case view:
		if u := FindUndefined(v.items); u != nil {
			return "", u
		}
	}
	plain, err := plainWith(v, IsContainer(v))
	if IsUndefined(err) {
		return "", Quoting(v, err)
	} else if err != nil {
		return "", err
	}
	return value.Str(plain), nil
}

// Iterate returns what a for loop over v yields: items, keys or characters.
// The caller must not change the slice.
func Iterate(v any) ([]any, error) {
	switch v := v.(type) {
	case *value.List:
		return slices.Clip(v.Items), nil
	case value.Tuple:
		return slices.Clip(v), nil
	case *value.Dict:
		return value.Map(v.Entries(), func(e value.Entry) any { return e.Key }), nil
	case string:
		if len(v) > maxItems && value.TextLength(v) > maxItems {
			return nil, errTooMany
		}
		return value.Map([]rune(v), func(r rune) any { return string(r) }), nil
	case value.Bytes:
		if len(v) > maxItems {
			return nil, errTooMany
		}
		return value.Map([]byte(v), func(b byte) any { return int(b) }), nil
	case value.Mapping:
		return stringList(v.Keys()).Items, nil
	case Range:
		return v.items()
	case *Undefined:
		if v.blank {
			return nil, nil
		}
	}
	return nil, typeError("'%s' object is not iterable", v)
}

func stringList(texts []string) *value.List {
	return value.NewList(value.Map(texts, func(s string) any { return s })...)
}

// Len is Python's len().
func Len(v any) (int, error) {
	switch v := v.(type) {
	case string:
		return textLength(v), nil
	case value.Bytes:
		return len(v), nil
	case *value.List:
		return len(v.Items), nil
	case value.Tuple:
		return len(v), nil
	case *value.Dict:
		return v.Len(), nil
	case value.Mapping:
		return len(v.Keys()), nil
	case Range:
		return v.Len(), nil
	case *Undefined:
		if v.blank {
			return 0, nil
		}
	}
	return 0, typeError("object of type '%s' has no len()", v)
}

// IsMapping reports whether v is a *value.Dict or a value.Mapping.
func IsMapping(v any) bool {
	switch v.(type) {
	case *value.Dict, value.Mapping:
		return true
	}
	return false
}

// AsDict returns a *value.Dict as it is, and the entries of a value.Mapping as a new one.
func AsDict(v any) (*value.Dict, error) {
	switch v := v.(type) {
	case *value.Dict:
		return v, nil
	case value.Mapping:
		keys := v.Keys()
		d := value.NewDict(len(keys))
		for _, key := range keys {
			item, found, err := v.Lookup(key)
			if err != nil {
				return nil, err
			}
			if u, ok := item.(*Undefined); ok && u.Standin != nil {
				item = u.Standin()
			}
			if found {
				d.Set(key, item)
			}
		}
		return d, nil
	}
	return nil, typeError("'%s' object is not a mapping", v)
}

// Plain returns v with each value.Mapping in it turned into a dictionary and each Range into a list,
// for serialising. It fails if v holds an undefined value.
func Plain(v any) (any, error) { return plainWith(v, false) }

// plainWith may keep the values of `a if false`, which the text of a container shows by name.
func plainWith(v any, keepsBlanks bool) (any, error) {
	plain, _, err := Rewrite(v, func(v any) (any, Edit, error) {
		switch v := v.(type) {
		case *Undefined:
			if v.blank && keepsBlanks {
				return nil, Keep, nil
			} else if v.blank {
				return "", Replace, nil
			}
			return nil, Keep, v
		case value.Mapping:
			d, err := AsDict(v)
			return d, Descend, err
		case Range:
			items, err := v.items()
			return value.NewList(items...), Replace, err
		}
		return nil, Keep, nil
	})
	return plain, err
}

// Edit is what Rewrite does with a value.
type Edit uint8

// The edits.
const (
	Keep    Edit = iota // keep the value, and rewrite its items
	Replace             // put the returned value in its place
	Descend             // put the returned value in its place, and rewrite that one's items
	Drop                // leave it out of its container
)

// Rewrite offers v and everything in it to edit, outermost first. Containers in which nothing
// changes are shared with v, not copied. The Edit is Keep, Replace or Drop.
// It refuses a value that would be too large to write out.
func Rewrite(v any, edit func(v any) (any, Edit, error)) (any, Edit, error) {
	r := rewriter{edit: edit}
	return r.value(v, 0)
}

// RewriteUnsettled is Rewrite for an edit that keeps all that is settled: see value.Dict.Unsettled.
func RewriteUnsettled(v any, edit func(v any) (any, Edit, error)) (any, Edit, error) {
	r := rewriter{edit: edit, skipsSettled: true}
	return r.value(v, 0)
}

type rewriter struct {
	edit         func(any) (any, Edit, error)
	budget       value.Budget
	skipsSettled bool
}

func (r *rewriter) value(v any, depth int) (any, Edit, error) {
	if depth > maxValueDepth {
		return nil, Keep, errValueDepth
	}
	replacement, outcome, err := r.edit(v)
	if err == nil {
		err = r.budget.Spend(v)
	}
	if err != nil || outcome == Replace || outcome == Drop {
		return replacement, outcome, err
	}
	if outcome == Descend {
		v, outcome = replacement, Replace
	}
	switch container := v.(type) {
	case *value.List:
		if items, err := r.items(container.Items, depth); items != nil || err != nil {
			list := value.NewList(items...)
			if len(items) == len(container.At) {
				list.At = container.At
			}
			return list, Replace, err
		}
	case value.Tuple:
		if items, err := r.items(container, depth); items != nil || err != nil {
			return value.Tuple(items), Replace, err
		}
	case *value.Dict:
		if d, err := r.entries(container, depth); d != nil || err != nil {
			return d, Replace, err
		}
	}
	return v, outcome, nil
}

// items returns nil if no item changes.
func (r *rewriter) items(items []any, depth int) (out []any, err error) {
	for i, item := range items {
		item, outcome, err := r.value(item, depth+1)
		if err != nil {
			return nil, err
		}
		if outcome != Keep && out == nil {
			out = append(make([]any, 0, len(items)), items[:i]...)
		}
		if outcome != Drop && out != nil {
			out = append(out, item)
		}
	}
	return out, nil
}

// entries returns nil if no entry changes.
func (r *rewriter) entries(d *value.Dict, depth int) (out *value.Dict, err error) {
	entries := d.Entries()
	if r.skipsSettled {
		if entries, err = r.budget.SpendSettled(d); err != nil {
			return nil, err
		}
	}
	for _, e := range entries {
		item, outcome, err := r.value(e.Value, depth+1)
		if err != nil {
			return nil, err
		}
		if outcome == Keep {
			continue
		}
		if out == nil {
			out = d.Clone()
		}
		if outcome == Drop {
			out.Delete(e.Key)
		} else {
			out.Put(value.Entry{Key: e.Key, Value: item, At: e.At})
		}
	}
	return out, nil
}
