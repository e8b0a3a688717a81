package value

import (
	"math"
	"slices"
	"unsafe"
)

// Share returns v with each list and dictionary that cannot be told from the same part of model replaced by that, so
// that it is held once. It changes neither. isMarked picks the strings that have a note in any Marks, and may be nil.
func Share(v, model any, isMarked func(text any) bool) any {
	shared, _ := sharer{isMarked}.share(v, model)
	return shared
}

// Alike reports whether nothing can tell two values apart, as order, types, origins and marks could if they are only
// Equal. It says no for the kinds that Share leaves alone.
func Alike(a, b any, isMarked func(text any) bool) bool {
	_, likeness := sharer{isMarked}.share(a, b)
	return likeness >= same
}

type sharer struct{ isMarked func(any) bool }

// likeness is what came of sharing a value.
type likeness int

const (
	unlike   likeness = iota // it is as it was
	partly                   // it is a copy that has parts of the model
	same                     // it is a scalar like the model, or was the model already
	replaced                 // it is the model, in place of another container
)

func (l likeness) savesMemory() bool { return l == partly || l == replaced }

func (s sharer) share(v, model any) (any, likeness) {
	isAlike := false
	switch typed := v.(type) {
	case *Dict:
		other, isDict := model.(*Dict)
		if isAlike = isDict && typed == other; !isAlike && typed != nil && other != nil {
			return s.dict(typed, other)
		}
	case *List:
		other, isList := model.(*List)
		if isAlike = isList && typed == other; !isAlike && isList && typed.members == nil && other.members == nil {
			return s.list(typed, other)
		}
	case string:
		other, isText := model.(string)
		isAlike = isText && typed == other &&
			(s.isMarked == nil || unsafe.StringData(typed) == unsafe.StringData(other) || !s.isMarked(v) && !s.isMarked(model))
	case float64:
		other, isFloat := model.(float64)
		isAlike = isFloat && math.Float64bits(typed) == math.Float64bits(other)
	case nil, bool, int, Bytes, *Template, *Vaulted:
		isAlike = v == model
	}
	if isAlike {
		return model, same
	}
	return v, unlike
}

func (s sharer) list(l, model *List) (any, likeness) {
	var items []any // nil for as long as they are the model's
	saves, isAlike := false, len(l.Items) == len(model.Items) && slices.Equal(l.At, model.At)
	for i, item := range l.Items {
		outcome := unlike
		if i < len(model.Items) {
			item, outcome = s.share(item, model.Items[i])
		}
		if items == nil && (outcome < same || !isAlike) {
			items = append(make([]any, 0, len(l.Items)), model.Items[:i]...)
		}
		if saves = saves || outcome.savesMemory(); items != nil {
			items = append(items, item)
		}
	}
	switch {
	case items == nil && isAlike:
		return model, replaced
	case saves:
		return &List{Items: items, At: l.At}, partly
	}
	return l, unlike
}

func (s sharer) dict(d, model *Dict) (any, likeness) {
	var entries []Entry // nil for as long as they are the model's
	saves, isAlike := false, len(d.entries) == len(model.entries) && d.Origin.isAlike(model.Origin)
	for i, e := range d.entries {
		var other Entry
		ofKey, outcome := unlike, unlike
		if i < len(model.entries) {
			other = model.entries[i]
			e.Key, ofKey = s.share(e.Key, other.Key)
		}
		if entries == nil && (ofKey < same || !isAlike || e.At != other.At) {
			entries = append(make([]Entry, 0, len(d.entries)), model.entries[:i]...)
		}
		if ofKey < same {
			other.Value = counterpart(e, model, other.Value, entries)
		}
		if e.Value, outcome = s.share(e.Value, other.Value); entries == nil && outcome < same {
			entries = append(make([]Entry, 0, len(d.entries)), model.entries[:i]...)
		}
		if saves = saves || outcome.savesMemory(); entries != nil {
			entries = append(entries, e)
		}
	}
	switch {
	case entries == nil && isAlike:
		return model, replaced
	case saves:
		return &Dict{entries: entries, index: slices.Clone(d.index), Origin: d.Origin}, partly
	}
	return d, unlike
}

// counterpart finds the model for an entry's value. A large dictionary under a key that the model lacks, such as a
// network interface with a random name, is likely to be of one kind with the entry in its place, or the one before.
func counterpart(e Entry, model *Dict, inItsPlace any, before []Entry) any {
	isLarge := func(v any) bool {
		d, _ := v.(*Dict)
		return d.Len() > indexThreshold
	}
	if v, found := model.Lookup(e.Key); found || !isLarge(e.Value) {
		return v
	} else if len(before) > 0 && !isLarge(inItsPlace) {
		return before[len(before)-1].Value
	}
	return inItsPlace
}

func (o *Origin) isAlike(other *Origin) bool {
	if o == nil || other == nil || o == other {
		return o == other
	}
	return o.Variable == other.Variable && o.Task == other.Task && o.Trusted == other.Trusted && o.At == other.At &&
		o.Skipped == other.Skipped && o.Unfinished == other.Unfinished && o.Failure == other.Failure &&
		(o.Fields == nil) == (other.Fields == nil) && slices.Equal(o.Fields, other.Fields)
}
