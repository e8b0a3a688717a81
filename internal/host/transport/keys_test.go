package transport

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

func TestOfferedKeysAreTraced(t *testing.T) {
	server, dir := sshtest.Start(t, sshtest.Options{}), t.TempDir()
	refused := sshtest.WriteKey(t, dir+"/refused", "")
	sshtest.WriteKey(t, dir+"/spare", "")
	to := endpointOf(server, "-i "+dir+"/spare")
	to.FirstSSHArgs = "-i " + dir + "/absent -i " + dir + "/refused"
	var trace []string
	to.Trace = func(message string) { trace = append(trace, message) }
	require.NoError(t, logIn(t, &Dialer{}, to))
	require.Len(t, trace, 6, "the spare key is not reached")
	assert.Contains(t, trace[2], dir+"/absent")
	assert.Equal(t, "Offering the key "+dir+"/refused ("+describeKey(refused.PublicKey())+")", trace[3])
	assert.Equal(t, "The host accepts the key "+server.KeyFile, trace[5])
}

func TestKeyAsText(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	server.Authorize(t, sshtest.WriteKey(t, server.KeyFile, "phrase").PublicKey())
	text, _ := os.ReadFile(server.KeyFile)
	to := endpointOf(server, "")
	to.KeyFile, to.Key, to.Passphrase = "", string(text), "wrong"
	assert.ErrorContains(t, logIn(t, &Dialer{}, to), "ansible_private_key: ")
	to.Passphrase = "phrase"
	assert.NoError(t, logIn(t, &Dialer{}, to))
}

func TestPolicyOnKeys(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	require.NoError(t, err)
	write(t, server.KeyFile, string(pem.EncodeToMemory(block)))
	public, err := ssh.NewPublicKey(&key.PublicKey)
	require.NoError(t, err)
	server.Authorize(t, public)
	for option, failure := range map[string]string{
		"RequiredRSASize=2048":                  "",
		"RequiredRSASize=3072":                  "it has 2048 bits",
		"PubkeyAcceptedAlgorithms=+ssh-rsa":     "",
		"PubkeyAcceptedKeyTypes=rsa-sha2-256":   "",
		"PubkeyAcceptedAlgorithms=ssh-ed25519":  "does not allow ssh-rsa",
		"PubkeyAcceptedAlgorithms=-rsa*,ssh-r*": "does not allow ssh-rsa",
	} {
		if err := logIn(t, &Dialer{}, endpointOf(server, "-o "+option)); failure == "" {
			assert.NoError(t, err, option)
		} else {
			assert.ErrorContains(t, err, failure, option)
		}
	}
}

func TestKnownKeys(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	text, _ := os.ReadFile(server.KnownHosts)
	_, key, _ := strings.Cut(string(text), " ")
	assert.Equal(t, "* "+key, endpointOf(server, "").KnownKeys())
	assert.Empty(t, endpointOf(server, "-o StrictHostKeyChecking=no").KnownKeys())
	assert.Empty(t, endpointOf(server, "-o HostKeyAlias=stranger").KnownKeys())
}
