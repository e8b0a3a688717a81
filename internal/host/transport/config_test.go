package transport

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/sshtest"
)

// useFolders gives the machine and the account empty configurations, and $HOME a misleading one.
func useFolders(t *testing.T) (system, home string) {
	system, home = t.TempDir(), t.TempDir()
	account := localAccount()
	account.Home = home
	oldSystem, oldAccount := systemFolder, localAccount
	systemFolder, localAccount = system, func() sys.User { return account }
	t.Cleanup(func() { systemFolder, localAccount = oldSystem, oldAccount })
	other := t.TempDir()
	t.Setenv("HOME", other)
	for _, folder := range []string{home + "/.ssh", other + "/.ssh", system + "/ssh_config.d"} {
		require.NoError(t, os.Mkdir(folder, 0o700))
	}
	write(t, other+"/.ssh/config", "HostName elsewhere\n")
	return system, home
}

func TestHomeIsTheAccounts(t *testing.T) {
	_, home := useFolders(t)
	path := write(t, home+"/.ssh/config", "Host PROD\n HostName upper\nHost prod\n User CORP\\alice\n")
	c, err := resolve("prod", nil, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"prod", `CORP\alice`, home + "/.ssh/id_rsa"}, []string{c.hostName(), c.user(), c.identityFiles()[0]})

	require.NoError(t, os.Chmod(path, 0o666))
	c, err = resolve("prod", nil, nil)
	require.NoError(t, err)
	assert.Contains(t, c.unsupported, "others can write")
}

func TestRedHatsConfigurationNeedsNoSystemSSH(t *testing.T) {
	if hasKerberos(os.Environ()) {
		t.Skip("this machine uses Kerberos")
	}
	system, _ := useFolders(t)
	write(t, system+"/ssh_config", "Include "+system+"/ssh_config.d/*.conf\n")
	write(t, system+"/ssh_config.d/50-redhat.conf", `Match final all
	Include `+system+`/policy
	GSSAPIAuthentication yes
	ForwardX11Trusted yes
	SendEnv LANG LC_CTYPE XMODIFIERS
`)
	write(t, system+"/policy", `Ciphers aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes256-ctr,aes256-cbc
MACs hmac-sha2-256-etm@openssh.com,hmac-sha1-etm@openssh.com,umac-128-etm@openssh.com,hmac-sha2-256
GSSAPIKexAlgorithms gss-curve25519-sha256-,gss-nistp256-sha256-
GSSAPIKeyExchange no
KexAlgorithms curve25519-sha256,ecdh-sha2-nistp256,diffie-hellman-group18-sha512
HostKeyAlgorithms ecdsa-sha2-nistp256,sk-ssh-ed25519@openssh.com,ssh-ed25519,rsa-sha2-256
PubkeyAcceptedAlgorithms ecdsa-sha2-nistp256,ssh-ed25519,ssh-ed25519-cert-v01@openssh.com,rsa-sha2-256
HostbasedAcceptedAlgorithms ecdsa-sha2-nistp256,ssh-ed25519
CASignatureAlgorithms ecdsa-sha2-nistp256,ssh-ed25519,rsa-sha2-256
RequiredRSASize 2048
`)
	server := sshtest.Start(t, sshtest.Options{})
	to := endpointOf(server, "")
	to.SSHArgs = "-o IdentityAgent=none -o UserKnownHostsFile=" + server.KnownHosts
	_, c, err := to.resolve()
	require.NoError(t, err)
	assert.Empty(t, c.unsupported)
	assert.Equal(t, "aes256-gcm@openssh.com", c.clientConfig().Ciphers[0])
	assert.NoError(t, logIn(t, &Dialer{}, to))
}

// Ansible puts ssh_args before its own options, and the other arguments after them.
func TestArgumentsKeepAnsiblesOrder(t *testing.T) {
	const own = "-F none -o User=args -p 1 -o StrictHostKeyChecking=yes"
	to := Endpoint{Login: Login{Address: "h", User: `CORP\alice`, Port: 2, FirstSSHArgs: own}}
	_, c, err := to.resolve()
	require.NoError(t, err)
	assert.Equal(t, []any{"args", "1", false}, []any{c.user(), c.port(), c.acceptsAnyHostKey()})
	to.FirstSSHArgs, to.SSHArgs = "", own
	_, c, err = to.resolve()
	require.NoError(t, err)
	assert.Equal(t, []any{`CORP\alice`, "2", true}, []any{c.user(), c.port(), c.acceptsAnyHostKey()})
}

func TestMistakeIsLeftToSSH(t *testing.T) {
	file := write(t, t.TempDir()+"/config", "Host other\n User x\nHots prod\n HostName 10.0.0.1\n")
	t.Setenv("PATH", t.TempDir())
	_, err := new(Dialer).Dial(t.Context(), Endpoint{Login: Login{Address: "prod", SSHArgs: "-F " + file}})
	assert.ErrorContains(t, err, "hots at "+file+":3 needs the system's ssh")
}
