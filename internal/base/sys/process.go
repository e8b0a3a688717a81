package sys

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"strings"
	"syscall"
)

// Command is a program to run.
type Command struct {
	Argv  []string
	Env   Environ // also supplies the PATH that Argv[0] is found on
	Dir   string
	Stdin io.Reader // nil means none
	// Stdout and Stderr, if both are set, get a copy of the output as it comes.
	Stdout, Stderr io.Writer
}

// Outcome is what a program printed and returned.
type Outcome struct {
	Stdout, Stderr string
	Status         int // the exit status, or minus the signal that ended it
}

// Run runs a program to its end. An error means that it could not be started, that it printed
// too much, or that ctx ended, which kills its process group. A non-zero status is no error.
func Run(ctx context.Context, c Command) (Outcome, error) {
	path := c.Argv[0]
	if !strings.Contains(path, "/") {
		if path = c.Env.LookPath(path); path == "" {
			return Outcome{}, &fs.PathError{Op: "exec", Path: c.Argv[0], Err: syscall.ENOENT}
		}
	}
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	child, err := start(path, c)
	if err != nil {
		return Outcome{}, err
	}
	defer child.close()
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-child.pid, syscall.SIGKILL) })()
	var printed output
	copies := [2]io.Writer{c.Stdout, c.Stderr}
	status, err := child.finish(func(stream int, data []byte) bool {
		if printed.add(stream, data); printed.size <= MaxOutput && c.Stdout != nil && c.Stderr != nil {
			_, _ = copies[stream].Write(data) // the outcome is whole even if a copy is not
		}
		return printed.size <= maxDiscardedOutput
	})
	if err == nil && printed.size > MaxOutput {
		err = ErrTooMuchOutput
	}
	outcome := Outcome{Stdout: printed.text(0), Stderr: printed.text(1), Status: status.ExitStatus()}
	if status.Signaled() {
		outcome.Status = -int(status.Signal())
	}
	return outcome, cmp.Or(ctx.Err(), err)
}
