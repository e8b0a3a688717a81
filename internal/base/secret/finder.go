package secret

import (
	"slices"
	"strings"
)

const prefixSize = 4

// finder looks for all of its secrets in one pass, however many they are. The zero value is empty.
type finder struct {
	known map[string]bool
	// lengths holds those of the secrets that start with each prefix, in order. A shorter secret has the empty one.
	lengths map[string][]int
	starts  *[1 << 16]bool // by the first two bytes, so that most places cost no hashing
}

// expect prepares an empty finder for about so many secrets.
func (f *finder) expect(count int) {
	if f.known == nil && count > 0 {
		f.known, f.lengths, f.starts = make(map[string]bool, count), map[string][]int{}, new([1 << 16]bool)
	}
}

func (f *finder) add(secret string) {
	if secret == "" {
		return
	}
	f.expect(1)
	f.known[secret] = true
	prefix := ""
	if len(secret) >= prefixSize {
		prefix = secret[:prefixSize]
	}
	if at, found := slices.BinarySearch(f.lengths[prefix], len(secret)); !found {
		f.lengths[prefix] = slices.Insert(f.lengths[prefix], at, len(secret))
	}
	f.starts[pairAt(secret, 0)] = true
	for second := 0; len(secret) == 1 && second < 1<<8; second++ {
		f.starts[pairAt(secret, 0)|second] = true
	}
}

func pairAt(text string, at int) int {
	if at+1 == len(text) {
		return int(text[at]) << 8
	}
	return int(text[at])<<8 | int(text[at+1])
}

// longestAtStart returns the length of the longest secret that a text starts with, or zero.
func (f *finder) longestAtStart(text string) int {
	for _, prefix := range []string{text[:min(prefixSize, len(text))], ""} {
		for _, length := range slices.Backward(f.lengths[prefix]) {
			if length <= len(text) && f.known[text[:length]] {
				return length
			}
		}
	}
	return 0
}

// replace puts one placeholder for each run of secrets that overlap or touch.
func (f *finder) replace(text, placeholder string) string {
	if f.known == nil {
		return text
	}
	var out strings.Builder
	done, found := 0, false
	for at := range len(text) {
		if !f.starts[pairAt(text, at)] {
			continue
		}
		if length := f.longestAtStart(text[at:]); length > 0 {
			if !found || at > done {
				out.WriteString(text[done:at] + placeholder)
			}
			done, found = max(done, at+length), true
		}
	}
	if !found {
		return text
	}
	return out.String() + text[done:]
}
