package agentbin

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompressTightlyWithAndWithoutGzip(t *testing.T) {
	program := bytes.Repeat([]byte("program"), 1000)
	for _, path := range []string{os.Getenv("PATH"), t.TempDir()} {
		t.Setenv("PATH", path)
		agent := parse(compressTightly(program).Compressed)
		require.NotNil(t, agent)
		assert.Equal(t, hashOf(program), agent.Hash)
		assert.Equal(t, len(program), agent.Size())
		plain, err := agent.Plain()
		require.NoError(t, err)
		unpacked, err := io.ReadAll(plain)
		require.NoError(t, err)
		assert.Equal(t, program, unpacked)
	}
}

func TestCheckSize(t *testing.T) {
	filler := strings.Repeat("x", SizeLimit)
	assert.NoError(t, (&Agent{Compressed: filler[1:]}).CheckSize())
	assert.ErrorContains(t, (&Agent{Compressed: filler}).CheckSize(), "must stay under 4000000")
}
