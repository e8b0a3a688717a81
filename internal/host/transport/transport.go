// Package transport starts commands on a host and gives their byte streams: on this machine,
// through gplay's own SSH client, through the system's ssh, or in a container.
package transport

import (
	"context"
	"io"
)

// Conn is a way to one account on one host. It is safe for concurrent use.
type Conn interface {
	// Start runs a command through the account's shell. ctx limits only the starting.
	Start(ctx context.Context, command Command) (*Process, error)
	// Alive reports whether the connection still works. After a quiet spell it asks the host,
	// which may have rebooted without a word.
	Alive(ctx context.Context) bool
	Close()
}

// Command is what Start runs.
type Command struct {
	Line string
	// TTY gives the command a terminal, which then carries standard error too.
	TTY    bool
	Stderr io.Writer
}

// Process is a running command.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader
	// Close releases the streams, and must be called. It may be called more than once.
	Close func()

	exited chan struct{}
	status int
	err    error
}

// Exited is closed once the command has ended, or the connection has.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns the exit status. An error means that the connection failed first.
func (p *Process) Wait() (status int, err error) {
	<-p.exited
	return p.status, p.err
}
