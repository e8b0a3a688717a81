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
	// longestFirst holds the same texts in the order that Hide needs. It is nil after an addition.
	longestFirst []string
}

// Add remembers text, and each of its lines, since a message may quote only some.
func (s *Secrets) Add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortestSecret && line != "---" && !s.texts[line] {
			s.texts[line], s.longestFirst = true, nil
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

// addVaultedFile is AddValue for a file that is encrypted as a whole. Such a file holds plain
// settings too, and to mask "root" or 22 everywhere would garble messages and give the value away.
func (s *Secrets) addVaultedFile(v any) {
	if items, isList := value.Items(v); isList {
		for _, item := range items {
			s.addVaultedFile(item)
		}
	} else if settings, isMapping := v.(*value.Dict); isMapping {
		for name, setting := range settings.All() {
			if !isPlainSetting(name, setting) {
				s.addVaultedFile(setting)
			}
		}
	} else {
		s.AddValue(v)
	}
}

// plainSettings are the last words of names that say who, where or how, and never hold a password.
var plainSettings = []string{
	"user", "username", "owner", "group", "uid", "gid", "name", "host", "hostname", "port",
	"db", "database", "env", "environment", "state", "mode", "method", "connection",
}

// isPlainSetting reports whether a name is among plainSettings, and its value a short word or number.
func isPlainSetting(name string, v any) bool {
	const longestWord, longestNumber = 10, 5
	if !slices.Contains(plainSettings, name[strings.LastIndexByte(name, '_')+1:]) {
		return false
	}
	text := value.Str(v)
	return len(text) <= longestWord && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == "" ||
		len(text) <= longestNumber && strings.Trim(text, "0123456789") == ""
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
	if s.longestFirst == nil {
		s.longestFirst = slices.SortedFunc(maps.Keys(s.texts), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	}
	for _, secret := range s.longestFirst {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	return text
}
