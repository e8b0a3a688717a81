package remote

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

func TestRawOutputIsAsOnATerminal(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	pool, to := newPool(t, Options{}), targetOf(server)
	to.UseTTY = true
	for _, become := range []Become{{}, {}, {Method: "sudo", Executable: writeProgram(t, "sudo", fakeSudo)}} {
		to.Become = become
		result, err := pool.Raw(t.Context(), to, "echo 1; echo 2 >&2; echo 3; exit 4")
		require.NoError(t, err)
		assert.Equal(t, RawResult{Stdout: "1\r\n2\r\n3\r\n", Status: 4}, result)
	}
	assert.EqualValues(t, 4, server.Commands.Load(), "the shell is asked about once")
}

func TestRawCommandIsUnchangedForAnotherShell(t *testing.T) {
	// This host shows each command in place of running it.
	server := sshtest.Start(t, sshtest.Options{LoginScript: `echo "% Invalid input" >&2; cat <<'END'`})
	to := targetOf(server)
	to.UseTTY = true
	result, err := newPool(t, Options{}).Raw(t.Context(), to, "show version\nEND")
	require.NoError(t, err)
	assert.Equal(t, "% Invalid input\r\nshow version\r\n", result.Stdout)
}
