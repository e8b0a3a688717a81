package value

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
	return NewList(Map(items, WithoutTuples)...)
}

// holdsTuple is Holds without its calls, as set_fact asks this of every value on every host.
func holdsTuple(v any) bool {
	switch v := v.(type) {
	case Tuple:
		return true
	case *List:
		for _, item := range v.Items {
			if _, isText := item.(string); !isText && holdsTuple(item) {
				return true
			}
		}
	case *Dict:
		for _, e := range v.Unsettled() {
			if holdsTuple(e.Value) {
				return true
			}
		}
	}
	return false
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
