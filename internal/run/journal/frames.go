package journal

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
)

// After its heading, a journal is a row of frames. Each is its length, that length's complement, and what one
// write added: a byte that says whether a stream of gob starts here, and records. AES-GCM seals that, and ties
// it to its offset.
const (
	frameHeader = 8
	sealSize    = 28 // a nonce and a tag
	maxFrame    = 1<<32 - 1

	streamGoesOn, streamStarts = 0, 1
)

var errTooLarge = errors.New("a result is larger than 4 GiB")

func newCipher(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func offsetBytes(offset int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(offset)) }

// framer gathers records until they are sealed.
type framer struct {
	frame   []byte // room for the header, and then the records
	latest  int    // where in frame the latest message of gob starts
	encoder *gob.Encoder
}

// Write keeps room for the seal too, so that a large result is not copied again.
func (f *framer) Write(encoded []byte) (int, error) {
	f.latest = len(f.frame)
	f.frame = append(slices.Grow(f.frame, len(encoded)+sealSize), encoded...)
	return len(encoded), nil
}

func (f *framer) add(r *record) error {
	if f.encoder == nil {
		f.encoder = gob.NewEncoder(f)
		f.frame = append(make([]byte, frameHeader), streamStarts)
	} else if len(f.frame) == frameHeader {
		f.frame = append(f.frame, streamGoesOn)
	}
	if r.Answer != nil && r.Answer.large != nil {
		return f.addLarge(r)
	}
	return f.encoder.Encode(r)
}

// seal returns the frame of what was added, which is valid until more is.
func (f *framer) seal(aead cipher.AEAD, offset int64) ([]byte, error) {
	header, plain := f.frame[:frameHeader], f.frame[frameHeader:]
	length := len(plain) + sealSize
	if length > maxFrame {
		return nil, errTooLarge
	}
	binary.BigEndian.PutUint32(header, uint32(length))
	binary.BigEndian.PutUint32(header[4:], ^uint32(length))
	f.frame = header
	return aead.Seal(header, nil, plain, offsetBytes(offset)), nil
}

// openFrame returns the content of the frame at an offset, and where the next starts. It is nil if none is whole there.
func openFrame(aead cipher.AEAD, data []byte, offset int) (plain []byte, next int) {
	rest := data[offset:]
	if len(rest) < frameHeader {
		return nil, 0
	}
	length := binary.BigEndian.Uint32(rest)
	if ^length != binary.BigEndian.Uint32(rest[4:]) || int(length) > len(rest)-frameHeader {
		return nil, 0
	}
	plain, _ = aead.Open(nil, nil, rest[frameHeader:frameHeader+int(length)], offsetBytes(int64(offset)))
	return plain, offset + frameHeader + int(length)
}

// readFrames calls visit for each record from an offset on, and returns where the last whole frame ends.
// One that is torn may follow it, and no other.
func readFrames(aead cipher.AEAD, data []byte, offset int, visit func(*record)) (end int, err error) {
	var stream bytes.Buffer
	decoder := gob.NewDecoder(&stream)
	for {
		plain, next := openFrame(aead, data, offset)
		if len(plain) == 0 {
			break
		}
		if plain[0] == streamStarts {
			decoder = gob.NewDecoder(&stream)
		}
		for stream.Write(plain[1:]); stream.Len() > 0; {
			r := new(record)
			if err := decoder.Decode(r); err != nil && !errors.Is(err, io.EOF) {
				return 0, fmt.Errorf("a record at byte %d cannot be read: %w", offset, err)
			}
			visit(r)
		}
		offset = next
	}
	for later := offset + 1; later < len(data); later++ {
		if plain, _ := openFrame(aead, data, later); plain != nil {
			return 0, fmt.Errorf("it is damaged at byte %d", offset)
		}
	}
	return offset, nil
}
