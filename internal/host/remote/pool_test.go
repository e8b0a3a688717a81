package remote

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/sshtest"
	"github.com/gplay-project/gplay/internal/host/wire"
)

func scriptCall(text string) *wire.Call {
	call := newCall("script", "_raw_params", "'a b'")
	call.Files = []wire.File{{Name: "s.sh", Size: int64(len(text)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(text)), nil
	}}}
	return call
}

func TestCalls(t *testing.T) {
	eachConnection(t, func(t *testing.T, pool *Pool, to Target) {
		dir := t.TempDir()

		call := shellCall(`printf '%s\r\n\nb' "$WORD"; : > here`)
		call.Env, call.Dir = []string{"WORD=a"}, dir
		assert.Equal(t, `['a', '', 'b']`, value.Repr(mustRun(t, pool, to, call).Get("stdout_lines")))
		assert.FileExists(t, dir+"/here")
		assert.Empty(t, output(t, pool, to, "echo $WORD"), "a task's environment must not outlive it")

		raw, err := pool.Raw(t.Context(), to, "echo a; echo b >&2; exit 3")
		require.NoError(t, err)
		assert.Equal(t, RawResult{Stdout: "a\n", Stderr: "b\n", Status: 3}, raw)

		large := "echo $1; exit\n" + strings.Repeat("#", 6<<20)
		assert.Equal(t, "a b\n", mustRun(t, pool, to, scriptCall(large)).Text("stdout"))

		// Each of these ends only if the other is running.
		require.NoError(t, syscall.Mkfifo(dir+"/fifo", 0o600))
		var both sync.WaitGroup
		both.Go(func() { output(t, pool, to, "echo met > "+dir+"/fifo") })
		assert.Equal(t, "met", output(t, pool, to, "cat "+dir+"/fifo"))
		both.Wait()

		mustTimeOut(t, pool, to, shellCall("sleep 600 & echo $! > "+dir+"/pid; wait"))
		pid := pidIn(t, dir+"/pid")
		testbed.Eventually(t, func() bool { return !testbed.IsRunning(pid) })
	})
}

// Go reads proxy settings once in a process, so this passes only if each call has its own.
func TestIsolatedModuleSeesEachTasksSettings(t *testing.T) {
	eachConnection(t, func(t *testing.T, pool *Pool, to Target) {
		for _, name := range []string{"first", "second"} {
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, name) }))
			call := newCall("uri", "url", "http://site.invalid/", "return_content", true)
			call.Env = []string{"http_proxy=" + proxy.URL, "HTTP_PROXY=" + proxy.URL}
			assert.Equal(t, name, mustRun(t, pool, to, call).Text("content"))
			proxy.Close()
		}
	})
}

func TestOneRoundTripAndNoChannelPerTask(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	var trips atomic.Int64
	pool := newPool(t, Options{OnRoundTrip: func() { trips.Add(1) }})
	for range 5 {
		assert.Equal(t, "a b\n", mustRun(t, pool, targetOf(server), scriptCall("echo $1")).Text("stdout"))
	}
	assert.EqualValues(t, 5, trips.Load())
	assert.EqualValues(t, 1, server.Commands.Load())

	pool.Reset(targetOf(server))
	mustRun(t, pool, targetOf(server), newCall("ping"))
	assert.EqualValues(t, 2, server.Logins.Load())
}

func TestAsyncJobsOutliveTheRun(t *testing.T) {
	eachConnection(t, func(t *testing.T, pool *Pool, to Target) {
		dir := t.TempDir()
		start := func(line string, limit time.Duration) string {
			call := shellCall(line)
			call.Async, call.AsyncDir = limit, dir
			return mustRun(t, pool, to, call).Text("ansible_job_id")
		}
		status := func(id string) *value.Dict {
			return mustRun(t, pool, to, newCall("async_status", "jid", id, "_async_dir", dir))
		}
		require.NoError(t, syscall.Mkfifo(dir+"/fifo", 0o600))
		waiting, overdue := start("cat "+dir+"/fifo", time.Hour), start("sleep 600", time.Millisecond)
		assert.Equal(t, 0, status(waiting).Get("finished"))
		pool.Close()
		require.NoError(t, os.WriteFile(dir+"/fifo", []byte("done"), 0o600))
		testbed.Eventually(t, func() bool { return status(waiting).Flag("finished") && status(overdue).Flag("finished") })
		assert.Equal(t, "done", status(waiting).Text("stdout"))
		assert.Equal(t, "Timeout exceeded", status(overdue).Text("msg"))
		assert.Equal(t, "could not find job", status("j0").Text("msg"))
	})
}

func TestCloseEndsTheAgentButNotADaemon(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	pool := newPool(t, Options{})
	pids := strings.Fields(output(t, pool, targetOf(server), "sleep 600 >/dev/null 2>&1 & echo $PPID $!"))
	agent, _ := strconv.Atoi(pids[0])
	daemon, _ := strconv.Atoi(pids[1])
	pool.Close()
	server.WaitIdle()
	assert.False(t, testbed.IsRunning(agent))
	require.True(t, testbed.IsRunning(daemon))
	require.NoError(t, syscall.Kill(daemon, syscall.SIGKILL))
}

func TestLossDuringATask(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(server *sshtest.Server, agent int)
		want  string
	}{
		"cut":    {func(s *sshtest.Server, _ int) { s.Cut() }, "the connection was closed"},
		"silent": {func(s *sshtest.Server, _ int) { s.Silence() }, "the host has been silent"},
		"agent":  {func(_ *sshtest.Server, agent int) { _ = syscall.Kill(agent, syscall.SIGTERM) }, "gplay's agent ended"},
		"killed": {func(_ *sshtest.Server, agent int) { _ = syscall.Kill(agent, syscall.SIGKILL) }, "gplay's agent ended"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := sshtest.Start(t, sshtest.Options{})
			pool, to := newPool(t, Options{}), targetOf(server)
			to.SSHArgs += " -o ServerAliveInterval=1 -o ServerAliveCountMax=2"
			failure := make(chan error)
			go func() {
				// Printing more than a pipe holds waits until the agent has done with starting the task.
				_, err := pool.Run(t.Context(), to, shellCall("printf %200000s .; echo ran >> log; echo $$ > task; echo $PPID > agent; until [ -e go ]; do sleep 0.02; done; echo finished >> log"))
				failure <- err
			}()
			agent, task := pidIn(t, server.Home+"/agent"), pidIn(t, server.Home+"/task")
			letGo := func() { assert.NoError(t, os.WriteFile(server.Home+"/go", nil, 0o644)) }
			c.fault(server, agent)
			if name == "agent" { // it outlasts its task
				time.AfterFunc(time.Second, letGo)
			}
			var unreachable *UnreachableError
			require.ErrorAs(t, <-failure, &unreachable)
			assert.ErrorContains(t, unreachable, c.want)
			letGo()
			testbed.Eventually(t, func() bool { return !testbed.IsRunning(agent) && !testbed.IsRunning(task) })
			assert.Equal(t, "ran\nfinished", output(t, pool, to, "cat log"), "the lost task ends and is not sent again, and the next redials")
		})
	}
}

func cacheOf(t *testing.T, home string) []string {
	files, err := filepath.Glob(home + "/.gplay/*")
	require.NoError(t, err)
	return files
}

func TestCutDuringStartUpLeavesNothing(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	pool := newPool(t, Options{})
	for _, bytes := range []int64{100, 3500, 500_000} {
		server.CutAfter(bytes)
		_, err := pool.Run(t.Context(), targetOf(server), newCall("ping"))
		var unreachable *UnreachableError
		require.ErrorAs(t, err, &unreachable)
		pool.Close()
		server.WaitIdle()
		assert.Empty(t, cacheOf(t, server.Home))
	}
	assert.Equal(t, "ok", output(t, pool, targetOf(server), "echo ok"))
}

func TestCache(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{LoginScript: `echo Welcome; echo noise >&2; printf 'no line break'`})
	ping := func() {
		pool := NewPool(Options{})
		defer pool.Close()
		assert.Equal(t, "pong", mustRun(t, pool, targetOf(server), newCall("ping")).Text("ping"))
	}
	var runs sync.WaitGroup
	runs.Go(ping)
	runs.Go(ping)
	runs.Wait()
	require.Len(t, cacheOf(t, server.Home), 1)
	cached := cacheOf(t, server.Home)[0]
	before, _ := os.Stat(cached)
	ping()
	after, _ := os.Stat(cached)
	assert.True(t, os.SameFile(before, after), "a cached agent is not uploaded again")

	good, err := os.ReadFile(cached)
	require.NoError(t, err)
	for _, damaged := range []string{"", string(good[:len(good)/3]), string(good) + "still runs"} {
		require.NoError(t, os.Remove(cached))
		require.NoError(t, os.WriteFile(cached, []byte(damaged), 0o700))
		ping()
		mended, _ := os.ReadFile(cached)
		assert.Equal(t, len(good), len(mended))
	}
}

func TestHostWithNoHomeAndNoGzip(t *testing.T) {
	tools, tmp := t.TempDir(), t.TempDir()
	for _, tool := range strings.Fields("uname id mkdir chmod rm head cat wc mv") {
		path := strings.TrimSpace(output(t, newPool(t, Options{}), local, "command -v "+tool))
		require.NoError(t, os.Symlink(path, filepath.Join(tools, tool)))
	}
	server := sshtest.Start(t, sshtest.Options{Env: []string{"HOME=/absent", "PATH=" + tools}})
	to := targetOf(server)
	to.RemoteTmp = tmp
	assert.Equal(t, "ok", output(t, newPool(t, Options{}), to, "echo ok"))
	agents, _ := filepath.Glob(tmp + "/.gplay-*/agent-*")
	assert.Len(t, agents, 1)
}

func TestLoginShellThatRefuses(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{LoginScript: "echo This account is not available.; exit 1"})
	_, err := newPool(t, Options{}).Run(t.Context(), targetOf(server), newCall("ping"))
	var unreachable *UnreachableError
	require.ErrorAs(t, err, &unreachable)
	assert.ErrorContains(t, err, "This account is not available.")
}
