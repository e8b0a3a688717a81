package sys

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLeadsToSudo(t *testing.T) {
	c := Command{Dir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "install"), []byte("#!/bin/sh\nrun='sudo -E'\n"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "notes"), []byte("sudo id\n"), 0o600))
	for line, want := range map[string]bool{
		"sudo": true, "a|/usr/bin/sudo b": true, "true && ./install -y": true,
		"cat ./notes": false, "visudo -c /etc/sudoers": false, "apt install sudo-ldap": false, "ls /var/log/sudo/": false,
	} {
		assert.Equal(t, want, c.leadsToSudo(line), line)
	}
}

func TestTerminalIsHarmless(t *testing.T) {
	c, release := WithTerminal(Command{Argv: []string{"sh", "-c", `
		true </dev/tty && echo has one
		[ -t 0 ] || [ -t 1 ] || echo not on its streams
		read -r answer </dev/tty || echo no wait
		kill -HUP 0; echo survives`}, Env: os.Environ()})
	defer release()
	outcome, err := Run(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, Outcome{Stdout: "has one\nnot on its streams\nno wait\nsurvives\n"}, outcome)
}
