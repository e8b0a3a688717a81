package console

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/content/config"
)

func TestTransfersHaveALineEach(t *testing.T) {
	transfers := New(io.Discard, io.Discard, config.Defaults()).Transfers(true)
	defer transfers.Close()
	progress, _ := transfers.Start("community.general")
	_, done := transfers.Start("a.finished")
	transfers.Start("a.waiting")
	transfers.Start("a.last")
	progress(2<<20, 4<<20)
	done()
	assert.Equal(t, []Span{
		{Cyan, "  community.general  [=======       ]  50% 2/4 MiB"}, {Cyan, "  a.waiting        "}, {Cyan, "  and 1 more"},
	}, transfers.lines(50, 6))
}
