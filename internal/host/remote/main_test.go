package remote

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/agent"
	"github.com/gplay-project/gplay/internal/host/sshtest"
	"github.com/gplay-project/gplay/internal/host/wire"
)

func TestMain(m *testing.M) {
	agent.RunIfInvoked()
	cleanup, err := sshtest.UseSelfAsAgent()
	if err != nil {
		panic(err)
	}
	defer cleanup()
	m.Run()
}

var local = Target{Login: Login{Local: true}}

func newPool(t *testing.T, options Options) *Pool {
	if testing.Short() {
		t.Skip("starts agents")
	}
	pool := NewPool(options)
	t.Cleanup(pool.Close)
	return pool
}

func targetOf(server *sshtest.Server) Target {
	return Target{Login: Login{
		Address: server.Address, Port: server.Port, KeyFile: server.KeyFile, SSHArgs: server.SSHArgs(), HostKeyChecking: true,
	}}
}

// eachConnection runs a test over the local connection and over SSH.
func eachConnection(t *testing.T, test func(t *testing.T, pool *Pool, to Target)) {
	t.Run("local", func(t *testing.T) { test(t, newPool(t, Options{}), local) })
	t.Run("ssh", func(t *testing.T) {
		server := sshtest.Start(t, sshtest.Options{})
		test(t, newPool(t, Options{}), targetOf(server))
	})
}

func newCall(module string, args ...any) *wire.Call {
	return &wire.Call{Module: module, Args: value.DictOf(args...), Level: compat.MustParse("2.17")}
}

func shellCall(line string) *wire.Call { return newCall("shell", "_raw_params", line) }

func mustRun(t *testing.T, pool *Pool, to Target, call *wire.Call) *value.Dict {
	t.Helper()
	result, err := pool.Run(t.Context(), to, call)
	require.NoError(t, err)
	return result
}

func mustTimeOut(t *testing.T, pool *Pool, to Target, call *wire.Call) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := pool.Run(ctx, to, call)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func output(t *testing.T, pool *Pool, to Target, line string) string {
	t.Helper()
	result := mustRun(t, pool, to, shellCall(line))
	require.False(t, result.Flag("failed"), value.Repr(result))
	return result.Text("stdout")
}

func writeProgram(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

// pidIn waits for a task to write a process id.
func pidIn(t *testing.T, path string) (pid int) {
	testbed.Eventually(t, func() bool {
		text, _ := os.ReadFile(path)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}
