package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// sshFailed is the status with which ssh reports a failure of its own.
const sshFailed = 255

// askPass gives ssh the password from its environment, so that it is in no file or process list.
const askPass = `#!/bin/sh
case "$1" in *"$GPLAY_SSH_PROMPT"*) printf '%s\n' "$GPLAY_SSH_PASSWORD" ;; *) exit 1 ;; esac
`

// systemSSH runs the system's ssh once for each command, which means once for each agent.
type systemSSH struct {
	to            Endpoint
	argv          []string
	env           sys.Environ
	removeAskPass func() // nil without a password
}

func newSystemSSH(to Endpoint, args []string, c *config) (Conn, error) {
	program, err := exec.LookPath(cmp.Or(to.SSHExecutable, "ssh"))
	if err != nil {
		return nil, fmt.Errorf("%s needs the system's ssh: %w", c.unsupported, err)
	}
	if to.Key != "" {
		return nil, fmt.Errorf("%s needs the system's ssh, which gplay cannot give ansible_private_key: "+
			"use ansible_private_key_file or ssh-agent", c.unsupported)
	}
	conn := &systemSSH{to: to, env: c.env}
	conn.argv = slices.Concat([]string{program}, args, []string{
		"-e", "none",
		"-o", fmt.Sprintf("ServerAliveInterval=%.0f", c.duration("serveraliveinterval", defaultAliveInterval).Seconds()),
		"-o", fmt.Sprintf("ConnectionAttempts=%d", c.number("connectionattempts", 1)+to.Retries),
	})
	if to.Trace != nil {
		conn.argv = append(conn.argv, "-v")
		to.trace("%s needs the system's ssh: %s", c.unsupported, shlex.Join(append(slices.Clone(conn.argv), to.Address)))
	}
	if to.Password != "" {
		err = conn.offerPassword()
	}
	return conn, err
}

func (s *systemSSH) offerPassword() error {
	path, remove, err := sys.WriteProgram("askpass", strings.NewReader(askPass))
	if err != nil {
		return err
	}
	s.removeAskPass = remove
	s.argv = append(s.argv, "-o", "NumberOfPasswordPrompts=1")
	prompt := "assword"
	if s.to.usesToken() {
		prompt = "Enter PIN for "
	}
	s.env = s.env.With("SSH_ASKPASS="+path, "SSH_ASKPASS_REQUIRE=force",
		"GPLAY_SSH_PROMPT="+cmp.Or(s.to.PasswordPrompt, prompt), "GPLAY_SSH_PASSWORD="+s.to.Password)
	// Before 8.4, ssh runs that program only if there is a display and it has no terminal.
	if s.env.Get("DISPLAY") == "" {
		s.env, s.argv = s.env.With("DISPLAY=none"), append(s.argv, "-x")
	}
	return nil
}

// StopSharing makes the next login a new one, where the system's ssh would use a ControlMaster's.
// Sessions that the master is serving go on.
func (d *Dialer) StopSharing(to Endpoint) {
	_, borrowed := d.borrowed.Load(to.Address)
	if args, c, err := to.resolve(); err == nil && (borrowed || c.unsupported != "") {
		tellMaster(context.Background(), to, args, "stop")
	}
}

// tellMaster reports false if there is no ControlMaster for the host.
func tellMaster(ctx context.Context, to Endpoint, args []string, request string) bool {
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	return exec.CommandContext(ctx, cmp.Or(to.SSHExecutable, "ssh"), slices.Concat(args, []string{"-O", request, to.Address})...).Run() == nil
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
	cmd := helperCommand(shlex.Join(slices.Concat(s.argv, []string{terminal, s.to.Address, command.Line})), s.env)
	said := &Tail{}
	cmd.Stderr = io.MultiWriter(said, command.Stderr)
	if s.to.Trace != nil {
		cmd.Stderr = debugFilter{s.to.Trace, cmd.Stderr}
	}
	if s.to.Password != "" {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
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

// debugFilter takes what `ssh -v` adds out of standard error, and traces the lines about logging in.
// The others would show the command.
type debugFilter struct {
	trace func(message string)
	rest  io.Writer
}

func (f debugFilter) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		starts := func(prefixes ...string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) })
		}
		switch {
		case starts("debug1: Offering", "debug1: Trying", "debug1: Server ", "debug1: Authentication", "debug1: Connecting", "Authenticated to"):
			f.trace(strings.TrimSpace(strings.TrimPrefix(string(line), "debug1: ")))
		case !starts("debug1: ", "OpenSSH_", "Transferred: ", "Bytes per second: "):
			if _, err := f.rest.Write(line); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}
