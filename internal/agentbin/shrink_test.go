package agentbin

import (
	"bytes"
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
		agent := parse(compressTightly(program).Gzip)
		require.NotNil(t, agent)
		assert.Equal(t, hashOf(program), agent.Hash)
		assert.Equal(t, len(program), agent.Size())
		assert.Equal(t, string(program), agent.Plain())
	}
}

func TestCheckSize(t *testing.T) {
	filler := strings.Repeat("x", SizeLimit)
	assert.NoError(t, (&Agent{Gzip: filler[1:]}).CheckSize())
	assert.ErrorContains(t, (&Agent{Gzip: filler}).CheckSize(), "must stay under 4000000")
}
