package sys

import (
	"fmt"
	"strings"
)

const (
	// MaxOutput is the most that is kept of what one program prints, on both streams together.
	MaxOutput = 256 << 20
	// Past MaxOutput a program is still left to finish, unless it prints this much and so seems endless.
	maxDiscardedOutput = 4 << 30
	// Output is kept in blocks, as one growing buffer would hold several times its size.
	outputBlock = 1 << 20
)

// ErrTooMuchOutput is the error of a program that printed more than MaxOutput.
var ErrTooMuchOutput = fmt.Errorf("the command printed more than the limit of %d MiB: send its output to a file", MaxOutput>>20)

// output collects a program's standard output and error.
type output struct {
	blocks [2][][]byte
	size   int64
}

func (o *output) add(stream int, data []byte) {
	if o.size += int64(len(data)); o.size > MaxOutput {
		o.blocks = [2][][]byte{}
		return
	}
	blocks := o.blocks[stream]
	if len(blocks) == 0 {
		blocks = append(blocks, nil)
	} else if len(blocks[len(blocks)-1])+len(data) > outputBlock {
		blocks = append(blocks, make([]byte, 0, outputBlock))
	}
	blocks[len(blocks)-1] = append(blocks[len(blocks)-1], data...)
	o.blocks[stream] = blocks
}

func (o *output) text(stream int) string {
	size := 0
	for _, block := range o.blocks[stream] {
		size += len(block)
	}
	var text strings.Builder
	text.Grow(size)
	for _, block := range o.blocks[stream] {
		text.Write(block)
	}
	return text.String()
}
