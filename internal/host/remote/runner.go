// Package remote runs module calls on hosts: it pools connections, starts agents and becomes other users.
package remote

import (
	"context"
	"errors"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/host/wire"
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
	// UseTTY gives a raw command's output as a terminal would: one stream, whose lines end in \r\n.
	UseTTY bool
}

// Login identifies a connection: tasks with equal Logins share one.
type Login = transport.Login

// Become says whom to run as. An empty Method means the login user.
type Become struct {
	Method         string // sudo, su, doas or the name of a Plugin
	User, Password string
	Executable     string // empty means the method's name
	Flags          string // passed on unparsed; empty means the method's default
	Dir            string // where the program is started; empty means the login's directory
	Prompts        string // more words with which su or doas may ask for the password, one on each line

	// A Method that is not built in has a Plugin, or else Lack says why it has none.
	Plugin BecomePlugin
	Lack   string
}

// BecomePlugin is a become method that is not built in. Its dynamic type must be comparable.
type BecomePlugin interface {
	// Wrap returns the command line that runs another as the user.
	Wrap(command string) (string, error)
	NeedsTerminal() bool
	// Read says whether what the program has printed asks for the password, or says that it is wrong or missing.
	Read(output string) (prompts, incorrect, missing bool)
}

// HalfDone tells the user what killing a task may leave.
const HalfDone = "A program that is killed can leave its work half done, such as a package that is unpacked but not set up: check the host."

// stoppedError is context.Canceled in the user's words.
type stoppedError string

const (
	stoppedBeforeTask stoppedError = "The run was stopped before the task reached the host."
	stoppedDuringTask stoppedError = "The run was stopped during the task, which may have run wholly, in part or not at all. " + HalfDone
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

// lostError holds the cause for which a host was lost during a task.
type lostError string

func (e lostError) Error() string {
	return "Lost the host during the task: " + string(e) + ". The task may have run wholly, in part or not at all, and was not sent again."
}

// LeavesOutcomeUnknown reports whether a Runner's error is of a call that may have reached its host.
func LeavesOutcomeUnknown(err error) bool {
	return errors.As(err, new(lostError)) || errors.Is(err, stoppedDuringTask) || errors.Is(err, wire.ErrLeftRunning)
}

// UnreachableError reports that a host could not be reached, or was lost.
type UnreachableError struct{ Err error }

func (e *UnreachableError) Error() string { return e.Err.Error() }
func (e *UnreachableError) Unwrap() error { return e.Err }
