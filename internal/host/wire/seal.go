package wire

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Seal is one end's key for encrypting a stream that passes through sudo, whose log_input and
// log_output would record every argument, file and result. Only public halves travel, in the
// agent's command line and greeting, so it costs no round trip and no record reveals the key.
// It guards against recording alone: SSH guards the stream against change.
type Seal struct{ key *ecdh.PrivateKey }

// NewSeal returns a key for one stream.
func NewSeal() (*Seal, error) {
	key, err := ecdh.X25519().GenerateKey(rand.Reader)
	return &Seal{key}, err
}

// Public returns the word that the other end needs.
func (s *Seal) Public() string { return hex.EncodeToString(s.key.PublicKey().Bytes()) }

// Wrap encrypts a stream to the end whose Public is peer.
func (s *Seal) Wrap(peer string, r io.Reader, w io.Writer) (io.Reader, io.Writer, error) {
	encoded, _ := hex.DecodeString(peer) // what is no key has the wrong length
	public, err := ecdh.X25519().NewPublicKey(encoded)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	secret, err := s.key.ECDH(public)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	in, err := keyStream(secret, peer)
	if err != nil {
		return nil, nil, err
	}
	out, err := keyStream(secret, s.Public())
	return cipher.StreamReader{S: in, R: r}, cipher.StreamWriter{S: out, W: w}, err
}

// keyStream gives each sender a key of its own, which is used once and so needs no nonce.
func keyStream(secret []byte, sender string) (cipher.Stream, error) {
	const keySize = 32
	key, err := hkdf.Key(sha256.New, secret, nil, sender, keySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewCTR(block, make([]byte, aes.BlockSize)), nil
}
