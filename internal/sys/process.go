package sys

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// How long output is awaited after a program has ended, in case a daemon that it started holds the pipes.
const orphanedOutputWait = time.Second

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
// ended, which kills its process group. A non-zero status is no error.
func Run(ctx context.Context, c Command) (Outcome, error) {
	path := c.Argv[0]
	if !strings.Contains(path, "/") {
		if path = c.Env.LookPath(path); path == "" {
			return Outcome{}, &fs.PathError{Op: "exec", Path: c.Argv[0], Err: syscall.ENOENT}
		}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path)
	cmd.Args, cmd.Env, cmd.Dir = c.Argv, c.Env, c.Dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, &stdout, &stderr
	if c.Stdout != nil && c.Stderr != nil {
		cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, c.Stdout), io.MultiWriter(&stderr, c.Stderr)
	}
	// A session of its own keeps the program from the terminal, which may be carrying frames.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = orphanedOutputWait
	err := cmd.Run()
	outcome := Outcome{Stdout: stdout.String(), Stderr: stderr.String()}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return outcome, ctx.Err()
	case errors.As(err, &exit):
		outcome.Status = exit.ExitCode()
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			outcome.Status = -int(status.Signal())
		}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return outcome, err
	}
	return outcome, nil
}
