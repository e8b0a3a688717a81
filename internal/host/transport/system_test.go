package transport

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

// systemEndpoint reaches a server through a wrapper around the system's ssh.
func systemEndpoint(t *testing.T, server *sshtest.Server, prelude, args string) Endpoint {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("needs the system's ssh")
	}
	to := endpointOf(server, args)
	to.SSHExecutable = filepath.Join(t.TempDir(), "wrapper")
	require.NoError(t, os.WriteFile(to.SSHExecutable, []byte("#!/bin/sh\n"+prelude+"\nexec ssh \"$@\"\n"), 0o700))
	return to
}

// Without SSH_ASKPASS_REQUIRE, today's ssh decides as those before 8.4 did.
func TestPasswordWithOldSSH(t *testing.T) {
	t.Setenv("DISPLAY", "")
	const prelude = `unset SSH_ASKPASS_REQUIRE
		[ ! -r /proc/$$/stat ] || [ "$(cut -d' ' -f6 /proc/$$/stat)" = $$ ] || { echo "could have a terminal" >&2; exit 255; }`
	to := systemEndpoint(t, sshtest.Start(t, sshtest.Options{Password: "pw"}), prelude, "-o PubkeyAuthentication=no")
	to.Password = "pw"
	assert.NoError(t, logIn(t, &Dialer{}, to))
}

func TestPINIsNoPassword(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{Password: "pw"})
	to := systemEndpoint(t, server, "", "")
	to.KeyFile, to.Password, to.PKCS11Provider = "/absent", "1234", "/absent.so"
	assert.ErrorContains(t, logIn(t, &Dialer{}, to), "/absent.so")
	assert.Zero(t, server.Passwords.Load())
}

func TestStopSharing(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	to := systemEndpoint(t, server, "", "-o ControlMaster=auto -o ControlPersist=20 -o ControlPath="+t.TempDir()+"/c")
	d := &Dialer{}
	defer d.StopSharing(to)
	require.NoError(t, logIn(t, &Dialer{}, to))
	require.NoError(t, logIn(t, &Dialer{}, to))
	require.EqualValues(t, 1, server.Logins.Load())
	d.StopSharing(to)
	require.NoError(t, logIn(t, &Dialer{}, to))
	assert.EqualValues(t, 2, server.Logins.Load())

	keyless := to
	keyless.SSHExecutable, keyless.KeyFile = "", "/absent"
	require.NoError(t, logIn(t, d, keyless), "the master serves where gplay's own login is denied")
	d.StopSharing(keyless)
	assert.ErrorContains(t, logIn(t, d, keyless), "Permission denied")
}

func TestSystemSSHIsTraced(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	to := systemEndpoint(t, server, "", "")
	var trace strings.Builder
	to.Trace = func(message string) { trace.WriteString(message + "\n") }
	require.NoError(t, logIn(t, &Dialer{}, to))
	assert.Regexp(t, `(Offering public|Trying private) key: `+server.KeyFile, trace.String())
	assert.NotContains(t, trace.String(), "echo in")
}
