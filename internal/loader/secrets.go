package loader

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/value"
)

// Mask stands in for a secret.
const Mask = "********"

// Masking text shorter than this would riddle every message and hide nothing worth guessing.
const shortestSecret = 3

// Among values that only may be secret, shorter text is more likely a status word, and masking it
// would garble reports.
const shortestDerived = 8

// Secrets remembers text that gplay's own messages must never show. The zero value is ready.
type Secrets struct {
	mu    sync.Mutex
	texts map[string]bool
}

// Add remembers text, and each of its lines, since a message may quote only some.
func (s *Secrets) Add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortestSecret {
			s.texts[line] = true
		}
	}
}

// AddValue remembers every string and number in v.
func (s *Secrets) AddValue(v any) {
	value.MapLeaves(v, func(leaf any) any {
		switch leaf.(type) {
		case string, int, float64, *value.Template:
			s.Add(value.Str(leaf))
		}
		return leaf
	})
}

// AddDerived remembers the strings in v, of which some are secret or made from a secret.
func (s *Secrets) AddDerived(v any) {
	value.MapLeaves(v, func(leaf any) any {
		if text, isText := leaf.(string); isText && len(text) >= shortestDerived {
			s.Add(text)
		}
		return leaf
	})
}

// Hide replaces every secret in text by Mask.
func (s *Secrets) Hide(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(maps.Keys(s.texts), longestFirst) {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	return text
}
