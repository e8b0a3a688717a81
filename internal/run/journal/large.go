package journal

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// largeResult is the size from which the copies that gob makes of a result cost more than all else.
const largeResult = 1 << 20

// SetResult fills in Result. A large one is encoded only as the answer is written, straight into its frame.
func (a *Answer) SetResult(result *value.Dict) {
	if wire.LikelySize(result) < largeResult {
		a.Result = EncodeDict(result)
		return
	}
	a.large = result
	if a.LinesLeftOut = linesRepeatOutput(result); a.LinesLeftOut {
		a.large = result.Clone()
		a.large.Set("stdout_lines", nil) // which keeps its place among the keys
	}
}

// Data returns what SetResult was given.
func (a *Answer) Data() *value.Dict {
	result := DecodeDict(a.Result).Clone()
	if a.LinesLeftOut {
		result.Set("stdout_lines", value.From(strings.Split(result.Text("stdout"), "\n")))
	}
	return result
}

// linesRepeatOutput reports whether stdout_lines is just stdout, split at each newline.
func linesRepeatOutput(result *value.Dict) bool {
	output, isText := result.Get("stdout").(string)
	lines, isList := result.Get("stdout_lines").(*value.List)
	if !isText || !isList {
		return false
	}
	count := 0
	for line := range strings.SplitSeq(output, "\n") {
		if count == len(lines.Items) || lines.Items[count] != line {
			return false
		}
		count++
	}
	return count == len(lines.Items)
}

// addLarge has gob write a record with a stand-in for its result, and puts the result in that place. In gob's
// format, only the length of those bytes and that of the whole message depend on them.
func (f *framer) addLarge(r *record) error {
	result, standIn := r.Answer.large, []byte(rand.Text())
	r.Answer.large, r.Answer.Result = nil, standIn
	if err := f.encoder.Encode(r); err != nil {
		return err
	}
	message := bytes.Clone(f.frame[f.latest:])
	before, after, _ := bytes.Cut(afterGobLength(message), append([]byte{byte(len(standIn))}, standIn...))

	frame := wire.Reserve(f.frame[:f.latest], 2*gobLengthSize+len(message)+wire.LikelySize(result)+sealSize)
	frame = append(append(frame, make([]byte, gobLengthSize)...), before...)
	resultAt := len(frame)
	frame, _ = wire.Append(append(frame, make([]byte, gobLengthSize)...), result) // as in EncodeDict
	putGobLength(frame[resultAt:])
	frame = append(frame, after...)
	putGobLength(frame[f.latest:])
	f.frame = slices.Grow(frame, sealSize)
	return nil
}

// In gob, a length is one byte below 128, or else the negated count of the bytes that follow.
const gobLengthSize = 1 + 8

func afterGobLength(message []byte) []byte {
	return message[1+max(0, -int(int8(message[0]))):]
}

// putGobLength writes at the start of data how much of it follows.
func putGobLength(data []byte) {
	data[0] = 256 - 8
	binary.BigEndian.PutUint64(data[1:], uint64(len(data)-gobLengthSize))
}
