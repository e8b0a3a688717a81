//go:build lab

// Package faults tries bin/gplay against the faults that need real mounts, accounts, sudo or sshd.
// It runs on a lab host of its own, through `make faults`.
package faults

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/py/shlex"
)

const hostsProgram = "../hosts"

// controlPath lets the tests' own commands share one login, which ends with the lab.
var controlPath string

func TestMain(m *testing.M) {
	os.Setenv("LAB_NAME", cmp.Or(os.Getenv("LAB_NAME"), "lab")+"-faults")
	hosts := func(args ...string) string {
		printed, err := exec.Command(hostsProgram, args...).CombinedOutput()
		if err != nil {
			panic(fmt.Sprintf("hosts %s: %v: %s", args[0], err, printed))
		}
		return strings.TrimSpace(string(printed))
	}
	hosts("down") // a test that timed out has left its lab up
	defer hosts("down")
	hosts("up", "1", "--no-python")
	controlPath = filepath.Join(hosts("dir"), "control")
	m.Run()
}

// While the file "hold" exists, the second task waits. It first prints more than a pipe holds,
// so the agent has done with starting it by then.
const playbook = `
- hosts: all
  gather_subset: ['!all', '!min', user]
  tasks:
    - script: greet.sh
    - shell: |
        printf %200000s .; echo ran >> /srv/control/runs
        while [ -e /srv/control/hold ]; do sleep 0.02; done
        printf %200000s . && mktemp /srv/control/finished.XXX
    - copy: {src: large, dest: /srv/managed/large}
    - copy: {content: "{{ version }}", dest: /srv/managed/small}
`

// Each test gets a new account, and new file systems wherever it or its agent could write.
const (
	writable = "/home/guest /tmp /var/tmp /dev/shm /srv/managed /srv/control"
	setUp    = `mkdir -p ` + writable + `
		for d in ` + writable + `; do mount -t tmpfs -o size=64m,mode=1777 tmpfs $d; done
		useradd -M -d /home/guest -s /bin/bash -p "$(perl -e 'print crypt("right", q($6$salt$))')" guest
		chown guest: /home/guest; chmod 755 /home/guest /srv/managed; chown guest /srv/managed
		install -m 666 /dev/null /srv/control/runs`
	tearDown = `rm -f /srv/control/hold /etc/sudoers.d/guest; userdel -f guest 2>/dev/null
		for d in ` + writable + `; do umount -l $d; done; rm -rf /root/.gplay /home/guest`
	// Keys are kept outside the home, which may be missing. pam_systemd would offer another writable folder.
	once = `cp /root/.ssh/authorized_keys /etc/ssh/keys; chmod 644 /etc/ssh/keys
		echo 'AuthorizedKeysFile /etc/ssh/keys' > /etc/ssh/sshd_config.d/keys.conf; sed -i /pam_systemd/d /etc/pam.d/*
		[ -e /run/configured ] || { systemctl restart ssh; touch /run/configured; }`
)

// host is the lab's host with a fresh account, guest, and the files that the playbook manages on it.
type host struct {
	t       *testing.T
	dir     string
	version int
}

func newHost(t *testing.T) *host {
	h := &host{t: t, dir: t.TempDir()}
	h.root(once + "\n" + setUp)
	t.Cleanup(func() { h.root("set +e; " + tearDown) })
	h.write("site.yml", playbook)
	h.write("greet.sh", "#!/bin/sh\necho hello\n")
	h.nextVersion()
	return h
}

// root runs a script on the host as root.
func (h *host) root(script string) string {
	h.t.Helper()
	printed, err := exec.Command(hostsProgram, "ssh", "node1", "-oControlMaster=auto", "-oControlPersist=yes", "-oControlPath="+controlPath,
		"sudo sh -ec "+shlex.Quote(script)).CombinedOutput()
	require.NoError(h.t, err, "%s\n%s", script, printed)
	return strings.TrimSpace(string(printed))
}

func (h *host) write(name, text string) {
	require.NoError(h.t, os.WriteFile(filepath.Join(h.dir, name), []byte(text), 0o644))
}

const largeLines = 256 << 10 // of 8 bytes each

func (h *host) nextVersion() {
	h.version++
	h.write("large", strings.Repeat(fmt.Sprintf("%07d\n", h.version), largeLines))
}

// start runs the playbook as guest. The function that it returns waits for the output and the exit status.
func (h *host) start(args ...string) (wait func() (string, int)) {
	args = append([]string{"exec", "../../bin/gplay", filepath.Join(h.dir, "site.yml"), "-e", fmt.Sprint("ansible_user=guest version=", h.version)}, args...)
	var printed strings.Builder
	cmd := exec.CommandContext(h.t.Context(), hostsProgram, args...)
	cmd.Stdout, cmd.Stderr = &printed, &printed
	require.NoError(h.t, cmd.Start())
	return func() (string, int) {
		_ = cmd.Wait()
		return printed.String(), cmd.ProcessState.ExitCode()
	}
}

// await runs a script on the host until it succeeds.
func (h *host) await(script string) {
	h.t.Helper()
	h.root(fmt.Sprintf("timeout %.0f sh -c %s", time.Minute.Seconds(), shlex.Quote("until "+script+"; do sleep 0.02; done")))
}

// startHeld is start that returns once the playbook waits in its second task.
func (h *host) startHeld(args ...string) (wait func() (string, int)) {
	h.root("touch /srv/control/hold; : > /srv/control/runs")
	wait = h.start(args...)
	h.await("[ -s /srv/control/runs ]")
	return wait
}

// assertState checks that no agent, task or temporary file is left, and that the managed files are
// wholly of one version, or absent for version 0.
func (h *host) assertState(version int) {
	h.t.Helper()
	h.await(`! pgrep -u guest >/dev/null && ! pgrep -f 'gplay-[a]gent|control/[h]old' >/dev/null`)
	want := ""
	if version > 0 {
		want = fmt.Sprintf("%d %07d\n%[2]d", largeLines, version)
	}
	assert.Equal(h.t, want, h.root(`
		find /home/guest /root/.gplay /tmp /var/tmp /dev/shm /srv/managed -mindepth 1 2>/dev/null |
			grep -Ev '/\.gplay(-[0-9]+)?(/agent-[0-9a-f]+)?$|/(large|small|filler|\.bashrc)$' || true
		cd /srv/managed; [ ! -e large ] || uniq -c large; [ ! -e small ] || cat small`))
}

// finishesHeldTask lets go of a task that has lost its controller. It must run to its end, and leave nothing behind.
func (h *host) finishesHeldTask() {
	h.t.Helper()
	h.root("rm /srv/control/hold")
	h.assertState(0)
	assert.NotEmpty(h.t, h.root("find /srv/control -name 'finished.*'"), "the task was cut short")
}

// fails runs the playbook, which must end with a status and a message, and leave the files at a version.
func (h *host) fails(status int, message string, version int, args ...string) string {
	h.t.Helper()
	printed, got := h.start(args...)()
	assert.Equal(h.t, status, got, printed)
	assert.Regexp(h.t, message, printed)
	h.assertState(version)
	return printed
}

// converges runs the playbook, which must bring the files to the present version.
func (h *host) converges(args ...string) {
	h.t.Helper()
	printed, status := h.start(args...)()
	require.Zero(h.t, status, printed)
	h.assertState(h.version)
}

// agentFolders lists where agents are cached, with each folder's owner and mode. A user's number is left out.
func (h *host) agentFolders() string {
	return h.root(`find /home/guest /root /tmp /var/tmp /dev/shm -name 'agent-*' -printf '%h\n' 2>/dev/null |
		xargs -r stat -c '%n %U %a' | sed 's/-[0-9][0-9]* / /'`)
}
