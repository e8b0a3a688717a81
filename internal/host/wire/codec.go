package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"unsafe"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Limits on one frame's values. With maxFrame they bound the memory that a host can make us use.
const (
	maxDepth  = 256
	maxValues = 1 << 23
	maxDigits = 1 << 14
)

// A value is one of these bytes followed by its content.
const (
	tagNone byte = iota
	tagFalse
	tagTrue
	tagInt
	tagBigInt
	tagFloat
	tagString
	tagList
	tagDict
)

// ErrMalformed reports bytes that break the protocol.
var ErrMalformed = errors.New("malformed frame")

// encoder builds a payload. After a failure, err is set and buf is useless.
type encoder struct {
	buf []byte
	err error
}

func (e *encoder) int(n int) { e.buf = binary.AppendVarint(e.buf, int64(n)) }

func (e *encoder) bool(b bool) {
	if b {
		e.int(1)
	} else {
		e.int(0)
	}
}

func (e *encoder) string(s string) {
	if needed := len(s) + binary.MaxVarintLen64; cap(e.buf)-len(e.buf) < needed {
		e.buf = Reserve(e.buf, max(needed, len(e.buf))) // append would add only a quarter to a large one
	}
	e.int(len(s))
	e.buf = append(e.buf, s...)
}

func (e *encoder) tag(tag byte) { e.buf = append(e.buf, tag) }

// value keeps only the kinds that JSON has, as that is how Ansible's arguments and results travel.
func (e *encoder) value(v any, depth int) {
	if depth > maxDepth {
		e.err = fmt.Errorf("a value is nested more than %d deep", maxDepth)
	}
	if e.err != nil {
		return
	}
	switch v := v.(type) {
	case nil:
		e.tag(tagNone)
	case bool:
		if v {
			e.tag(tagTrue)
		} else {
			e.tag(tagFalse)
		}
	case int:
		e.tag(tagInt)
		e.int(v)
	case *big.Int:
		e.tag(tagBigInt)
		e.string(v.String())
	case float64:
		e.tag(tagFloat)
		e.int(int(math.Float64bits(v)))
	case string:
		e.tag(tagString)
		e.string(v)
	case value.Bytes:
		e.value(string(v), depth)
	case value.Time:
		e.value(v.ISO("T"), depth)
	case *value.List, value.Tuple:
		items, _ := value.Items(v)
		e.tag(tagList)
		e.int(len(items))
		for _, item := range items {
			e.value(item, depth+1)
		}
	case *value.Dict:
		e.tag(tagDict)
		e.int(v.Len())
		for _, entry := range v.Entries() {
			e.value(entry.Key, depth+1)
			e.value(entry.Value, depth+1)
		}
	default:
		e.err = fmt.Errorf("a value of type %s cannot be sent to a host", value.TypeName(v))
	}
}

// decoder reads a payload. After a failure, bad is set and every method returns a zero value.
type decoder struct {
	rest   []byte
	values int
	bad    bool

	ownsPayload bool // nothing will change its bytes, so a large string needs no copy
}

func (d *decoder) fail() { d.rest, d.bad = nil, true }

// finish reports whether the payload was well formed, and read to its end.
func (d *decoder) finish() error {
	if d.bad || len(d.rest) > 0 {
		return ErrMalformed
	}
	return nil
}

func (d *decoder) int() int {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return int(n)
}

func (d *decoder) bool() bool { return d.int() != 0 }

// length reads the number of things that follow, each of which takes at least a byte.
func (d *decoder) length() int {
	n := d.int()
	if n < 0 || n > len(d.rest) {
		d.fail()
		return 0
	}
	return n
}

// count is length for things that each take memory of their own.
func (d *decoder) count() int {
	n := d.length()
	if d.values += n; d.values > maxValues {
		d.fail()
		return 0
	}
	return n
}

func (d *decoder) bytes() []byte {
	n := d.length()
	data := d.rest[:n]
	d.rest = d.rest[n:]
	return data
}

func (d *decoder) string() string {
	data := d.bytes()
	if d.ownsPayload && len(data) >= largeBuffer {
		return unsafe.String(&data[0], len(data))
	}
	return string(data)
}

func (d *decoder) value(depth int) any {
	if len(d.rest) == 0 || depth > maxDepth {
		d.fail()
		return nil
	}
	tag := d.rest[0]
	d.rest = d.rest[1:]
	switch tag {
	case tagNone:
		return nil
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagInt:
		return d.int()
	case tagBigInt:
		if digits := d.string(); len(digits) <= maxDigits {
			if n, ok := new(big.Int).SetString(digits, 10); ok {
				return value.Int(n)
			}
		}
	case tagFloat:
		return math.Float64frombits(uint64(d.int()))
	case tagString:
		return d.string()
	case tagList:
		items := make([]any, d.count())
		for i := range items {
			items[i] = d.value(depth + 1)
		}
		return value.NewList(items...)
	case tagDict:
		n := d.count()
		dict := value.NewDict(n)
		for range n {
			dict.Set(d.value(depth+1), d.value(depth+1))
		}
		return dict
	}
	d.fail()
	return nil
}

func (d *decoder) dict() *value.Dict {
	dict, ok := d.value(0).(*value.Dict)
	if !ok {
		d.fail()
	}
	return dict
}

// Marshal encodes a value as it would travel. Journals store this encoding, so it must stay readable.
func Marshal(v any) ([]byte, error) { return Append(nil, v) }

// Append is Marshal onto the end of a buffer.
func Append(buf []byte, v any) ([]byte, error) {
	e := encoder{buf: Reserve(buf, LikelySize(v))}
	if e.value(v, 0); e.err != nil {
		return buf, e.err
	}
	return e.buf, nil
}

// LikelySize is enough for the texts, lines and diffs of a result, so that large ones are not copied as the buffer grows.
func LikelySize(v any) int {
	const deepestDiff = 3 // a text, in a mapping, in a list, in the result
	return likelySize(v, deepestDiff)
}

func likelySize(v any, depth int) int {
	size := 4
	switch v := v.(type) {
	case string:
		size += len(v)
	case *value.Dict:
		for i := 0; depth > 0 && i < v.Len(); i++ {
			entry := v.Entries()[i]
			size += likelySize(entry.Key, 0) + likelySize(entry.Value, depth-1) + binary.MaxVarintLen64
		}
	default:
		items, _ := value.Items(v)
		for i := 0; depth > 0 && i < len(items); i++ {
			size += likelySize(items[i], depth-1)
		}
	}
	return size
}

// Unmarshal undoes Marshal.
func Unmarshal(data []byte) (any, error) {
	d := &decoder{rest: data}
	v := d.value(0)
	return v, d.finish()
}
