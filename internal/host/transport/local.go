package transport

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	// How long standard error is awaited after a command has ended, in case a daemon holds it.
	orphanedStderrWait = 200 * time.Millisecond
	// How long a command has to exit by itself once its streams are closed.
	exitGrace = 100 * time.Millisecond
)

// Local returns the connection to this machine, whose commands have env, or the process's if that is nil.
func Local(env sys.Environ) Conn { return local{env} }

type local struct{ env sys.Environ }

func (local) Alive(context.Context) bool { return true }
func (local) Close()                     {}

func (l local) Start(_ context.Context, command Command) (*Process, error) {
	cmd := exec.Command("/bin/sh", "-c", command.Line)
	cmd.Env = l.env
	if command.TTY {
		terminal, err := pty.Start(cmd)
		if err != nil {
			return nil, err
		}
		return watch(cmd, terminal, terminal), nil
	}
	// In a group of its own the command is spared the user's first Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr = command.Stderr
	return startPiped(cmd)
}

// helperCommand prepares a program such as ssh, which may need to ask the user something. It
// stays in the terminal's foreground group but ignores Ctrl-C, so that running tasks can end.
func helperCommand(line string, env sys.Environ) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", `trap "" INT; exec `+line)
	cmd.Env = env
	return cmd
}

// startPiped uses pipes of its own, as exec's would be closed at the exit with output still unread.
func startPiped(cmd *exec.Cmd) (*Process, error) {
	childStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdin.Close()
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, err
	}
	defer childStdout.Close()
	cmd.Stdin, cmd.Stdout, cmd.WaitDelay = childStdin, childStdout, orphanedStderrWait
	if err := cmd.Start(); err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}
	return watch(cmd, stdin, stdout), nil
}

func watch(cmd *exec.Cmd, stdin, stdout *os.File) *Process {
	p := &Process{Stdin: stdin, Stdout: stdout, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		if exit, failed := errors.AsType[*exec.ExitError](cmd.Wait()); failed {
			p.status = exit.ExitCode()
		}
	}()
	p.Close = func() {
		stdin.Close()
		stdout.Close()
		if !sys.Await(exitGrace, p.exited) {
			target := cmd.Process.Pid
			if cmd.SysProcAttr != nil {
				target = -target // it leads a group
			}
			_ = syscall.Kill(target, syscall.SIGTERM) // sudo's cannot be signalled, but sees its input end
		}
	}
	return p
}
