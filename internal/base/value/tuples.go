package value

import "slices"

// WithoutTuples returns v with each tuple in it, at any depth, made a list. It returns v itself if there is none.
func WithoutTuples(v any) any {
	if !holdsTuple(v) {
		return v
	}
	if d, isDict := v.(*Dict); isDict {
		converted := d.Clone()
		for _, e := range d.Entries() {
			e.Value = WithoutTuples(e.Value)
			converted.Put(e)
		}
		return converted
	}
	items, _ := Items(v)
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = WithoutTuples(item)
	}
	return NewList(converted...)
}

func holdsTuple(v any) bool {
	switch v := v.(type) {
	case Tuple:
		return true
	case *List:
		return slices.ContainsFunc(v.Items, holdsTuple)
	case *Dict:
		return slices.ContainsFunc(v.Entries(), func(e Entry) bool { return holdsTuple(e.Value) })
	}
	return false
}
