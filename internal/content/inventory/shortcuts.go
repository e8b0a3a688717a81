package inventory

import (
	"sync"
	"sync/atomic"
)

// Shortcuts remembers where something is kept for each host. To look thousands of hosts up by name at every task
// would miss the processor's caches each time. The zero value is ready, and is safe for concurrent use.
type Shortcuts[T any] struct {
	mu       sync.Mutex
	byNumber atomic.Pointer[[]shortcut[T]]
}

// A shortcut is set once, its host last.
type shortcut[T any] struct {
	host atomic.Pointer[Host]
	to   *T
}

// Get returns find(host.Name), which must be the same each time.
func (s *Shortcuts[T]) Get(host *Host, find func(name string) *T) *T {
	if all := s.all(); host.number < len(all) && all[host.number].host.Load() == host {
		return all[host.number].to
	}
	found := find(host.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	all := s.all()
	if host.number >= len(all) {
		all = make([]shortcut[T], 2*host.number+1) // the others are found again
		s.byNumber.Store(&all)
	}
	if own := &all[host.number]; own.host.Load() == nil { // or else a host of another inventory has that number
		own.to = found
		own.host.Store(host)
	}
	return found
}

func (s *Shortcuts[T]) all() []shortcut[T] {
	if all := s.byNumber.Load(); all != nil {
		return *all
	}
	return nil
}
