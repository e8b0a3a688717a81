// Package random is Python's random.Random, so that a seed gives the numbers that Ansible gives.
package random

import (
	cryptorand "crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
)

// The size and the middle offset of MT19937's state.
const stateSize, middle = 624, 397

// Source gives random numbers. A seeded one is not safe for concurrent use.
type Source struct {
	state []uint32 // nil for the operating system's generator
	index int
}

// System returns a source that cannot be predicted.
func System() *Source { return &Source{} }

// New returns a Mersenne Twister seeded with a number or text, or System for nil.
func New(seed any) (*Source, error) {
	n := new(big.Int)
	switch seed := seed.(type) {
	case nil:
		return System(), nil
	case int:
		n.SetInt64(int64(seed))
	case *big.Int:
		n.Set(seed)
	case bool, float64:
		f, _ := value.Float(seed)
		n.SetUint64(hashFloat(f))
	case string:
		digest := sha512.Sum512([]byte(seed))
		n.SetBytes(append([]byte(seed), digest[:]...))
	default:
		return nil, fmt.Errorf("a seed must be a number or a string, not %s", value.TypeName(seed))
	}
	var key []uint32
	for word := range slices.Chunk(n.FillBytes(make([]byte, 4*max(1, (n.BitLen()+31)/32))), 4) {
		key = append(key, binary.BigEndian.Uint32(word))
	}
	slices.Reverse(key)
	return seeded(key), nil
}

// hashFloat is Python's hash of a float: its exact value modulo 2**61 - 1.
func hashFloat(f float64) uint64 {
	exact := new(big.Rat).SetFloat64(f)
	if exact == nil {
		return 0
	}
	modulus := big.NewInt(1<<61 - 1)
	h := new(big.Int).ModInverse(exact.Denom(), modulus)
	return uint64(h.Rem(h.Mul(h, exact.Num()), modulus).Int64())
}

// seeded is the init_by_array of Matsumoto and Nishimura.
func seeded(key []uint32) *Source {
	state := make([]uint32, stateSize)
	mixed := func(i int) uint32 { return state[i-1] ^ state[i-1]>>30 }
	state[0] = 19650218
	for i := 1; i < stateSize; i++ {
		state[i] = 1812433253*mixed(i) + uint32(i)
	}
	i := 1
	advance := func() {
		if i++; i == stateSize {
			state[0], i = state[stateSize-1], 1
		}
	}
	for k := range max(stateSize, len(key)) {
		j := k % len(key)
		state[i] = (state[i] ^ mixed(i)*1664525) + key[j] + uint32(j)
		advance()
	}
	for range stateSize - 1 {
		state[i] = (state[i] ^ mixed(i)*1566083941) - uint32(i)
		advance()
	}
	state[0] = 1 << 31
	return &Source{state: state}
}

func (s *Source) word() uint32 {
	if s.state == nil {
		var b [4]byte
		cryptorand.Read(b[:])
		return binary.BigEndian.Uint32(b[:])
	}
	i := s.index
	s.index = (i + 1) % stateSize
	y := s.state[i]&(1<<31) | s.state[s.index]&(1<<31-1)
	y = s.state[(i+middle)%stateSize] ^ y>>1 ^ (y&1)*0x9908b0df
	s.state[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// BelowBig returns a number from 0 up to but not including limit, which must be positive.
func (s *Source) BelowBig(limit *big.Int) *big.Int {
	for bits := limit.BitLen(); ; {
		n := new(big.Int)
		for done := 0; done < bits; done += 32 {
			word := big.NewInt(int64(s.word() >> max(0, done+32-bits)))
			n.Or(n, word.Lsh(word, uint(done)))
		}
		if n.Cmp(limit) < 0 {
			return n
		}
	}
}

// Below is BelowBig for an int. It is the index that random.choice picks.
func (s *Source) Below(limit int) int { return int(s.BelowBig(big.NewInt(int64(limit))).Int64()) }

// Text returns length characters of alphabet, which must not be empty.
func (s *Source) Text(alphabet string, length int) string {
	choices, text := []rune(alphabet), make([]rune, length)
	for i := range text {
		text[i] = choices[s.Below(len(choices))]
	}
	return string(text)
}

// Shuffle reorders items in place.
func (s *Source) Shuffle(items []any) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
