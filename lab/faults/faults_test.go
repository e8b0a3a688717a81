//go:build lab

package faults

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	statusFailed      = 2
	statusUnreachable = 4
)

// each returns a script that runs a command for each of some folders, which it finds in $d.
func each(folders, command string) string {
	return "for d in " + folders + "; do " + command + "; done"
}

const (
	cachePlaces = "/home/guest /var/tmp /tmp /dev/shm"
	remount     = "mount --options-mode ignore -o remount,bind," // the options on record name ids from outside the lab
	readOnly    = remount + "ro $d"
	noExec      = remount + "noexec $d"
	// This leaves room for a little, so that writing fails midway.
	nearlyFull = "fallocate -l $(( ($(df -k --output=avail $d | tail -1) - 512) * 1024 )) $d/filler"
	full       = "cat /dev/zero > $d/filler 2>/dev/null || true"
	mended     = remount + "rw,exec $d; rm -f $d/filler"
)

func TestAgentFindsAPlace(t *testing.T) {
	for name, c := range map[string]struct{ fault, folder string }{
		"nothing wrong":            {"true", "/home/guest/.gplay"},
		"read-only home and /tmp":  {each("/home/guest /tmp", readOnly), "/var/tmp/.gplay"},
		"noexec home and /tmp":     {each("/home/guest /tmp", noExec), "/var/tmp/.gplay"},
		"full home and /tmp":       {each("/home/guest /tmp", full), "/var/tmp/.gplay"},
		"nearly full home":         {each("/home/guest", nearlyFull), "/var/tmp/.gplay"},
		"no home":                  {"usermod -d /nonexistent guest", "/var/tmp/.gplay"},
		"only /dev/shm is left":    {each("/home/guest", readOnly) + ";" + each("/tmp", noExec) + ";" + each("/var/tmp", nearlyFull), "/dev/shm/.gplay"},
		"login script that prints": {`echo 'echo Welcome; echo oh >&2; printf "no end"' > /home/guest/.bashrc`, "/home/guest/.gplay"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.root(c.fault)
			h.converges()
			assert.Equal(t, c.folder+" guest 700", h.agentFolders())
		})
	}
}

func TestAgentFindsNoPlace(t *testing.T) {
	for name, c := range map[string]struct{ fault, message string }{
		"read-only": {readOnly, "no directory there can hold a program"},
		"noexec":    {noExec, "no directory there can hold a program"},
		"full":      {nearlyFull, "no directory there can hold a program.*No space left on device"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.root(each(cachePlaces, c.fault))
			h.fails(statusUnreachable, c.message, 0)
			h.root(each(cachePlaces, mended))
			h.converges()
		})
	}
}

func TestCacheBecomesUnusable(t *testing.T) {
	for name, fault := range map[string]string{"read-only": readOnly, "noexec": noExec, "full": full} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.converges()
			h.root(each("/home/guest", fault))
			h.nextVersion()
			h.converges()
		})
	}
}

func TestManagedFileCannotBeWritten(t *testing.T) {
	for name, c := range map[string]struct{ fault, message string }{
		"full":      {nearlyFull, "(?i)/srv/managed/large.*no space left on device|no space left on device.*/srv/managed/large"},
		"read-only": {readOnly, "(?i)not writable|read-only file system"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.converges()
			h.root(each("/srv/managed", c.fault))
			h.nextVersion()
			h.fails(statusFailed, c.message, 1)
			h.root(each("/srv/managed", mended))
			h.converges()
		})
	}
}

func TestSudoPassword(t *testing.T) {
	for name, defaults := range map[string]string{"plain": "", "requiretty": "Defaults:guest requiretty"} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.root("printf '%s\n' 'guest ALL=(ALL) ALL' '" + defaults + "' > /etc/sudoers.d/guest")
			h.fails(statusFailed, "Missing sudo password", 0, "-b")
			printed := h.fails(statusFailed, "Incorrect sudo password", 0, "-b", "-vvvv", "-e", "ansible_become_password=wrong-marker")
			assert.NotContains(t, printed, "wrong-marker")
			h.converges("-b", "-e", "ansible_become_password=right")
			assert.Equal(t, "/root/.gplay root 700", h.agentFolders())
		})
	}
}

func TestBecomePasswordIsInNoProcess(t *testing.T) {
	h := newHost(t)
	h.root("echo 'guest ALL=(ALL) ALL' > /etc/sudoers.d/guest; echo guest:s3cr3t-marker | chpasswd")
	wait := h.startHeld("-b", "-e", "ansible_become_password=s3cr3t-marker")
	assert.Empty(t, h.root("grep -als 's3cr3t-[m]arker' /proc/[0-9]*/cmdline /proc/[0-9]*/environ || true; rm /srv/control/hold"))
	printed, status := wait()
	assert.Zero(t, status, printed)
	assert.Empty(t, h.root("grep -rls 's3cr3t-[m]arker' /root /home /tmp /var/tmp /dev/shm || true"))
}

func TestSSHDRestartsInATask(t *testing.T) {
	h := newHost(t)
	wait := h.startHeld()
	h.root("systemctl restart ssh; rm /srv/control/hold")
	printed, status := wait()
	assert.Zero(t, status, "a restart spares the sessions that are open: %s", printed)
	assert.Equal(t, "ran", h.root("cat /srv/control/runs"))
	h.assertState(1)
}

// The process that serves guest's connection is found as the oldest one that guest has.
const killSession = `kill -KILL "$(pgrep -o -u guest -x sshd)"`

func TestSSHDDiesInATask(t *testing.T) {
	for name, args := range map[string][]string{
		"as the user": nil, "under sudo": {"-b"}, "through the system's ssh": {"-e", "ansible_ssh_executable=/usr/bin/ssh"},
		"under su": {"-b", "--become-method", "su", "-e", "ansible_become_password=right"}, "under sudo with a terminal": {"-b"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.root("echo 'guest ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/guest")
			h.root("echo root:right | chpasswd")
			if strings.HasSuffix(name, "terminal") {
				h.root("echo 'Defaults:guest requiretty' >> /etc/sudoers.d/guest")
			}
			wait := h.startHeld(args...)
			h.root(killSession + "; systemctl restart ssh")
			printed, status := wait()
			assert.Equal(t, statusUnreachable, status)
			assert.Contains(t, printed, "may have run wholly, in part or not at all, and was not sent again")
			h.root("sleep 3") // sudo and su kill what has not ended two seconds after a hang-up
			h.finishesHeldTask()
			assert.Equal(t, "ran", h.root("cat /srv/control/runs"))
			h.converges(args...)
		})
	}
}

func TestSSHDDiesBetweenTasks(t *testing.T) {
	h := newHost(t)
	h.write("site.yml", playbook+`
  pre_tasks:
    - shell: echo ran >> /srv/control/runs
    - {wait_for: {path: "{{ playbook_dir }}/restarted", sleep: 1}, delegate_to: localhost, vars: {ansible_connection: local}}
`)
	wait := h.startHeld()
	h.await("! pgrep -u guest -x sh >/dev/null")
	h.root(killSession + "; systemctl restart ssh; rm /srv/control/hold")
	h.write("restarted", "")
	printed, status := wait()
	assert.Zero(t, status, "the next task logs in anew: %s", printed)
	h.assertState(1)
}

// Nothing from the controller arrives any more, so the host must find out by itself that it is alone.
func TestHostIsCutOffInATask(t *testing.T) {
	h := newHost(t)
	h.root("sysctl -qw net.ipv4.tcp_retries2=3") // TCP gives up in seconds, not in a quarter of an hour
	defer h.root("sysctl -qw net.ipv4.tcp_retries2=15")
	wait := h.startHeld("--ssh-extra-args", "-o ServerAliveInterval=1")
	port := h.root(`tr '\0' '\n' < "/proc/$(pgrep -o -u guest -f gplay-[a]gent)/environ" | awk '/^SSH_CLIENT=/ { print $2 }'`)
	printed, err := exec.Command(hostsProgram, "exec", "ip", "rule", "add", "ipproto", "tcp", "sport", port, "blackhole").CombinedOutput()
	require.NoError(t, err, string(printed))
	said, status := wait()
	assert.Equal(t, statusUnreachable, status)
	assert.Contains(t, said, "the host has been silent")
	h.finishesHeldTask()
	h.converges()
}

func TestRootsAgentIsKilled(t *testing.T) {
	h := newHost(t)
	h.root("echo 'guest ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/guest")
	wait := h.startHeld("-b")
	h.root(`kill -KILL "$(pgrep -n -u root -f '^/root/.gplay/agent-')"`)
	printed, status := wait()
	assert.Equal(t, statusUnreachable, status)
	assert.Contains(t, printed, "gplay's agent ended")
	h.root("pgrep -f 'control/[h]old'; rm /srv/control/hold")
	h.assertState(0)
	h.converges("-b")
}

// Anyone can make a folder in /var/tmp, and must not thereby choose what another user runs.
func TestAnotherUsersCacheIsNotRun(t *testing.T) {
	h := newHost(t)
	h.converges()
	h.root(`d=/var/tmp/.gplay-$(id -u guest); mkdir -m 777 $d; agent=$d/$(ls /home/guest/.gplay)
		printf '#!/bin/sh\ntouch /srv/managed/planted\n' > $agent; chmod 755 $agent; chown -R lab $d; usermod -d /nonexistent guest`)
	h.nextVersion()
	h.converges()
	assert.Contains(t, h.agentFolders(), "\n/tmp/.gplay guest 700")
}
