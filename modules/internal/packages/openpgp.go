package packages

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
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

// fingerprints lists the keys and subkeys of a keyring, binary or armored. It stops at what it cannot read.
func fingerprints(keyring string) []fingerprint {
	const publicKey, publicSubkey = 6, 14
	var found []fingerprint
	for data := dearmor(keyring); len(data) > 0; {
		tag, body, rest := cutPacket(data)
		if data = rest; tag != publicKey && tag != publicSubkey || len(body) == 0 {
			continue
		}
		switch body[0] { // RFC 9580, section 5.5.4
		case 4:
			sum := sha1.Sum(append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(len(body))), body...))
			found = append(found, fingerprint(fmt.Sprintf("%X", sum)))
		case 6:
			sum := sha256.Sum256(append(binary.BigEndian.AppendUint32([]byte{0x9b}, uint32(len(body))), body...))
			found = append(found, fingerprint(fmt.Sprintf("%X", sum)))
		}
	}
	return found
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
	case header[1] < 192:
		start, size = 2, int(header[1])
	case header[1] < 224:
		start, size = 3, int(header[1]-192)<<8+int(header[2])+192
	default:
		start, size = 6, int(binary.BigEndian.Uint32(header[2:]))
	}
	if start+size > len(data) {
		return 0, nil, nil
	}
	return tag, data[start : start+size], data[start+size:]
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
