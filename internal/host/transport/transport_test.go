package transport

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

func endpointOf(server *sshtest.Server, args string) Endpoint {
	return Endpoint{Login: Login{Address: server.Address, Port: server.Port, KeyFile: server.KeyFile, SSHArgs: args + " " + server.SSHArgs(), HostKeyChecking: true}}
}

// logIn connects and runs a command.
func logIn(t *testing.T, d *Dialer, to Endpoint) error {
	conn, err := d.Dial(t.Context(), to)
	if err != nil {
		return err
	}
	defer conn.Close()
	p, err := conn.Start(t.Context(), Command{Line: "echo in", Stderr: io.Discard})
	require.NoError(t, err)
	defer p.Close()
	output, _ := io.ReadAll(p.Stdout)
	if _, err = p.Wait(); err == nil {
		assert.Equal(t, "in\n", string(output))
	}
	return err
}

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestHostKeys(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{Password: "pw"})
	text, _ := os.ReadFile(server.KnownHosts)
	right := string(text)
	name, key, _ := strings.Cut(right, " ")
	wrong := name + " " + string(ssh.MarshalAuthorizedKey(sshtest.WriteKey(t, t.TempDir()+"/k", "").PublicKey()))
	for _, c := range []struct{ known, strict, failure string }{
		{known: "garbage line\n" + wrong + right, strict: "yes"},
		{known: "[127.0.0.?]:* " + key, strict: "yes"},
		{known: "127.0.0.1 " + key, strict: "yes"},
		{strict: "ask", failure: "is not in known_hosts"},
		{known: "# no line break", strict: "accept-new"},
		{known: wrong, strict: "accept-new", failure: "has changed"},
		{known: wrong, strict: "no", failure: "the password was withheld"},
		{known: right + "@revoked * " + key, strict: "no", failure: "is revoked"},
	} {
		write(t, server.KnownHosts, c.known)
		server.Passwords.Store(0)
		to := endpointOf(server, "-o HashKnownHosts=yes -o PubkeyAuthentication=no -oStrictHostKeyChecking="+c.strict)
		to.Password = "pw"
		if err := logIn(t, &Dialer{}, to); c.failure != "" {
			assert.ErrorContains(t, err, c.failure)
			assert.Zero(t, server.Passwords.Load())
		} else {
			assert.NoError(t, err, c)
			assert.NoError(t, logIn(t, &Dialer{}, endpointOf(server, "")), "the key is on record")
		}
	}
}

func TestPasswords(t *testing.T) {
	for _, interactive := range []bool{false, true} {
		to := endpointOf(sshtest.Start(t, sshtest.Options{Password: "pw", KeyboardInteractive: interactive}), "-o PubkeyAuthentication=no")
		to.Password = "pw"
		assert.NoError(t, logIn(t, &Dialer{}, to))
		to.Password = "wrong"
		assert.ErrorContains(t, logIn(t, &Dialer{}, to), "Permission denied")
	}
}

func TestPassphraseIsAskedOnce(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	server.Authorize(t, sshtest.WriteKey(t, server.KeyFile, "phrase").PublicKey())
	assert.ErrorContains(t, logIn(t, &Dialer{}, endpointOf(server, "")), "needs a passphrase")
	asked := 0
	d := &Dialer{Passphrase: func(string) (string, error) { asked++; return "phrase", nil }}
	assert.NoError(t, logIn(t, d, endpointOf(server, "")))
	assert.NoError(t, logIn(t, d, endpointOf(server, "")))
	assert.Equal(t, 1, asked)
}

func TestCertificate(t *testing.T) {
	authority := sshtest.WriteKey(t, t.TempDir()+"/ca", "")
	server := sshtest.Start(t, sshtest.Options{Authority: authority.PublicKey()})
	cert := &ssh.Certificate{Key: sshtest.WriteKey(t, server.KeyFile, "").PublicKey(), CertType: ssh.UserCert,
		ValidPrincipals: []string{LocalUser()}, ValidBefore: ssh.CertTimeInfinity}
	assert.ErrorContains(t, logIn(t, &Dialer{}, endpointOf(server, "")), "no key was accepted")
	require.NoError(t, cert.SignCert(rand.Reader, authority))
	write(t, server.KeyFile+"-cert.pub", string(ssh.MarshalAuthorizedKey(cert)))
	assert.NoError(t, logIn(t, &Dialer{}, endpointOf(server, "")))
}

func TestSSHAgent(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	pem, _ := os.ReadFile(server.KeyFile)
	key, err := ssh.ParseRawPrivateKey(pem)
	require.NoError(t, err)
	require.NoError(t, os.Remove(server.KeyFile))
	keyring := agent.NewKeyring()
	require.NoError(t, keyring.Add(agent.AddedKey{PrivateKey: key}))
	listener, err := net.Listen("unix", filepath.Join(t.TempDir(), "a"))
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(keyring, conn)
		}
	}()
	assert.NoError(t, logIn(t, &Dialer{}, endpointOf(server, "-o IdentityAgent="+listener.Addr().String())))
}

func TestBastionsAndSystemSSH(t *testing.T) {
	bastion, server := sshtest.Start(t, sshtest.Options{}), sshtest.Start(t, sshtest.Options{Password: "pw"})
	file := write(t, t.TempDir()+"/config", fmt.Sprintf(
		"Host gate\n HostName 127.0.0.1\n Port %d\n IdentityFile %s\n UserKnownHostsFile %s\n IdentityAgent none\n",
		bastion.Port, bastion.KeyFile, bastion.KnownHosts))
	d := &Dialer{}
	defer d.Close()
	to := endpointOf(server, "-J gate")
	to.SSHArgs += " -F " + file
	assert.NoError(t, logIn(t, d, to))
	assert.NoError(t, logIn(t, d, to))
	assert.EqualValues(t, 1, bastion.Logins.Load(), "hosts share the bastion's connection")
	assert.ErrorContains(t, logIn(t, d, endpointOf(server, `-o 'ProxyCommand=sh -c "echo no way to %h >&2"'`)), "no way to 127.0.0.1")

	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("the rest needs the system's ssh")
	}
	assert.NoError(t, logIn(t, d, endpointOf(server, "-o 'ProxyCommand=ssh -F "+file+" -W %h:%p gate'")))
	assert.EqualValues(t, 2, bastion.Logins.Load())
	to = endpointOf(server, "-o RekeyLimit=1G -o PubkeyAuthentication=no")
	assert.ErrorContains(t, logIn(t, d, to), "Permission denied (password,publickey)")
	to.Password = "pw"
	assert.NoError(t, logIn(t, d, to))
}

func TestConnectFailures(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	to := Endpoint{Login: Login{Address: "127.0.0.1", Port: port, SSHArgs: "-F none -o ConnectTimeout=1"}}
	assert.EqualError(t, logIn(t, &Dialer{}, to), fmt.Sprintf("connect to host 127.0.0.1 port %d: Connection timed out", port))
	listener.Close()
	assert.ErrorContains(t, logIn(t, &Dialer{}, to), ": Connection refused")
}

func TestRestartingSSHDIsAwaited(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a server to come back")
	}
	server, d := sshtest.Start(t, sshtest.Options{}), &Dialer{}
	require.NoError(t, logIn(t, d, endpointOf(server, "")))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listener.Close()
	to, attempts := endpointOf(server, ""), 0
	to.Port, to.Trace = listener.Addr().(*net.TCPAddr).Port, func(string) { attempts++ }
	assert.ErrorContains(t, logIn(t, &Dialer{}, to), "Connection refused")
	assert.Equal(t, 1, attempts, "a host that is new gets one attempt")
	attempts = 0
	assert.ErrorContains(t, logIn(t, d, to), "Connection refused")
	assert.Greater(t, attempts, 1)
}

func TestConfig(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/more", "Host web?\n  Port=2200\n")
	file := write(t, dir+"/config", "Include "+dir+"/m*\n"+`
Host web* !web9
  HostName %h.example.org # a comment
  User "de ploy"
Match host *.example.org user de*
  IdentityFile /keys/%n
Host odd
  PKCS11Provider /lib/x.so
Host *
  Port 1
  IdentityFile /keys/all
`)
	for alias, want := range map[string]string{
		"web1":    "de ploy web1.example.org 2200 [/keys/web1 /keys/all] ",
		"me@web9": "me web9 2200 [/keys/all] ",
		"me@odd":  "me odd 1 [/keys/all] pkcs11provider at " + file + ":9",
	} {
		c, err := resolve(alias, []string{"-CF", file, "-o", "ControlPersist=60s"}, nil)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprintf("%s %s %s %v %s", c.user(), c.hostName(), c.port(), c.identityFiles(), c.unsupported))
	}
}
