package sys

import (
	"context"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func shell(script string) Command {
	return Command{Argv: []string{"sh", "-c", script}, Env: os.Environ()}
}

func TestRunCarriesBothStreamsWhole(t *testing.T) {
	input := strings.Repeat("0123456789", 100_000)
	command := shell(`text=$(cat); printf %s "$text"; printf %s "$text" >&2; exit 3`)
	command.Stdin = strings.NewReader(input)
	outcome, err := Run(t.Context(), command)
	require.NoError(t, err)
	assert.True(t, outcome == Outcome{Stdout: input, Stderr: input, Status: 3})
}

func TestRunDoesNotWaitForADaemon(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a daemon's output")
	}
	outcome, err := Run(t.Context(), shell("sleep 600 & echo $!"))
	require.NoError(t, err)
	daemon, err := strconv.Atoi(strings.TrimSpace(outcome.Stdout))
	require.NoError(t, err)
	assert.NoError(t, syscall.Kill(daemon, syscall.SIGKILL), "it is still running")
}

func TestRunReportsWhatEndedOrStoppedIt(t *testing.T) {
	outcome, err := Run(t.Context(), shell("kill -TERM $$"))
	require.NoError(t, err)
	assert.Equal(t, -int(syscall.SIGTERM), outcome.Status)

	_, err = Run(t.Context(), Command{Argv: []string{"/no/such/program"}})
	assert.ErrorIs(t, err, fs.ErrNotExist)

	ctx, cancel := context.WithCancel(t.Context())
	command := shell("echo started; sleep 600")
	command.Stdout, command.Stderr = writerFunc(cancel), writerFunc(cancel)
	_, err = Run(ctx, command)
	assert.ErrorIs(t, err, context.Canceled)
}

type writerFunc func()

func (f writerFunc) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}
