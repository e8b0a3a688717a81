package value

import (
	"encoding/binary"
	"unicode/utf8"
)

// TextLength is Python's len() of a text. Python knows it at once, so playbooks ask it freely, on
// every host, of a text that lists every host. Skipping ASCII keeps that cheap.
func TextLength(text string) int {
	ascii := ASCIIPrefix(text)
	return ascii + utf8.RuneCountInString(text[ascii:])
}

// ASCIIPrefix returns how many bytes at the start of text are ASCII.
func ASCIIPrefix(text string) int {
	const blockSize, highBits = 32, 0x8080808080808080
	order, rest := binary.LittleEndian, []byte(text)
	for len(rest) >= blockSize && (order.Uint64(rest)|order.Uint64(rest[8:])|order.Uint64(rest[16:])|order.Uint64(rest[24:]))&highBits == 0 {
		rest = rest[blockSize:]
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}
