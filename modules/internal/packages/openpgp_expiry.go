package packages

import (
	"encoding/binary"
	"fmt"
	"time"
)

// publicKey is a key or a subkey of a keyring.
type publicKey struct {
	fingerprint
	primary *publicKey // nil but for a subkey
	// Times are in seconds. The owner's latest signature says how long the key lives; 0 is for ever.
	created, signed, lifetime int64
}

func (k *publicKey) hasExpired() bool {
	return k.lifetime > 0 && k.created+k.lifetime <= time.Now().Unix() || k.primary != nil && k.primary.hasExpired()
}

// noteSignature takes the lifetime from a signature packet that follows the key (RFC 9580, section 5.2.3).
// It is not verified: the answer only decides whether apt-key is given the key again.
func (k *publicKey) noteSignature(body []byte) {
	const firstCertification, lastCertification, subkeyBinding, directKey = 0x10, 0x13, 0x18, 0x1f
	const creationTime, keyLifetime, issuerID, issuerFingerprint = 2, 9, 16, 33
	if len(body) < 4 || body[0] != 4 { // apt-key's GnuPG reads no later version
		return
	}
	if kind := body[1]; (kind < firstCertification || kind > lastCertification) && kind != subkeyBinding && kind != directKey {
		return
	}
	hashed, rest := cutSubpackets(body[4:])
	unhashed, _ := cutSubpackets(rest)
	byOwner := k.primary != nil
	for _, issuer := range [][]byte{hashed[issuerFingerprint], hashed[issuerID], unhashed[issuerID]} {
		byOwner = byOwner || len(issuer) >= 8 && k.is(fmt.Sprintf("%X", issuer[len(issuer)-8:]))
	}
	if signed := seconds(hashed[creationTime]); byOwner && signed >= k.signed {
		k.signed, k.lifetime = signed, seconds(hashed[keyLifetime])
	}
}

// cutSubpackets splits off one of a signature's two areas, and returns its subpackets by type.
func cutSubpackets(data []byte) (byType map[byte][]byte, rest []byte) {
	if len(data) < 2 || len(data) < 2+int(binary.BigEndian.Uint16(data)) {
		return nil, nil
	}
	end := 2 + int(binary.BigEndian.Uint16(data))
	byType = map[byte][]byte{}
	for area := data[2:end]; len(area) > 0; {
		start, size := readLength(area)
		if size <= 0 || size > len(area)-start {
			break
		}
		const critical = 0x80
		byType[area[start]&^critical] = area[start+1 : start+size]
		area = area[start+size:]
	}
	return byType, data[end:]
}

// seconds reads a time, and is 0 if there is none.
func seconds(field []byte) int64 {
	if len(field) < 4 {
		return 0
	}
	return int64(binary.BigEndian.Uint32(field))
}
