package filters

import "slices"

// An intSet lays integers out as CPython's hash table does, so that it lists them in the same order.
type intSet struct {
	slots        []slot
	used, filled int // filled also counts the slots of removed members
}

type slot struct {
	n              int
	taken, removed bool
}

const smallestTable = 8

func newIntSet() *intSet { return &intSet{slots: make([]slot, smallestTable)} }

// intSetOf returns nil unless every item is an integer.
func intSetOf(items []any) *intSet {
	s := newIntSet()
	for _, item := range items {
		n, ok := item.(int)
		if !ok {
			return nil
		}
		s.add(n)
	}
	return s
}

// find returns the slot that holds n, or else the one that it would go in.
func (s *intSet) find(n int) (at *slot, found bool) {
	const linearProbes = 9
	hash := n % (1<<61 - 1)
	if hash == -1 {
		hash = -2
	}
	mask, perturb := uint64(len(s.slots)-1), uint64(hash)
	var vacated *slot
	for i := perturb & mask; ; i = (i*5 + 1 + perturb) & mask {
		for j := i; j == i || j <= i+linearProbes && i+linearProbes <= mask; j++ {
			switch at = &s.slots[j]; {
			case at.taken && at.n == n:
				return at, true
			case at.removed:
				vacated = at
			case !at.taken && vacated != nil:
				return vacated, false
			case !at.taken:
				return at, false
			}
		}
		perturb >>= 5
	}
}

func (s *intSet) isCrowded(extra int) bool { return (s.filled+extra)*5 >= (len(s.slots)-1)*3 }

func (s *intSet) add(n int) {
	const large = 50000
	at, found := s.find(n)
	if found {
		return
	}
	if !at.removed {
		s.filled++
	}
	*at = slot{n: n, taken: true}
	if s.used++; s.isCrowded(0) && s.used > large {
		s.resize(2 * s.used)
	} else if s.isCrowded(0) {
		s.resize(4 * s.used)
	}
}

func (s *intSet) remove(n int) bool {
	at, found := s.find(n)
	if found {
		*at = slot{removed: true}
		s.used--
	}
	return found
}

func (s *intSet) resize(atLeast int) {
	members, size := s.members(), smallestTable
	for size <= atLeast {
		size *= 2
	}
	s.slots, s.filled = make([]slot, size), s.used
	for _, n := range members {
		at, _ := s.find(n)
		*at = slot{n: n, taken: true}
	}
}

func (s *intSet) members() []int {
	var members []int
	for _, at := range s.slots {
		if at.taken {
			members = append(members, at.n)
		}
	}
	return members
}

func (s *intSet) update(other *intSet) *intSet {
	if s.isCrowded(other.used) {
		s.resize(2 * (s.used + other.used))
	}
	if s.filled == 0 && len(s.slots) == len(other.slots) {
		s.slots, s.used, s.filled = slices.Clone(other.slots), other.used, other.filled
	}
	for _, n := range other.members() {
		s.add(n)
	}
	return s
}

// selected returns the members that other has, or those that it lacks.
func (s *intSet) selected(other *intSet, has bool) *intSet {
	result := newIntSet()
	for _, n := range s.members() {
		if _, found := other.find(n); found == has {
			result.add(n)
		}
	}
	return result
}

func (s *intSet) union(other *intSet) *intSet { return newIntSet().update(s).update(other) }

func (s *intSet) intersection(other *intSet) *intSet {
	if other.used > s.used {
		return s.selected(other, true)
	}
	return other.selected(s, true)
}

func (s *intSet) difference(other *intSet) *intSet {
	if s.used/4 <= other.used {
		return s.selected(other, false)
	}
	result := newIntSet().update(s)
	for _, n := range other.members() {
		result.remove(n)
	}
	return result
}

func (s *intSet) symmetricDifference(other *intSet) *intSet {
	result := newIntSet().update(other)
	for _, n := range s.members() {
		if !result.remove(n) {
			result.add(n)
		}
	}
	return result
}
