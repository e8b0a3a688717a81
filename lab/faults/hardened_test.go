//go:build lab

package faults

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSudoRecordsNoSecret(t *testing.T) {
	for name, defaults := range map[string]string{"on pipes": "", "on a terminal": ", requiretty"} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.root(`printf '%s\n' 'guest ALL=(ALL) ALL' 'Defaults:guest log_input, log_output, !compress_io, iolog_dir=/srv/control/io` +
				defaults + `' > /etc/sudoers.d/guest; echo guest:pass-marker | chpasswd`)
			h.write("site.yml", playbook+`
    - {copy: {content: file-marker, dest: /srv/control/secret}, no_log: true}
    - {command: cat /srv/control/secret, no_log: true}
`)
			h.converges("-b", "-e", "ansible_become_password=pass-marker")
			assert.NotEmpty(t, h.root("grep -rl :ready /srv/control/io"), "sudo has recorded the session")
			assert.Empty(t, h.root("grep -rlE 'pass-marker|file-marker|0000001' /srv/control/io || true"))
		})
	}
}

func TestHangUpSparesTasksThatSudoWatches(t *testing.T) {
	const held = `echo ran >> /srv/control/runs; while [ -e /srv/control/hold ]; do sleep 0.02; done; touch /srv/control/finished`
	const logged = "log_input, log_output, iolog_dir=/srv/control/io"
	for name, c := range map[string]struct{ defaults, task string }{
		"logged":               {logged, `{shell: "` + held + `", become: true}`},
		"logged on a terminal": {logged + ", requiretty", `{shell: "` + held + `", become: true}`},
		"sudo in a shell task": {"requiretty", `{shell: "sudo sh -c '` + held + `'"}`},
		"sudo in a raw task":   {"requiretty", `{raw: "sudo sh -c '` + held + `'"}`},
		"raw with become":      {"requiretty", `{raw: "` + held + `", become: true}`},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.root(`printf '%s\n' 'guest ALL=(ALL) NOPASSWD: ALL' 'Defaults:guest ` + c.defaults + `' > /etc/sudoers.d/guest`)
			h.write("site.yml", "- {hosts: all, gather_facts: false, tasks: ["+c.task+"]}")
			wait := h.startHeld()
			h.root(killSession)
			printed, status := wait()
			assert.Equal(t, statusUnreachable, status, printed)
			h.root("sleep 3; rm /srv/control/hold") // sudo kills what has not ended two seconds after a hang-up
			h.await("[ -e /srv/control/finished ]")
			h.assertState(0)
		})
	}
}

// rsync runs on the host as a delegate, and logs in to the same host under another name.
func TestSynchronizeChecksTheHostKey(t *testing.T) {
	h := newHost(t)
	t.Cleanup(func() { h.root("rm -f /etc/ssh/sshd_config.d/other.conf; systemctl restart ssh") })
	h.root("apt-get update; apt-get install -y rsync sshpass")
	h.write("site.yml", `
- hosts: all
  gather_facts: false
  tasks:
    - add_host: {name: sender, ansible_port: 22, ansible_host: "{{ ansible_host }}", ansible_ssh_private_key_file: "{{ ansible_ssh_private_key_file }}",
                 ansible_ssh_common_args: "{{ ansible_ssh_common_args }}"}
    - {shell: 'echo ran >> /srv/control/runs; while [ -e /srv/control/hold ]; do sleep 0.02; done', delegate_to: sender}
    - {synchronize: {src: /etc/hostname, dest: /srv/control/sent}, delegate_to: sender}
`)
	password := []string{"-e", "ansible_password=right", "-l", "node1"}
	printed, status := h.start(password...)()
	require.Zero(t, status, printed)
	h.root("rm /srv/control/sent")

	wait := h.startHeld(password...)
	h.root(`ssh-keygen -q -t ed25519 -N '' -f /tmp/other; echo 'HostKey /tmp/other' > /etc/ssh/sshd_config.d/other.conf
		systemctl restart ssh; rm /srv/control/hold`)
	printed, status = wait()
	assert.Equal(t, statusFailed, status, printed)
	assert.Contains(t, printed, "Host key verification failed")
	h.root("[ ! -e /srv/control/sent ]")
}

// A lab host cannot run fapolicyd, so noexec mounts stand in for its refusals.
func TestFapolicydIsNamed(t *testing.T) {
	h := newHost(t)
	t.Cleanup(func() { h.root("rm -rf /run/fapolicyd.pid /usr/local/libexec/gplay") })
	h.root(`echo 'guest ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/guest; touch /run/fapolicyd.pid
		for d in /home/guest /tmp /var/tmp /dev/shm; do ` + noExec + `; done`)
	h.write("site.yml", "- {hosts: all, gather_facts: false, tasks: [ping: ]}")
	printed := h.fails(statusUnreachable, "fapolicyd is running there", 0)
	install := regexp.MustCompile(`install -D [^&]*`).FindString(printed)
	require.NotEmpty(t, install)

	printed, status := h.start("-b")()
	require.Zero(t, status, printed)
	h.root(install)
	printed, status = h.start()()
	assert.Zero(t, status, printed)
}
