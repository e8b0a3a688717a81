package agentbin

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPackedAgentKnowsItsProgram(t *testing.T) {
	program := bytes.Repeat([]byte("program"), 1000)
	agent := parse(compress(program, gzip.BestCompression).Gzip)
	require.NotNil(t, agent)
	assert.Equal(t, hashOf(program), agent.Hash)
	assert.Equal(t, len(program), agent.Size())
	assert.Equal(t, string(program), agent.Plain())
}
