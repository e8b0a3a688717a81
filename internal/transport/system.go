package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/shlex"
	"github.com/gplay-project/gplay/internal/sys"
)

// sshFailed is the status with which ssh reports a failure of its own.
const sshFailed = 255

// askPass gives ssh the password from its environment, so that it is in no file or process list.
const askPass = `#!/bin/sh
case "$1" in *assword*) printf '%s\n' "$GPLAY_SSH_PASSWORD" ;; *) exit 1 ;; esac
`

// systemSSH runs the system's ssh once for each command, which means once for each agent.
type systemSSH struct {
	argv          []string
	address       string
	env           sys.Environ
	removeAskPass func() // nil without a password
}

func newSystemSSH(to Endpoint, args []string, c *config) (Conn, error) {
	program, err := exec.LookPath(cmp.Or(to.Executable, "ssh"))
	if err != nil {
		return nil, fmt.Errorf("%s needs the system's ssh: %w", cmp.Or(c.unsupported, "ssh_executable"), err)
	}
	conn := &systemSSH{address: to.Address, env: os.Environ()}
	conn.argv = slices.Concat([]string{program}, args, []string{
		"-e", "none",
		"-o", fmt.Sprintf("ServerAliveInterval=%.0f", c.duration("serveraliveinterval", defaultAliveInterval).Seconds()),
		"-o", fmt.Sprintf("ConnectionAttempts=%d", c.number("connectionattempts", 1)+to.Retries),
	})
	if to.Password == "" {
		conn.argv = append(conn.argv, "-o", "PasswordAuthentication=no", "-o", "KbdInteractiveAuthentication=no")
		return conn, nil
	}
	askPassPath, remove, err := sys.WriteProgram("askpass", strings.NewReader(askPass))
	if err != nil {
		return nil, err
	}
	conn.removeAskPass = remove
	conn.argv = append(conn.argv, "-o", "NumberOfPasswordPrompts=1")
	conn.env = conn.env.With("SSH_ASKPASS="+askPassPath, "SSH_ASKPASS_REQUIRE=force", "GPLAY_SSH_PASSWORD="+to.Password)
	return conn, nil
}

func (s *systemSSH) Alive(context.Context) bool { return true }

func (s *systemSSH) Close() {
	if s.removeAskPass != nil {
		s.removeAskPass()
	}
}

func (s *systemSSH) Start(_ context.Context, command Command) (*Process, error) {
	terminal := "-T"
	if command.TTY {
		terminal = "-tt"
	}
	cmd := helperCommand(shlex.Join(slices.Concat(s.argv, []string{terminal, s.address, command.Line})))
	said := &Tail{}
	cmd.Env, cmd.Stderr = s.env, io.MultiWriter(said, command.Stderr)
	ssh, err := startPiped(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{Stdin: ssh.Stdin, Stdout: ssh.Stdout, Close: ssh.Close, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		if p.status, _ = ssh.Wait(); p.status == sshFailed {
			p.err = errors.New(cmp.Or(said.String(), "ssh failed without a message"))
		}
	}()
	return p, nil
}
