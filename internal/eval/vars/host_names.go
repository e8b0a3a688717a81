package vars

import (
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
)

// hostNames holds the names that any host has of its own: from the inventory, its facts or a task. Any other need not
// be sought there. It has a bit for each hash, so it may take a name for one of them, but never misses one.
type hostNames struct {
	bits [1024]atomic.Uint64
	size atomic.Int64 // how many are set

	mu          sync.Mutex
	groupLayers sync.Map // the set of those that have been added
}

func (n *hostNames) bit(name value.Name) (word *atomic.Uint64, mask uint64) {
	return &n.bits[name.Hash()/64%uint32(len(n.bits))], 1 << (name.Hash() % 64)
}

func (n *hostNames) has(name value.Name) bool {
	word, mask := n.bit(name)
	return word.Load()&mask != 0
}

// add must come before the names are bound.
func (n *hostNames) add(names ...string) {
	n.mu.Lock() // so that none returns before size has counted its names
	defer n.mu.Unlock()
	for _, name := range names {
		if word, mask := n.bit(value.NameOf(name)); word.Or(mask)&mask == 0 {
			n.size.Add(1)
		}
	}
}

func (n *hostNames) addView(view *inventory.View) {
	for _, layer := range view.Layers {
		if _, isAdded := n.groupLayers.Load(layer.Vars); isAdded {
			continue
		}
		if n.add(layer.Vars.Names()...); !layer.OfHost {
			n.groupLayers.Store(layer.Vars, nil)
		}
	}
}
