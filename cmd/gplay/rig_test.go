package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/host/sshtest"
)

const (
	patience  = 2 * time.Minute
	largeSize = 700 << 10 // more than travels with a call, so it is streamed
)

// The second task counts its runs. While the file "hold" exists, it waits for a child of its own.
// It first prints more than a pipe holds, so the agent has done with starting it when the child appears.
const rigPlaybook = `
- hosts: all
  gather_subset: ['!all', '!min', user]
  tasks:
    - {shell: echo $PPID > $CONTROL/agent, changed_when: false}
    - shell: |
        echo ran >> $CONTROL/runs
        if [ -e $CONTROL/hold ]; then
          printf %200000s .
          (while [ -e $CONTROL/hold ]; do sleep 0.02; done) &
          echo $! > $CONTROL/child
          wait
          echo yes > $CONTROL/survived
          printf %200000s . && echo yes > $CONTROL/finished
        fi
      changed_when: false
    - file: {path: ~/managed, state: directory}
    - copy: {src: large, dest: ~/managed/large}
    - copy: {content: "{{ version }}", dest: ~/managed/small}
`

// rig is a host, and a playbook that brings two files on it to a numbered version.
type rig struct {
	workspace
	server  *sshtest.Server
	control string // a folder that the test and the tasks share
	tmp     string // the host's TMPDIR
	version int
}

func newRig(t *testing.T, options sshtest.Options) *rig {
	r := &rig{control: t.TempDir(), tmp: t.TempDir()}
	// An agent's standard error goes unseen, so its races are reported as files, which count as litter.
	options.Env = append(options.Env, "CONTROL="+r.control, "TMPDIR="+r.tmp, "GORACE=atexit_sleep_ms=0 log_path="+r.tmp+"/race")
	r.server = sshtest.Start(t, options)
	r.workspace = newWorkspace(t, map[string]string{
		"ansible.cfg": "[defaults]\ninventory = hosts.ini\nfact_caching = jsonfile\nfact_caching_connection = facts\n",
		"hosts.ini":   "web " + r.server.InventoryVars() + "\n",
		"site.yml":    rigPlaybook,
	})
	t.Cleanup(r.letGo)
	return r
}

func largeContent(version int) string {
	return strings.Repeat(fmt.Sprintf("%07d\n", version), largeSize/8)
}

// nextVersion changes what the playbook asks for, and forgets the processes of the run before.
func (r *rig) nextVersion() {
	r.version++
	require.NoError(r.t, os.WriteFile(r.path("large"), []byte(largeContent(r.version)), 0o644))
	for _, name := range []string{"agent", "child", "runs"} {
		os.Remove(filepath.Join(r.control, name))
	}
}

// rigRun is one run of gplay.
type rigRun struct {
	*exec.Cmd
	output string // a file, so that it can be read while gplay runs
}

// prepare returns a run of the playbook that has yet to start.
func (r *rig) prepare(args ...string) *rigRun {
	output, err := os.CreateTemp(r.dir, "output")
	require.NoError(r.t, err)
	r.t.Cleanup(func() { output.Close() })
	run := &rigRun{r.command(append([]string{"site.yml", "-e", "version=" + strconv.Itoa(r.version)}, args...)...), output.Name()}
	run.Stdout, run.Stderr = output, output
	return run
}

func (r *rig) start(args ...string) *rigRun {
	run := r.prepare(args...)
	require.NoError(r.t, run.Start())
	return run
}

func (run *rigRun) printed() string { return textOf(run.output) }

// status waits for gplay. It is -1 if a signal ended it.
func (run *rigRun) status() int {
	_ = run.Wait()
	return run.ProcessState.ExitCode()
}

// textOf returns a file's content, or nothing if there is no such file.
func textOf(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func (r *rig) managed(name string) string {
	return textOf(filepath.Join(r.server.Home, "managed", name))
}

func (r *rig) hold() {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.control, "hold"), nil, 0o644))
}
func (r *rig) letGo() { os.Remove(filepath.Join(r.control, "hold")) }

// runs counts the times that the second task has begun.
func (r *rig) runs() int { return strings.Count(textOf(filepath.Join(r.control, "runs")), "\n") }

// pid returns the "agent" or the "child" that a task has recorded, or zero.
func (r *rig) pid(name string) int {
	pid, _ := strconv.Atoi(strings.TrimSpace(textOf(filepath.Join(r.control, name))))
	return pid
}

func (r *rig) awaitHeldTask() { testbed.Eventually(r.t, func() bool { return r.pid("child") != 0 }) }

// assertSound checks what must hold after any fault: no process or temporary file is left, no
// request ran twice, and each managed file is whole.
func (r *rig) assertSound() {
	r.t.Helper()
	r.server.WaitIdle()
	testbed.Eventually(r.t, func() bool { return !testbed.IsRunning(r.pid("agent")) && !testbed.IsRunning(r.pid("child")) })
	assert.LessOrEqual(r.t, r.runs(), 1, "a request was sent twice")
	assert.Empty(r.t, r.litter())
	if large := r.managed("large"); large != "" {
		version, _ := strconv.Atoi(large[:min(len(large), 7)])
		assert.True(r.t, large == largeContent(version), "the large file is half written")
	}
}

// litter lists the files on the host and in the fact cache that have no business there.
func (r *rig) litter() (paths []string) {
	const expected = ". managed managed/large managed/small .gplay .gplay/agent-* web s1_web"
	for _, root := range []string{r.server.Home, r.tmp, r.path("facts")} {
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, _ error) error {
			for pattern := range strings.FieldsSeq(expected) {
				if matches, _ := filepath.Match(pattern, path); matches {
					return nil
				}
			}
			paths = append(paths, filepath.Join(root, path)+": "+fmt.Sprintf("%.3000s", textOf(filepath.Join(root, path))))
			return nil
		})
	}
	return paths
}

// converge runs the playbook with no fault, and checks that it reaches the present version.
func (r *rig) converge() {
	r.t.Helper()
	r.letGo()
	os.Remove(filepath.Join(r.control, "runs"))
	run := r.start()
	require.Zero(r.t, run.status(), run.printed())
	assert.True(r.t, r.managed("large") == largeContent(r.version), "the large file is not the new one")
	assert.Equal(r.t, strconv.Itoa(r.version), r.managed("small"))
	r.assertSound()
}
