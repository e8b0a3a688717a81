package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agent.zst")
	require.NoError(t, os.WriteFile(path, make([]byte, sizeLimit-1), 0o644))
	assert.NoError(t, checkSize(path))
	require.NoError(t, os.Truncate(path, sizeLimit))
	assert.ErrorContains(t, checkSize(path), "must stay under 4000000")
}
