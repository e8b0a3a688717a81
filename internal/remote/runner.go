// Package remote runs module calls on hosts: it pools connections, starts agents and becomes other users.
package remote

import (
	"context"
	"time"

	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/wire"
)

// Runner is the engine's only way to a host. Role tests replace it with mocks.
// Its methods are safe for concurrent use.
type Runner interface {
	// Run executes one module call. A module that ran and failed is a result with "failed"
	// set. An *UnreachableError means that the outcome is unknown, so the call must not be
	// sent again. Any other error, such as a refused sudo, fails the task.
	Run(ctx context.Context, to Target, call *wire.Call) (*value.Dict, error)
	// Raw runs a command through the host's shell, with no agent.
	Raw(ctx context.Context, to Target, command string) (RawResult, error)
	// Reset drops the target's connection, so that the next call logs in anew.
	Reset(to Target)
	// Close ends every agent and connection.
	Close()
}

// RawResult is what a raw command printed and returned.
type RawResult struct {
	Stdout, Stderr string
	Status         int
}

// Target says how to reach a host and whom to be there. It is worked out for each task.
type Target struct {
	Login
	Become Become
}

// Login identifies a connection: tasks with equal Logins share one.
type Login struct {
	Local           bool   // the local connection; the other fields are then unused
	Address         string // ansible_host; may be an alias in ~/.ssh/config
	Port            int    // zero leaves it to the SSH configuration
	User, Password  string
	KeyFile         string
	SSHArgs         string // ssh_args, ssh_common_args and ssh_extra_args, joined in that order
	SSHExecutable   string // empty means gplay's own client where it can serve, and otherwise "ssh"
	HostKeyChecking bool
	Timeout         time.Duration // for connecting
	Retries         int           // further attempts at connecting
	RemoteTmp       string        // ansible_remote_tmp; empty means the default
}

// Become says whom to run as. An empty Method means the login user.
type Become struct {
	Method         string // sudo, su or doas
	User, Password string
	Executable     string // empty means the method's name
	Flags          string // passed on unparsed; empty means the method's default
}

// stoppedError is context.Canceled in the user's words.
type stoppedError string

const (
	stoppedBeforeTask stoppedError = "The run was stopped before the task reached the host."
	stoppedDuringTask stoppedError = "The run was stopped during the task, which may have run wholly, in part or not at all."
)

func (e stoppedError) Error() string { return string(e) }
func (e stoppedError) Unwrap() error { return context.Canceled }

// explainStop replaces a bare cancellation by what is known, and leaves any other error.
func explainStop(err error, known stoppedError) error {
	if err == context.Canceled { //nolint:errorlint // one that is wrapped has been explained
		return known
	}
	return err
}

// UnreachableError reports that a host could not be reached, or was lost.
type UnreachableError struct{ Err error }

func (e *UnreachableError) Error() string { return e.Err.Error() }
func (e *UnreachableError) Unwrap() error { return e.Err }
