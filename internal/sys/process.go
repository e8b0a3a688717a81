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

// Run runs a program to its end. An error means that it could not be started, or that ctx
// ended, which kills its process group, as does the death of this process. A non-zero status is no error.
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
	defer Tether(child.pid)()
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-child.pid, syscall.SIGKILL) })()
	var stdout, stderr strings.Builder
	sinks := [2]io.Writer{&stdout, &stderr}
	if c.Stdout != nil && c.Stderr != nil {
		sinks = [2]io.Writer{io.MultiWriter(&stdout, c.Stdout), io.MultiWriter(&stderr, c.Stderr)}
	}
	status, err := child.finish(sinks)
	outcome := Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Status: status.ExitStatus()}
	if status.Signaled() {
		outcome.Status = -int(status.Signal())
	}
	return outcome, cmp.Or(ctx.Err(), err)
}
