package value

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
)

// Up to this size a scan is faster than an index, and most dictionaries are smaller.
const indexThreshold = 8

// An index is a hash table of the positions of a dictionary's entries. Go's map would hold each key again, at ten
// times the size, and be slow to copy and to collect. The length is a power of two, and at most half is in use.
// A slot's low bits hold the position plus one, and its others those of the key's hash. Zero is a free slot.
type index []uint32

var seed = maphash.MakeSeed()

// Name is a string key with its hash, for a search through many dictionaries.
type Name struct {
	text string
	hash uint32
}

// NameOf prepares a key for Dict.Find.
func NameOf(text string) Name { return Name{text, uint32(maphash.String(seed, text))} }

// Hash is the same for equal names, within one process.
func (n Name) Hash() uint32 { return n.hash }

type compoundKey string

// hashable maps keys that Python holds equal (1, 1.0, True) to one comparable Go value.
func hashable(key any) any {
	switch k := key.(type) {
	case string, int, nil:
		return key
	case bool:
		if k {
			return 1
		}
		return 0
	case float64:
		if k == math.Trunc(k) && math.Abs(k) < 1<<62 {
			return int(k)
		}
		return key
	}
	return compoundKey(Repr(key))
}

func hashOf(key any) uint32 {
	if text, isText := key.(string); isText {
		return NameOf(text).hash
	}
	return uint32(maphash.Comparable(seed, hashable(key)))
}

// emptyIndex has room for so many entries. It is nil for a few.
func emptyIndex(entries int) index {
	if entries <= indexThreshold {
		return nil
	}
	return make(index, 2<<bits.Len(uint(entries-1)))
}

func newIndex(entries []Entry) index {
	x := emptyIndex(len(entries))
	for i := 0; x != nil && i < len(entries); i++ {
		x.add(hashOf(entries[i].Key), i)
	}
	return x
}

func (x index) hasRoomFor(entries int) bool { return 2*entries <= len(x) }

func (x index) add(hash uint32, position int) {
	mask := uint32(len(x) - 1)
	at := hash & mask
	for x[at] != 0 {
		at = (at + 1) & mask
	}
	x[at] = hash&^mask | uint32(position+1)
}

// search returns the position with a hash for which matches holds, or -1.
func (x index) search(hash uint32, matches func(position int) bool) int {
	mask := uint32(len(x) - 1)
	for at := hash & mask; x[at] != 0; at = (at + 1) & mask {
		if position := int(x[at]&mask) - 1; x[at]&^mask == hash&^mask && matches(position) {
			return position
		}
	}
	return -1
}

func (d *Dict) find(key any) int {
	if text, isText := key.(string); isText {
		return d.findString(text)
	} else if d == nil {
		return -1
	}
	wanted := hashable(key)
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e Entry) bool { return hashable(e.Key) == wanted })
	}
	return d.index.search(hashOf(key), func(i int) bool { return hashable(d.entries[i].Key) == wanted })
}

func (d *Dict) findString(key string) int {
	if d != nil && d.index != nil {
		return d.findName(NameOf(key))
	}
	return d.findName(Name{text: key})
}

func (d *Dict) findName(key Name) int {
	if d == nil {
		return -1
	}
	matches := func(i int) bool {
		text, isText := d.entries[i].Key.(string)
		return isText && text == key.text
	}
	if d.index != nil {
		return d.index.search(key.hash, matches)
	}
	for i := range d.entries {
		if matches(i) {
			return i
		}
	}
	return -1
}
