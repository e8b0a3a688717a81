package packages

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

const armorHeader = "-----BEGIN PGP PUBLIC KEY BLOCK-----"

// fingerprint identifies an OpenPGP key, in upper-case hex.
type fingerprint string

// id returns the key's long ID, which version 4 takes from the fingerprint's end and version 6 from its start.
func (f fingerprint) id() string {
	if len(f) > 2*sha1.Size {
		return string(f[:16])
	}
	return string(f[len(f)-16:])
}

// is reports whether a fingerprint or an ID, long or short, names this key.
func (f fingerprint) is(id string) bool { return string(f) == id || strings.HasSuffix(f.id(), id) }

// normalKeyID returns an ID or fingerprint as plain upper-case hex, and whether it is one.
func normalKeyID(text string) (string, bool) {
	id := strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "0X")
	_, err := hex.DecodeString(id)
	return id, err == nil && len(id) >= 8
}

func fingerprints(keyring string) []fingerprint {
	return value.Map(publicKeys(keyring), func(key *publicKey) fingerprint { return key.fingerprint })
}

// publicKeys lists the keys and subkeys of a keyring, binary or armored. It stops at what it cannot read.
func publicKeys(keyring string) (found []*publicKey) {
	const signature, primaryKey, subkey = 2, 6, 14
	var primary, last *publicKey
	for data := dearmor(keyring); len(data) > 0; {
		tag, body, rest := cutPacket(data)
		switch data = rest; {
		case tag == signature && last != nil:
			last.noteSignature(body)
		case tag == primaryKey:
			primary = readKey(body, nil)
			found, last = append(found, primary), primary
		case tag == subkey:
			last = readKey(body, primary)
			found = append(found, last)
		}
	}
	return slices.DeleteFunc(found, func(key *publicKey) bool { return key == nil })
}

// readKey returns nil for a packet of an unknown version (RFC 9580, section 5.5.4).
func readKey(body []byte, primary *publicKey) *publicKey {
	var sum any
	switch {
	case bytes.HasPrefix(body, []byte{4}):
		sum = sha1.Sum(append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(len(body))), body...))
	case bytes.HasPrefix(body, []byte{6}):
		sum = sha256.Sum256(append(binary.BigEndian.AppendUint32([]byte{0x9b}, uint32(len(body))), body...))
	default:
		return nil
	}
	return &publicKey{fingerprint: fingerprint(fmt.Sprintf("%X", sum)), primary: primary, created: seconds(body[1:])}
}

// cutPacket splits off the first packet (RFC 9580, section 4.2). All is empty if it is malformed.
func cutPacket(data []byte) (tag byte, body, rest []byte) {
	var header [6]byte
	copy(header[:], data)
	var start, size int
	switch tag = header[0] & 0x3f; {
	case header[0]&0x80 == 0:
		return 0, nil, nil
	case header[0]&0x40 == 0: // the legacy format
		start, tag = 1+1<<(tag&3), tag>>2
		for _, b := range header[1:min(start, 5)] {
			size = size<<8 | int(b)
		}
	default:
		start, size = readLength(header[1:])
		start++
	}
	if start+size > len(data) {
		return 0, nil, nil
	}
	return tag, data[start : start+size], data[start+size:]
}

// readLength returns the length with which data starts, and how many bytes spell it.
func readLength(data []byte) (width, size int) {
	var field [5]byte
	switch copy(field[:], data); {
	case field[0] < 192:
		return 1, int(field[0])
	case field[0] < 255:
		return 2, int(field[0]-192)<<8 + int(field[1]) + 192
	}
	return 5, int(binary.BigEndian.Uint32(field[1:]))
}

func dearmor(keyring string) []byte {
	blocks := strings.Split(keyring, armorHeader)[1:]
	if len(blocks) == 0 {
		return []byte(keyring)
	}
	var data []byte
	for _, block := range blocks {
		block, _, _ = strings.Cut(block, "-----END")
		var encoded strings.Builder
		for line := range strings.Lines(block) {
			isChecksum := len(strings.TrimSpace(line)) == 5 && strings.TrimSpace(line)[0] == '='
			if !strings.Contains(line, ":") && !isChecksum {
				encoded.WriteString(strings.TrimSpace(line))
			}
		}
		data, _ = base64.StdEncoding.AppendDecode(data, []byte(encoded.String()))
	}
	return data
}
