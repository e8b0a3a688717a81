package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/sshpattern"
	"github.com/gplay-project/gplay/internal/base/sys"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

const (
	// Unlike OpenSSH, gplay sends keep-alives unasked: a silent host must not hold up a run for ever.
	defaultAliveInterval = 15 * time.Second
	defaultAliveCount    = 4
	// After this much silence the connection is probed before it is given a task.
	probeAfter = 3 * time.Second

	// A connection keeps its buffers for the whole run, and a run may have thousands.
	stderrBuffer = 1 << 10
	// Package ssh keeps two copies of its largest packet, and Go rounds what is over 32 KiB up to 40.
	largestPacket = 32<<10 - 256
)

// sshConn is a connection of gplay's own client.
type sshConn struct {
	client       *ssh.Client
	link         *link
	env          [][2]string
	forwardAgent bool
	probeTimeout time.Duration

	open context.Context // ends with the connection, and has the reason as its cause
	end  context.CancelCauseFunc
}

func newSSHConn(client *ssh.Client, link *link, c *config, trusted bool) *sshConn {
	conn := &sshConn{client: client, link: link, env: c.environment(), probeTimeout: c.duration("connecttimeout", defaultTimeout)}
	conn.open, conn.end = context.WithCancelCause(context.Background())
	if trusted && c.flag("forwardagent", false) {
		conn.forwardAgent = agent.ForwardToRemote(client, c.agentSocket()) == nil
	}
	go func() {
		_ = client.Wait() // the wording is ours
		conn.fail(errors.New("the connection was closed"))
	}()
	go conn.keepAlive(c.duration("serveraliveinterval", defaultAliveInterval), c.number("serveralivecountmax", defaultAliveCount))
	return conn
}

// environment returns the variables of SendEnv and SetEnv.
func (c *config) environment() (env [][2]string) {
	patterns := c.options["sendenv"]
	for _, pair := range c.env {
		if name, text, _ := strings.Cut(pair, "="); sshpattern.MatchesAny(patterns, name) {
			env = append(env, [2]string{name, text})
		}
	}
	for _, pair := range slices.Backward(c.options["setenv"]) { // the first for a name wins
		name, text, _ := strings.Cut(pair, "=")
		env = append(env, [2]string{name, text})
	}
	return env
}

func (c *sshConn) fail(cause error) {
	c.end(cause)
	c.link.Close()
}

func (c *sshConn) Close() { c.fail(errors.New("gplay closed the connection")) }

func (c *sshConn) ping() bool {
	_, _, err := c.client.SendRequest("keepalive@openssh.com", true, nil)
	return err == nil
}

// keepAlive takes any byte as a sign of life, as a reply may be queued behind a large transfer.
func (c *sshConn) keepAlive(interval time.Duration, count int) {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	var heard *time.Time
	for unanswered := 0; ; {
		select {
		case <-c.open.Done():
			return
		case <-tick.C:
		}
		// The length of the silence would not do: a late tick is more than an interval after a prompt reply.
		if latest := c.link.lastHeard.Load(); latest != heard {
			heard, unanswered = latest, 0
		}
		if unanswered++; unanswered > count {
			c.fail(fmt.Errorf("the host has been silent for %v", c.link.silence().Round(time.Second)))
			return
		}
		go c.ping()
	}
}

func (c *sshConn) Alive(ctx context.Context) bool {
	if c.open.Err() == nil && c.link.silence() > probeAfter {
		answered := make(chan bool, 1)
		go func() { answered <- c.ping() }()
		select {
		case ok := <-answered:
			return ok
		case <-ctx.Done():
		case <-time.After(c.probeTimeout):
			return c.link.silence() < c.probeTimeout
		}
	}
	return c.open.Err() == nil
}

func (c *sshConn) Start(ctx context.Context, command Command) (*Process, error) {
	type started struct {
		process *Process
		err     error
	}
	done := make(chan started)
	go func() {
		process, err := c.start(command)
		select {
		case done <- started{process, err}:
		case <-ctx.Done():
			if err == nil {
				process.Close()
			}
		}
	}()
	select {
	case s := <-done:
		return s.process, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// start uses a bare channel, since an ssh.Session waits for a reply to each request, and hides
// the exit status for as long as a daemon holds the output.
func (c *sshConn) start(command Command) (*Process, error) {
	channel, requests, err := c.client.OpenChannel("session", nil)
	if refused := new(ssh.OpenChannelError); errors.As(err, &refused) {
		return nil, &sessionRefusedError{refused.Message}
	} else if err != nil {
		return nil, fmt.Errorf("cannot open a session: %s", plainly(err))
	}
	p := &Process{Stdin: channelInput{channel}, Stdout: channel, exited: make(chan struct{})}
	p.Close = sync.OnceFunc(func() { go channel.Close() }) // a stuck connection blocks writes
	stderrDone := make(chan struct{})
	go func() {
		defer close(stderrDone)
		_, _ = io.CopyBuffer(command.Stderr, channel.Stderr(), make([]byte, stderrBuffer))
	}()
	go c.awaitExit(p, requests, stderrDone)

	// Requests that want no reply cost no round trip. If one fails, so does the last.
	for _, pair := range c.env {
		_, _ = channel.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{pair[0], pair[1]}))
	}
	if c.forwardAgent {
		_, _ = channel.SendRequest("auth-agent-req@openssh.com", false, nil)
	}
	if command.TTY {
		_, _ = channel.SendRequest("pty-req", false, ssh.Marshal(struct {
			Term                         string
			Columns, Rows, Width, Height uint32
			Modes                        string
		}{Term: "dumb", Modes: "\x00"}))
	}
	if accepted, err := channel.SendRequest("exec", true, ssh.Marshal(struct{ Line string }{command.Line})); err == nil && !accepted {
		p.Close()
		return nil, errors.New("the host refused to run a command")
	}
	return p, nil // if the connection broke, the command may have started, and Wait says so
}

func (c *sshConn) awaitExit(p *Process, requests <-chan *ssh.Request, stderrDone <-chan struct{}) {
	defer ssh.DiscardRequests(requests)
	defer close(p.exited)
	for request := range requests {
		if request.Type != "exit-status" && request.Type != "exit-signal" {
			_ = request.Reply(false, nil)
			continue
		}
		exit := struct{ Status uint32 }{Status: 255} // what ssh gives for a signal
		if request.Type == "exit-status" {
			_ = ssh.Unmarshal(request.Payload, &exit)
		}
		p.status = int(exit.Status)
		sys.Await(orphanedStderrWait, stderrDone)
		return
	}
	// When a connection ends, its channels close a moment before the reason is known.
	if sys.Await(exitGrace, c.open.Done()) {
		p.err = context.Cause(c.open)
	} else {
		p.err = errors.New("the session was closed")
	}
}

type channelInput struct{ ssh.Channel }

func (c channelInput) Write(p []byte) (written int, err error) {
	for packet := range slices.Chunk(p, largestPacket) {
		n, err := c.Channel.Write(packet)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (c channelInput) Close() error { return c.CloseWrite() }
