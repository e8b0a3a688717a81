// Package engine runs Ansible playbooks from a Go program. docs/go-api.md is a guide to it.
//
// It reads ansible.cfg and the ANSIBLE_* and GPLAY_* variables as the gplay command does. Several
// runs may go on at once, each with its own Options.
package engine

import (
	"context"
	"errors"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/host/agent"
	"github.com/gplay-project/gplay/internal/run/launch"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/tools/check"
)

// Init serves as gplay's agent and never returns, if the program was started to be one: that is how
// tasks run on the local connection. Importing this package calls it, and calling it again does nothing.
func Init() { agent.RunIfInvoked() }

// A program that went on to its main would run its playbooks again in every agent.
func init() { Init() }

// Counts is a host's line in the recap.
type Counts struct{ OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int }

// Summary is how a run ended.
type Summary struct {
	ExitStatus int // as the gplay command's: 0, 2 if a host failed, 4 if one was unreachable, 99 if ctx ended
	Hosts      map[string]Counts
}

// Run runs playbooks to their end, or until ctx ends. Cancelling it leaves the running tasks to finish
// on their hosts; a deadline kills them, as a task's timeout does.
// A host that fails is no error: an error means that the content or the options are at fault, and is an *Error.
// Errors and warnings hold no secret.
func Run(ctx context.Context, o Options) (Summary, error) {
	w := newWatcher(o)
	s, err := o.open(ctx, true, w.warn)
	if err != nil {
		return Summary{}, exported(err)
	}
	defer s.Close()
	playbooks, err := s.Load(o.Playbooks)
	if err == nil {
		err = check.Admit(s, playbooks, o.StartAtTask == "")
	}
	if err != nil {
		return Summary{}, exported(s.Files.Secrets.HideError(err))
	}
	w.watch(s)
	run := launch.New(ctx, s, launch.Options{Options: scheduler.Options{Observer: w, StartAtTask: o.StartAtTask}})
	status, err := run.Playbooks(ctx, playbooks)
	return Summary{ExitStatus: status, Hosts: w.counts}, exported(s.Files.Secrets.HideError(err))
}

// Error is a fault in the content or the options. It holds no secret.
type Error struct {
	Message      string
	Hint         string // what to try; may be empty
	File         string // empty if the fault has no place; may name an option, as "--extra-vars" does
	Line, Column int    // from 1; zero if not known
	ExitStatus   int    // what the gplay command exits with for this fault

	cause error
}

// Error gives the place, the message and the hint on one line.
func (e *Error) Error() string {
	return (&diag.Error{At: diag.Pos{File: e.File, Line: e.Line}, Msg: e.Message, Hint: e.Hint}).Error()
}

// Unwrap lets errors.Is find a cause such as fs.ErrNotExist.
func (e *Error) Unwrap() error { return e.cause }

func exported(err error) error {
	if err == nil {
		return nil
	}
	e := &Error{Message: err.Error(), ExitStatus: diag.ExitStatus(err), cause: err}
	if problem, ok := errors.AsType[*diag.Error](err); ok {
		e.Message, e.Hint = problem.Msg, problem.Hint
		e.File, e.Line, e.Column = problem.At.File, problem.At.Line, problem.At.Column
	}
	return e
}
