package wire

import "slices"

// largeBuffer is the size from which the first use of memory costs more than the work done in it.
const largeBuffer = 1 << 20

// Reserve is slices.Grow, except that it leaves a large buffer's new pages untouched until they are filled.
func Reserve(buf []byte, n int) []byte {
	if n < largeBuffer || cap(buf)-len(buf) >= n {
		return slices.Grow(buf, n)
	}
	return append(make([]byte, 0, len(buf)+n), buf...)
}
