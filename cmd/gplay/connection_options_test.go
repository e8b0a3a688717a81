package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

// tellingBecome stands in for sudo and su, and passes on the arguments that it was given.
const tellingBecome = `#!/bin/sh
while [ "$1" != /bin/sh ] && [ "$1" != -c ]; do
	case "$1" in -p) shift ;; *) GIVEN="$GIVEN $1" ;; esac
	shift
done
export GIVEN
[ "$1" = -c ] && exec /bin/sh "$@"
exec "$@"
`

func TestSettingsOfOneBecomeMethod(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{"become": tellingBecome, "site.yml": `
- hosts: localhost
  gather_facts: false
  become: true
  tasks:
    - {shell: 'echo "$GIVEN in $(basename "$PWD")"', register: sudo}
    - {shell: 'echo "$GIVEN"', register: su, become_method: su}
    - debug: {msg: "{{ sudo.stdout }} |{{ su.stdout }}"}
`})
	require.NoError(t, os.Chmod(w.path("become"), 0o755))
	require.NoError(t, os.WriteFile(w.path("ansible.cfg"), []byte(`[privilege_escalation]
become_exe = `+w.path("become")+`
become_user = general
[sudo_become_plugin]
flags = -E
user = own
chdir = /usr
`), 0o644))
	for want, args := range map[string][]string{
		" -E -u own in usr | general": nil,
		" -E -u flag in etc | flag":   {"--become-user", "flag", "-e", "ansible_sudo_chdir=/etc"},
	} {
		printed, status := w.run(append(args, "site.yml")...)
		require.Zero(t, status, printed)
		assert.Contains(t, printed, `"`+want+`"`)
	}
}

func TestConnectionVariables(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{User: "deploy", Password: "pw-marker"})
	key, err := os.ReadFile(server.KeyFile)
	require.NoError(t, err)
	w := newWorkspace(t, map[string]string{"site.yml": "- {hosts: all, gather_facts: false, tasks: [ping: ]}\n"})
	common := fmt.Sprintf("ansible_ssh_common_args: %q, ansible_user: deploy, ansible_host: %s, ", server.SSHArgs(), server.Address)
	usual := common + fmt.Sprintf("ansible_port: %d, ", server.Port)
	for variables, want := range map[string]string{
		usual + fmt.Sprintf("ansible_private_key: %q", key):                                                                            `<127.0.0.1> Offering the key ansible_private_key \(ssh-ed25519 SHA256:(?s:.*)ok=1`,
		usual + "ansible_password: pw-marker":                                                                                          `Sending the password(?s:.*)ok=1`,
		usual + "ansible_password: pw-marker, ansible_ssh_password_mechanism: disable":                                                 `unreachable=1`,
		usual + "ansible_shell_type: powershell":                                                                                       `does not implement ansible_shell_type 'powershell'`,
		usual + "ansible_connection: paramiko, ansible_paramiko_proxy_command: 'ls /no-%r'":                                            `ProxyCommand: ls: .*/no-deploy`,
		common + fmt.Sprintf("ansible_connection: paramiko, ansible_paramiko_port: %d, ansible_paramiko_pass: pw-marker", server.Port): `ok=1`,
	} {
		require.NoError(t, os.WriteFile(w.path("hosts.yml"), []byte("all: {hosts: {web: {"+variables+"}}}\n"), 0o600))
		printed, _ := w.run("-vvvv", "-i", "hosts.yml", "site.yml")
		assert.Regexp(t, want, printed)
		assert.NotContains(t, printed, "pw-marker")
		assert.NotContains(t, printed, "PRIVATE KEY")
	}
}
