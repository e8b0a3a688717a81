// Package vault reads and writes Ansible Vault's formats 1.1 and 1.2.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// DefaultID labels a password that was given no label. Format 1.1 implies it.
const DefaultID = "default"

const (
	magic      = "$ANSIBLE_VAULT"
	cipherName = "AES256"
	keySize    = 32
	saltSize   = 32
	lineWidth  = 80
)

// IsEncrypted reports whether data starts with a vault header.
func IsEncrypted(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, []byte("\ufeff")), []byte(magic))
}

// ID returns the vault id in the header of encrypted data.
func ID(data []byte) (string, error) {
	e, err := parseEnvelope(data)
	return e.id, err
}

// An envelope is a header line and, in hex, three lines of hex.
type envelope struct {
	id                    string
	salt, mac, ciphertext []byte
}

func parseEnvelope(data []byte) (envelope, error) {
	if !IsEncrypted(data) {
		return envelope{}, errors.New("input is not vault encrypted data")
	}
	header, body, _ := bytes.Cut(data, []byte("\n"))
	fields := strings.Split(strings.TrimSpace(string(header)), ";")
	if len(fields) < 3 || strings.TrimSpace(fields[2]) != cipherName {
		return envelope{}, fmt.Errorf("the vault header must be %s;1.1;%s, on a line of its own", magic, cipherName)
	}
	e := envelope{id: DefaultID}
	if len(fields) > 3 {
		e.id = strings.TrimSpace(fields[3])
	}
	damaged := errors.New("Vault format error: the encrypted text is damaged or incomplete")
	inner, err := unhexLines(body)
	parts := bytes.Split(inner, []byte("\n"))
	if err != nil || len(parts) != 3 {
		return e, damaged
	}
	for i, field := range []*[]byte{&e.salt, &e.mac, &e.ciphertext} {
		if *field, err = unhex(parts[i]); err != nil {
			return e, damaged
		}
	}
	return e, nil
}

func (e envelope) format() []byte {
	out := []byte(magic + ";1.1;" + cipherName + "\n")
	if e.id != "" && e.id != DefaultID {
		out = []byte(magic + ";1.2;" + cipherName + ";" + e.id + "\n")
	}
	body := hex.AppendEncode(nil, hex.AppendEncode(fmt.Appendf(nil, "%x\n%x\n", e.salt, e.mac), e.ciphertext))
	out = slices.Grow(out, len(body)+len(body)/lineWidth+1)
	for line := range slices.Chunk(body, lineWidth) {
		out = append(append(out, line...), '\n')
	}
	return out
}

// keys is what a password and a salt give: the cipher's key, the HMAC's key and the counter.
type keys []byte

// crypt works in place.
func (k keys) crypt(text []byte) []byte {
	block, _ := aes.NewCipher(k[:keySize]) // Fails only on a key of the wrong size.
	cipher.NewCTR(block, k[2*keySize:]).XORKeyStream(text, text)
	return text
}

func (k keys) sign(ciphertext []byte) []byte {
	mac := hmac.New(sha256.New, k[keySize:2*keySize])
	mac.Write(ciphertext)
	return mac.Sum(nil)
}

// Seal encrypts plain under a password with the given salt. Keyring.Encrypt picks a random one.
func Seal(plain, password []byte, id string, salt []byte) ([]byte, error) {
	if strings.ContainsAny(id, ";\r\n") {
		return nil, fmt.Errorf("the vault id %q cannot hold a semicolon or a line break", id)
	}
	k := deriveKeys(string(password), string(salt))
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	ciphertext := k.crypt(slices.Concat(plain, bytes.Repeat([]byte{byte(padding)}, padding)))
	return envelope{id: id, salt: salt, mac: k.sign(ciphertext), ciphertext: ciphertext}.format(), nil
}

// open returns the plaintext, if the keys are the right ones. That uses up the envelope.
func (e envelope) open(k keys) ([]byte, bool) {
	if len(e.ciphertext) == 0 || !hmac.Equal(k.sign(e.ciphertext), e.mac) {
		return nil, false
	}
	padded := k.crypt(e.ciphertext)
	padding := int(padded[len(padded)-1])
	if padding == 0 || padding > min(aes.BlockSize, len(padded)) {
		return nil, false
	}
	return padded[:len(padded)-padding], true
}
