package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

func (w workspace) journal() string {
	paths, _ := filepath.Glob(w.path(".local/state/gplay/runs/*.journal"))
	require.Len(w.t, paths, 1)
	return paths[0]
}

func TestResumeAsksAfterATaskWasInFlight(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*rig, *rigRun){
		"a cut link": func(r *rig, _ *rigRun) { r.server.Cut() },
		"a kill":     func(_ *rig, run *rigRun) { _ = run.Process.Kill() },
		"SIGTERM":    func(_ *rig, run *rigRun) { _ = run.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sshtest.Options{})
			r.nextVersion()
			r.hold()
			run := r.start()
			r.awaitHeldTask()
			printed, status := r.run("resume", "--yes")
			assert.Equal(t, 1, status)
			assert.Contains(t, printed, "another gplay is at work on it")
			fault(r, run)
			require.NotZero(t, run.status(), run.printed())
			r.letGo()
			os.Remove(filepath.Join(r.control, "agent"))

			printed, status = r.run("resume")
			assert.Equal(t, 1, status)
			assert.Contains(t, printed, "IN FLIGHT")
			assert.Equal(t, 1, r.runs())

			printed, status = r.run("resume", "--yes")
			require.Zero(t, status, printed)
			assert.Equal(t, 2, r.runs())
			assert.Zero(t, r.pid("agent"), "the task before it was run again")
			assert.Equal(t, "1", r.managed("small"))
		})
	}
}

const twoSteps = playHeading + `    - shell: echo first >>log
    - shell: test -e mended && echo second >>log
`

func failTwoSteps(t *testing.T, args ...string) workspace {
	w := newWorkspace(t, map[string]string{"site.yml": twoSteps, "password": "open sesame\n", "other": "no\n"})
	printed, status := w.run(append(args, "-i", "node,", "-c", "local", "site.yml")...)
	require.Equal(t, 2, status, printed)
	require.NoError(t, os.WriteFile(w.path("mended"), nil, 0o644))
	return w
}

func TestResumeFromATornJournal(t *testing.T) {
	t.Parallel()
	for name, tear := range map[string]func([]byte) []byte{
		"cut short":  func(data []byte) []byte { return data[:len(data)-7] },
		"with zeros": func(data []byte) []byte { return append(data[:len(data)-7], make([]byte, 4096)...) },
		"with more":  func(data []byte) []byte { return append(data, "the start of another"...) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := failTwoSteps(t)
			require.NoError(t, os.WriteFile(w.journal(), tear([]byte(textOf(w.journal()))), 0o600))
			printed, status := w.run("resume")
			assert.Zero(t, status, printed)
			assert.Equal(t, "first\nsecond\n", textOf(w.path("log")))
		})
	}
}

func TestResumeRefusesADamagedJournal(t *testing.T) {
	t.Parallel()
	w := failTwoSteps(t)
	data := []byte(textOf(w.journal()))
	data[len(data)/2] ^= 1
	require.NoError(t, os.WriteFile(w.journal(), data, 0o600))
	printed, status := w.run("resume", "--yes")
	assert.Equal(t, 1, status)
	assert.Contains(t, printed, "damaged at byte")
	assert.Equal(t, "first\n", textOf(w.path("log")))
}

func TestOnlyAVaultPasswordOutlastsAReboot(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("the key is in the kernel's keyring too")
	}
	reboot := func(w workspace) {
		require.NoError(t, os.Remove("/dev/shm/gplay-key-"+strings.TrimSuffix(filepath.Base(w.journal()), ".journal")))
	}
	w := failTwoSteps(t)
	reboot(w)
	printed, status := w.run("resume")
	assert.Equal(t, 1, status)
	assert.Contains(t, printed, "has been lost in a reboot")

	w = failTwoSteps(t, "--vault-password-file", "password")
	reboot(w)
	printed, _ = w.run("runs")
	assert.Contains(t, printed, "needs its vault password")
	printed, status = w.run("resume", "--vault-password-file", "other")
	assert.Equal(t, 1, status)
	assert.Contains(t, printed, "Give that password")
	printed, status = w.run("resume", "--vault-password-file", "password")
	assert.Zero(t, status, printed)
	assert.Equal(t, "first\nsecond\n", textOf(w.path("log")))
}
