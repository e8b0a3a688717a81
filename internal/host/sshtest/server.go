// Package sshtest runs a real SSH server on loopback for tests, with no root. Its commands run
// on this machine as the test's own user, in a home directory of their own.
package sshtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/gplay-project/gplay/internal/py/shlex"
)

// Options configures a Server. The zero value accepts any user who has KeyFile.
type Options struct {
	Password            string        // also accepted, if set
	KeyboardInteractive bool          // the password is asked for that way only
	Authority           ssh.PublicKey // user certificates that it signed are accepted
	LoginScript         string        // shell text that runs before each command
	Env                 []string      // laid over PATH and HOME
	HomeName            string        // the last part of Home, if it matters
	User                string        // the only name that may log in, if set
	MaxSessions         int32         // how many commands a connection may run at once, if set
}

// Server is a running SSH server. It stops when the test ends.
type Server struct {
	Address    string
	Port       int
	Home       string
	KeyFile    string // a private key that may log in
	KnownHosts string // a file that holds the server's key

	// Logins, Commands and Passwords count what clients have done and sent.
	Logins, Commands, Passwords atomic.Int64

	options Options
	config  *ssh.ServerConfig
	running activity
	mu      sync.Mutex
	conns   map[*faultyConn]bool
	trap    atomic.Pointer[trap]
}

// Start starts a server.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dir := t.TempDir()
	s := &Server{
		Address: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Home: filepath.Join(t.TempDir(), options.HomeName),
		KeyFile: filepath.Join(dir, "key"), KnownHosts: filepath.Join(dir, "known_hosts"),
		options: options, conns: map[*faultyConn]bool{},
	}
	require.NoError(t, os.MkdirAll(s.Home, 0o700))
	hostKey := WriteKey(t, filepath.Join(dir, "host_key"), "")
	line := knownhosts.Line([]string{listener.Addr().String()}, hostKey.PublicKey())
	require.NoError(t, os.WriteFile(s.KnownHosts, []byte(line+"\n"), 0o600))
	s.Authorize(t, WriteKey(t, s.KeyFile, "").PublicKey())
	s.configure(hostKey)

	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			tracked := s.track(conn)
			s.running.Go(func() { s.serve(tracked) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		s.Cut()
		s.running.Wait()
	})
	return s
}

// SSHArgs returns options, as for ansible_ssh_common_args, that make a client trust this server
// and keep it from the user's own configuration and ssh-agent.
func (s *Server) SSHArgs() string {
	return shlex.Join([]string{"-F", "none", "-o", "IdentityAgent=none", "-o", "UserKnownHostsFile=" + s.KnownHosts})
}

// InventoryVars returns the words that point a host of an INI inventory at this server.
func (s *Server) InventoryVars() string {
	return fmt.Sprintf("ansible_host=%s ansible_port=%d ansible_ssh_private_key_file=%s ansible_ssh_common_args=%s",
		s.Address, s.Port, shlex.Quote(s.KeyFile), shlex.Quote(s.SSHArgs()))
}

// WriteKey makes a private key file, which is encrypted if there is a passphrase.
func WriteKey(t testing.TB, path, passphrase string) ssh.Signer {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	}
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	return signer
}

// Authorize makes key the one that may log in.
func (s *Server) Authorize(t testing.TB, key ssh.PublicKey) {
	require.NoError(t, os.WriteFile(s.authorizedFile(), key.Marshal(), 0o600))
}

func (s *Server) authorizedFile() string {
	return filepath.Join(filepath.Dir(s.KnownHosts), "authorized")
}

func (s *Server) configure(hostKey ssh.Signer) {
	verdict := func(ok bool) (*ssh.Permissions, error) {
		if !ok {
			return nil, errors.New("denied")
		}
		return nil, nil
	}
	checker := &ssh.CertChecker{
		IsUserAuthority: func(key ssh.PublicKey) bool {
			return s.options.Authority != nil && string(key.Marshal()) == string(s.options.Authority.Marshal())
		},
		UserKeyFallback: func(client ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			authorized, _ := os.ReadFile(s.authorizedFile())
			return verdict(string(key.Marshal()) == string(authorized) && (s.options.User == "" || s.options.User == client.User()))
		},
	}
	s.config = &ssh.ServerConfig{PublicKeyCallback: checker.Authenticate}
	s.config.AddHostKey(hostKey)
	if s.options.KeyboardInteractive {
		s.config.KeyboardInteractiveCallback = func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			answers, err := ask("", "", []string{"Password: "}, []bool{false})
			s.Passwords.Add(int64(len(answers)))
			return verdict(err == nil && answers[0] == s.options.Password)
		}
	} else if s.options.Password != "" {
		s.config.PasswordCallback = func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			s.Passwords.Add(1)
			return verdict(string(password) == s.options.Password)
		}
	}
}

func (s *Server) serve(conn *faultyConn) {
	defer conn.Close()
	_, channels, requests, err := ssh.NewServerConn(conn, s.config)
	if err != nil {
		return
	}
	s.Logins.Add(1)
	go ssh.DiscardRequests(requests)
	var sessions atomic.Int32
	for request := range channels {
		switch request.ChannelType() {
		case "session":
			if limit := s.options.MaxSessions; limit > 0 && sessions.Load() >= limit {
				_ = request.Reject(ssh.ConnectionFailed, "open failed")
				continue
			}
			sessions.Add(1)
			s.running.Go(func() {
				defer sessions.Add(-1)
				s.session(request)
			})
		case "direct-tcpip":
			go forward(request)
		default:
			_ = request.Reject(ssh.UnknownChannelType, "")
		}
	}
}

// forward makes the server a bastion, for loopback only.
func forward(request ssh.NewChannel) {
	var to struct {
		Host string
		Port uint32
		Rest []byte `ssh:"rest"`
	}
	if ssh.Unmarshal(request.ExtraData(), &to) != nil || !net.ParseIP(to.Host).IsLoopback() {
		_ = request.Reject(ssh.Prohibited, "loopback only")
		return
	}
	far, err := net.Dial("tcp", net.JoinHostPort(to.Host, fmt.Sprint(to.Port)))
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, err.Error())
		return
	}
	defer far.Close()
	near, requests, err := request.Accept()
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	go func() {
		defer near.Close()
		_, _ = io.Copy(near, far)
	}()
	_, _ = io.Copy(far, near)
}
