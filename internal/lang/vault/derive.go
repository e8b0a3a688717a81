package vault

import (
	"crypto/aes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding"
	"encoding/binary"
	"hash"
)

const (
	iterations  = 10000
	derivedSize = 2*keySize + aes.BlockSize
	chains      = (derivedSize + sha256.Size - 1) / sha256.Size
)

// deriveKeys is PBKDF2 with HMAC-SHA256. Every file and value has a salt of its own, so this is nearly all that a
// vault costs. It is quicker than crypto/pbkdf2 because each message is padded once, and because the chains take turns,
// which lets the processor overlap them.
func deriveKeys(password, salt string) keys {
	inner, outer := keyedState(password, 0x36), keyedState(password, 0x5c)
	var all [chains]chain
	derived := make(keys, 0, chains*sha256.Size)
	for i := range all {
		mac := hmac.New(sha256.New, []byte(password))
		mac.Write(binary.BigEndian.AppendUint32([]byte(salt), uint32(i+1)))
		derived = mac.Sum(derived)
		all[i].start(derived[i*sha256.Size:])
	}
	for range iterations - 1 {
		for _, state := range [][]byte{inner, outer} {
			for i := range all {
				all[i].compress(state)
			}
			for i := range all {
				all[i].takeDigest()
			}
		}
		for i := range all {
			sum := derived[i*sha256.Size:][:sha256.Size]
			subtle.XORBytes(sum, sum, all[i].block[:])
		}
	}
	return derived[:derivedSize]
}

// resumableHash is what crypto/sha256 gives. Its saved state has the digest of the whole blocks so far at digestOffset.
type resumableHash interface {
	hash.Hash
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

const digestOffset = 4

// keyedState returns the state of SHA-256 after HMAC's key, masked by pad.
func keyedState(password string, pad byte) []byte {
	var key [sha256.BlockSize]byte
	if len(password) > len(key) {
		digest := sha256.Sum256([]byte(password))
		password = string(digest[:])
	}
	copy(key[:], password)
	for i := range key {
		key[i] ^= pad
	}
	h := sha256.New().(resumableHash)
	h.Write(key[:])
	state, _ := h.AppendBinary(nil) // never fails
	return state
}

// A chain hashes its own last digest, again and again.
type chain struct {
	hash  resumableHash
	block [sha256.BlockSize]byte // the digest, with the padding of a message that began with a key
	saved []byte
}

func (c *chain) start(digest []byte) {
	c.hash = sha256.New().(resumableHash)
	copy(c.block[:], digest)
	c.block[sha256.Size] = 0x80
	binary.BigEndian.PutUint64(c.block[sha256.BlockSize-8:], 8*(sha256.BlockSize+sha256.Size))
}

func (c *chain) compress(state []byte) {
	_ = c.hash.UnmarshalBinary(state) // it is the hash's own
	c.hash.Write(c.block[:])
}

func (c *chain) takeDigest() {
	c.saved, _ = c.hash.AppendBinary(c.saved[:0])
	copy(c.block[:sha256.Size], c.saved[digestOffset:])
}
