package sys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// While its pipes are open, this is how often a program is checked for having ended, and how long
// its output is awaited after that, in case a daemon that it started holds them.
const orphanedOutputWait = time.Second

var (
	nullDevice = sync.OnceValues(func() (*os.File, error) { return os.Open(os.DevNull) })
	chunks     = sync.Pool{New: func() any { return new([32 << 10]byte) }}
)

// child is a running program. One goroutine reads both its pipes and then reaps it. os/exec takes
// three for that, and waking them costs a short command about as much as the command itself.
type child struct {
	pid   int
	pipes [2]unix.PollFd // standard output and error; Fd is negative once closed
	input *os.File       // nil if it has none
}

func start(path string, c Command) (_ *child, err error) {
	ch := &child{pipes: [2]unix.PollFd{{Fd: -1}, {Fd: -1}}}
	defer func() {
		if err != nil {
			ch.close()
		}
	}()
	stdin, err := nullDevice()
	if err == nil && c.Stdin != nil {
		if stdin, ch.input, err = os.Pipe(); err == nil {
			defer stdin.Close()
		}
	}
	if err != nil {
		return nil, err
	}
	files := []uintptr{stdin.Fd()}
	for i := range ch.pipes {
		ends, err := pipe()
		if err != nil {
			return nil, err
		}
		defer syscall.Close(ends[1]) //nolint:errcheck // the child has its own copy
		ch.pipes[i], files = unix.PollFd{Fd: int32(ends[0]), Events: unix.POLLIN}, append(files, uintptr(ends[1]))
	}
	// A session of its own keeps the program from the terminal, which may be carrying frames.
	ch.pid, err = syscall.ForkExec(path, c.Argv, &syscall.ProcAttr{Dir: c.Dir, Env: c.Env.OrProcess(), Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
	if err != nil && c.Dir != "" && unix.Access(c.Dir, unix.X_OK) != nil {
		return nil, &fs.PathError{Op: "chdir", Path: c.Dir, Err: err}
	} else if err != nil {
		return nil, &fs.PathError{Op: "fork/exec", Path: path, Err: err}
	}
	if c.Stdin != nil {
		go func() {
			_, _ = io.Copy(ch.input, c.Stdin) // a program need not read all of its input
			ch.input.Close()
		}()
	}
	return ch, nil
}

// pipe returns a blocking pipe that no other child inherits.
func pipe() (ends [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err = syscall.Pipe(ends[:]); err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	return ends, err
}

// finish passes on the program's output until it ends, and returns its status. A stream that take
// wants no more of is closed.
func (ch *child) finish(take func(stream int, data []byte) bool) (status syscall.WaitStatus, err error) {
	chunk := chunks.Get().(*[32 << 10]byte)
	defer chunks.Put(chunk)
	reaped, nextCheck := false, time.Now().Add(orphanedOutputWait)
	for ch.pipes[0].Fd >= 0 || ch.pipes[1].Fd >= 0 {
		ready, _ := unix.Poll(ch.pipes[:], int(orphanedOutputWait.Milliseconds())) // a signal only means asking again
		for i := range ch.pipes {
			if ready <= 0 || ch.pipes[i].Fd < 0 || ch.pipes[i].Revents == 0 {
				continue
			}
			n, err := syscall.Read(int(ch.pipes[i].Fd), chunk[:])
			if errors.Is(err, syscall.EINTR) {
				continue
			}
			if n <= 0 || !take(i, chunk[:n]) {
				ch.closePipe(i)
			}
		}
		if time.Now().Before(nextCheck) {
			continue
		} else if reaped {
			break
		}
		pid, _ := syscall.Wait4(ch.pid, &status, syscall.WNOHANG, nil)
		reaped, nextCheck = pid == ch.pid, time.Now().Add(orphanedOutputWait)
	}
	for !reaped {
		_, err = syscall.Wait4(ch.pid, &status, 0, nil)
		reaped = !errors.Is(err, syscall.EINTR)
	}
	return status, err
}

func (ch *child) closePipe(i int) {
	if ch.pipes[i].Fd >= 0 {
		_ = syscall.Close(int(ch.pipes[i].Fd))
		ch.pipes[i].Fd = -1
	}
}

func (ch *child) close() {
	ch.closePipe(0)
	ch.closePipe(1)
	if ch.input != nil {
		ch.input.Close()
	}
}
