package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/sshtest"
)

const patience = 2 * time.Minute

// The first task records its process, and then waits until the test lets it go.
const waitingPlaybook = `
- hosts: all
  gather_facts: false
  tasks:
    - shell: echo $$ > pid.new; mv pid.new pid; until [ -e release ]; do sleep 0.02; done; touch finished
    - {shell: sleep 0.05, loop: "{{ range(2000) | list }}"}
    - command: touch last
`

// waitingRun is a run whose first task is under way.
type waitingRun struct {
	*exec.Cmd
	server  *sshtest.Server
	printed bytes.Buffer
	taskPID int
}

func startWaiting(t *testing.T, prepare func(*exec.Cmd)) *waitingRun {
	r := &waitingRun{server: sshtest.Start(t, sshtest.Options{})}
	w := newWorkspace(t, map[string]string{"hosts.ini": "web " + r.server.InventoryVars() + "\n", "site.yml": waitingPlaybook})
	r.Cmd = w.command("-i", "hosts.ini", "site.yml")
	r.Stdout, r.Stderr = &r.printed, &r.printed
	if prepare != nil {
		prepare(r.Cmd)
	}
	require.NoError(t, r.Start())
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(r.onHost("pid"))
		r.taskPID, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return r.taskPID != 0
	}, patience, 10*time.Millisecond)
	return r
}

func (r *waitingRun) onHost(name string) string { return filepath.Join(r.server.Home, name) }

// end waits for gplay, and checks that it leaves neither the task nor an agent behind.
func (r *waitingRun) end(t *testing.T) int {
	_ = r.Wait()
	r.server.WaitIdle()
	assert.Eventually(t, func() bool { return syscall.Kill(r.taskPID, 0) != nil }, patience, 10*time.Millisecond)
	assert.NoFileExists(t, r.onHost("last"))
	return r.ProcessState.ExitCode()
}

// interruptNoticed returns a hook that sends standard error to a file, and a wait for gplay's answer to Ctrl-C there.
func interruptNoticed(t *testing.T) (prepare func(*exec.Cmd), wait func()) {
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	require.NoError(t, err)
	t.Cleanup(func() { stderr.Close() })
	return func(cmd *exec.Cmd) { cmd.Stderr = stderr }, func() {
		require.Eventually(t, func() bool {
			text, _ := os.ReadFile(stderr.Name())
			return bytes.Contains(text, []byte("Interrupted"))
		}, patience, 10*time.Millisecond)
	}
}

func TestOneInterruptLetsTheTaskEnd(t *testing.T) {
	t.Parallel()
	prepare, noticed := interruptNoticed(t)
	r := startWaiting(t, prepare)
	require.NoError(t, r.Process.Signal(os.Interrupt))
	noticed()
	require.NoError(t, os.WriteFile(r.onHost("release"), nil, 0o644))
	assert.Equal(t, 99, r.end(t))
	assert.FileExists(t, r.onHost("finished"))
	assert.Regexp(t, `web +: ok=1 +changed=1 `, r.printed.String())
}

func TestTwoInterruptsStopTheTask(t *testing.T) {
	t.Parallel()
	prepare, noticed := interruptNoticed(t)
	r := startWaiting(t, prepare)
	require.NoError(t, r.Process.Signal(os.Interrupt))
	noticed()
	require.NoError(t, r.Process.Signal(os.Interrupt))
	assert.Equal(t, 99, r.end(t))
	assert.NoFileExists(t, r.onHost("finished"))
	assert.Contains(t, r.printed.String(), "PLAY RECAP")
}

func TestEndingTheControllerLeavesNoAgent(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			r := startWaiting(t, nil)
			require.NoError(t, r.Process.Signal(signal))
			assert.NotZero(t, r.end(t))
			assert.NoFileExists(t, r.onHost("finished"))
		})
	}
}

func TestClosedOutputEndsTheRun(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	r := startWaiting(t, func(cmd *exec.Cmd) { cmd.Stdout = writer })
	writer.Close()
	reader.Close()
	require.NoError(t, os.WriteFile(r.onHost("release"), nil, 0o644))
	assert.Equal(t, 99, r.end(t))
}

const convergingPlaybook = `
- hosts: all
  gather_subset: ['!all', '!min', user]
  tasks:
    - file: {path: ~/managed, state: directory}
    - copy: {src: large, dest: ~/managed/large}
    - copy: {content: "{{ version }}", dest: ~/managed/small}
`

func convergingWorkspace(t *testing.T, server *sshtest.Server) workspace {
	return newWorkspace(t, map[string]string{
		"ansible.cfg": "[defaults]\ninventory = hosts.ini\nfact_caching = jsonfile\nfact_caching_connection = facts\n",
		"hosts.ini":   "web " + server.InventoryVars() + "\n", "site.yml": convergingPlaybook, "large": "",
	})
}

func TestRunsAtOnceShareAHostAndAFactCache(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	w := convergingWorkspace(t, server)
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			printed, status := w.run("site.yml", "-e", "version=1")
			assert.Zero(t, status, printed)
			assert.NotContains(t, printed, "WARNING")
		})
	}
	runs.Wait()
	for folder, want := range map[string]int{w.path("facts"): 1, filepath.Join(server.Home, "managed"): 2} {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, entries, want, "no temporary file is left in %s", folder)
	}
}

// TestSeededCuts cuts the connection at a random byte of each run. `make soak` runs it 200 times under the race detector.
func TestSeededCuts(t *testing.T) {
	t.Parallel()
	const largeSize = 700 << 10 // more than travels with a call, so it is streamed
	runs, err := strconv.Atoi(os.Getenv("GPLAY_SOAK_RUNS"))
	if err != nil {
		runs = 12
	}
	server := sshtest.Start(t, sshtest.Options{})
	w, random := convergingWorkspace(t, server), rand.New(rand.NewPCG(1, 2))
	content := func(version int) string { return strings.Repeat(fmt.Sprintf("%07d\n", version), largeSize/8) }
	apply := func(version int) (string, int) {
		require.NoError(t, os.WriteFile(w.path("large"), []byte(content(version)), 0o644))
		printed, status := w.run("site.yml", "-e", "version="+strconv.Itoa(version))
		server.WaitIdle()
		return printed, status
	}
	managed := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(server.Home, "managed", name))
		return string(text)
	}
	printed, status := apply(0)
	require.Zero(t, status, printed)
	cuts := 0
	for version := 1; version <= runs; version++ {
		before := managed("large")
		server.CutAfter(1 + random.Int64N([]int64{8 << 10, largeSize}[version%2]))
		printed, status := apply(version)
		require.Contains(t, []int{0, 4}, status, printed)
		require.NotContains(t, printed, "DATA RACE")
		if status == 4 {
			cuts++
		}
		require.True(t, managed("large") == before || managed("large") == content(version), "run %d left the file half written", version)
		entries, _ := os.ReadDir(filepath.Join(server.Home, "managed"))
		require.Len(t, entries, 2, "run %d left a temporary file", version)
	}
	assert.Greater(t, cuts, runs/2)
	printed, status = apply(runs + 1)
	require.Zero(t, status, printed)
	assert.True(t, managed("large") == content(runs+1), "a run with no fault converges")
}
