package value

// WithoutTuples returns v with each tuple in it, at any depth, made a list. It returns v itself if there is none.
func WithoutTuples(v any) any {
	if !Holds(v, Is[Tuple]) {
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
	return NewList(Map(items, WithoutTuples)...)
}

// groupMark lies in the spare capacity of a group, where no reader of the tuple sees it.
type groupMark struct{}

// NewGroup returns the pair that groupby makes, which in Python has a class of its own.
func NewGroup(label any, members *List) Tuple { return Tuple{label, members, groupMark{}}[:2] }

// IsGroup reports whether v is a tuple from NewGroup.
func IsGroup(v any) bool {
	pair, _ := v.(Tuple)
	return len(pair) == 2 && cap(pair) == 3 && pair[:3][2] == groupMark{}
}
