package vault

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
)

// unhexLines passes over white space.
func unhexLines(text []byte) ([]byte, error) {
	decoded, size := make([]byte, len(text)/2), 0
	for line := range bytes.Lines(text) {
		n, err := decodeHex(decoded[size:], bytes.TrimSpace(line))
		if err != nil {
			return unhex(bytes.Join(bytes.Fields(text), nil)) // it may have been folded anywhere
		}
		size += n
	}
	return decoded[:size], nil
}

// unhex decodes in place.
func unhex(digits []byte) ([]byte, error) {
	n, err := decodeHex(digits, digits)
	return digits[:n], err
}

// decodeHex is hex.Decode, but takes lower-case digits eight at a time. A vault has six of them for each byte of its text.
func decodeHex(to, digits []byte) (int, error) {
	const eachByte = 0x0101010101010101
	done := 0
	for ; len(digits) >= 8; digits, done = digits[8:], done+4 {
		word := binary.LittleEndian.Uint64(digits)
		nibbles := (word&(0x0f*eachByte) + (word>>6&eachByte)*9) & (0x0f * eachByte)
		letters := (nibbles + 6*eachByte) >> 4 & eachByte
		if word != nibbles+'0'*eachByte+letters*('a'-'0'-10) { // they do not spell it
			break
		}
		pairs := (nibbles<<4 | nibbles>>8) & 0x00ff00ff00ff00ff
		halves := (pairs | pairs>>8) & 0x0000ffff0000ffff
		binary.LittleEndian.PutUint32(to[done:], uint32(halves|halves>>16))
	}
	n, err := hex.Decode(to[done:], digits)
	return done + n, err
}
