package value

import (
	"slices"
	"sync/atomic"
)

// A loop that adds a key to a mapping for each item would search all of it several times for each: for templates, tags,
// tuples and what is undefined or omitted. So a large dictionary can know that its first entries are settled: that
// they hold, at any depth, only lists, dictionaries, numbers, booleans, None, and text with no mark that is not Omit.
// A copy knows nothing of it.
type settled struct {
	entries int
	weight  int // in a Budget
	epoch   uint64
}

const (
	fewestSettled  = 64
	deepestSettled = 8
)

var settledEpoch atomic.Uint64

// Unsettle must come before a container is changed that may be inside another.
func Unsettle() { settledEpoch.Add(1) }

func (d *Dict) settledPart() settled {
	if d == nil || d.settled == nil || d.settled.epoch != settledEpoch.Load() {
		return settled{}
	}
	return *d.settled
}

// Settle finds out how many entries are settled. Nothing else may have d yet, and it must start with all the
// entries of start, which may be nil.
func (d *Dict) Settle(start *Dict, isMarked func(text any) bool) {
	if d.Len() < fewestSettled {
		return
	}
	epoch := settledEpoch.Load()
	known := start.settledPart()
	budget := Budget{known.weight}
	for known.entries < d.Len() && isSettled(d.entries[known.entries].Value, isMarked, &budget, 0) {
		known.entries, known.weight = known.entries+1, budget.spent
	}
	d.settled = &settled{known.entries, known.weight, epoch}
}

func isSettled(v any, isMarked func(any) bool, budget *Budget, depth int) bool {
	if budget.Spend(v) != nil || depth > deepestSettled {
		return false
	}
	isUnsettled := func(part any) bool { return !isSettled(part, isMarked, budget, depth+1) }
	switch typed := v.(type) {
	case nil, bool, int, float64:
		return true
	case string:
		return typed != Omit && !isMarked(v)
	case *List:
		return !slices.ContainsFunc(typed.Items, isUnsettled)
	case *Dict:
		return !slices.ContainsFunc(typed.Entries(), func(e Entry) bool { return isUnsettled(e.Value) })
	}
	return false
}

// Unsettled is Entries without those that are known to be settled.
func (d *Dict) Unsettled() []Entry { return d.Entries()[d.settledPart().entries:] }

// SpendSettled counts the entries that it does not return, which are those that Unsettled leaves out.
func (b *Budget) SpendSettled(d *Dict) ([]Entry, error) {
	known := d.settledPart()
	if b.spent += known.weight; b.spent > maxWeight {
		return nil, ErrTooHeavy
	}
	return d.Entries()[known.entries:], nil
}
