package sys

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesThatOnlyNSSKnows(t *testing.T) {
	dir := t.TempDir()
	const getent = `#!/bin/sh
case "$1 $2" in
"ahosts guest.invalid") printf '%s\n' '::1 STREAM guest' '127.0.0.1 STREAM' '127.0.0.1 DGRAM' ;;
"hosts 127.0.0.1") echo 127.0.0.1 guest.invalid guest ;;
*) exit 2 ;;
esac`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "getent"), []byte(getent), 0o700))
	t.Setenv("PATH", dir)
	defer func(path string) { nsswitchFile = path }(nsswitchFile)
	nsswitchFile = filepath.Join(dir, "nsswitch.conf")

	require.NoError(t, os.WriteFile(nsswitchFile, []byte("hosts: files [NOTFOUND=continue] dns # libvirt\n"), 0o600))
	assert.Nil(t, nssAddresses(t.Context(), "guest.invalid"), "Go can ask these sources itself")

	require.NoError(t, os.WriteFile(nsswitchFile, []byte("passwd: files\nhosts: files libvirt dns\n"), 0o600))
	addresses, err := LookupHost(t.Context(), "guest.invalid")
	require.NoError(t, err)
	assert.Equal(t, []string{"::1", "127.0.0.1"}, addresses)
	names := NamesOf(t.Context(), "127.0.0.1", time.Minute)
	assert.Equal(t, []string{"guest.invalid", "guest"}, names)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	conn, err := Dial(t.Context(), "tcp", "guest.invalid:"+port, time.Minute)
	require.NoError(t, err, "the second address answers")
	conn.Close()
}
