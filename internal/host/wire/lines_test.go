package wire

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLinesCrossWhole(t *testing.T) {
	var got []string
	stdout, stderr, finish := SendLines(ReceiveLines(func(line string, isStderr bool) { got = append(got, fmt.Sprint(isStderr, " ", line)) }))
	long := strings.Repeat("x", maxLine)
	for _, write := range []struct {
		to   io.Writer
		text string
	}{{stdout, "o"}, {stderr, "bad\n"}, {stdout, "ne\r"}, {stdout, "\n\n10%\r20%\n"}, {stdout, long + "y"}} {
		_, _ = io.WriteString(write.to, write.text)
	}
	finish()
	assert.Equal(t, []string{"true bad", "false one", "false ", "false 10%", "false 20%", "false " + long, "false y"}, got)
}
