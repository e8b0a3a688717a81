package sys

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// JobDir returns the directory in which async jobs keep their status. configured may be empty.
func JobDir(env Environ, configured string) string {
	return env.ExpandPath(cmp.Or(configured, env.Get("ANSIBLE_ASYNC_DIR"), "~/.ansible_async"))
}

// WriteProgram stores content as an executable file in a new private directory, on a file
// system that allows execution. The caller must call remove in the end.
func WriteProgram(name string, content io.Reader) (path string, remove func(), err error) {
	// The start of the content is what each place is tried with, since a full disk still takes an empty file.
	start, err := io.ReadAll(io.LimitReader(content, 1<<20))
	if err != nil {
		return "", nil, err
	}
	var refusals []error
	for _, parent := range []string{os.TempDir(), os.Getenv("HOME"), "/var/tmp", "/dev/shm", "/run"} {
		dir, err := os.MkdirTemp(parent, ".gplay-")
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		path, remove = filepath.Join(dir, name), Temporary(dir)
		if err = fillProgram(path, bytes.NewReader(start)); err == nil {
			err = unix.Access(path, unix.X_OK)
		}
		if err != nil {
			remove()
			refusals = append(refusals, fmt.Errorf("%s: %w", parent, err))
			continue
		}
		if err = fillProgram(path, content); err != nil {
			remove()
			return "", nil, err
		}
		return path, remove, nil
	}
	return "", nil, fmt.Errorf("no temporary directory allows writing and running a program: %w", errors.Join(refusals...))
}

func fillProgram(path string, content io.Reader) error {
	// A process forked while the file is open for writing would make running it fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return Fill(path, os.O_APPEND, 0o700, content)
}

// Temporary returns the function that removes a file or folder which this process has just made.
// If the process dies first, even by SIGKILL, it is removed all the same. That takes a second
// process, so it is for what exists while a program runs.
func Temporary(path string) (remove func()) {
	dismiss := removeAtDeath(path)
	return sync.OnceFunc(func() {
		os.RemoveAll(path)
		dismiss()
	})
}

// removeAtDeath starts a shell that waits for a line which only dismiss sends, and so sees our
// death as the end of its input. Where no shell starts, nothing is removed.
func removeAtDeath(path string) (dismiss func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line || rm -rf -- "$1"`, "gplay-cleanup", path)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a signal to our group must miss it
	input, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = input.Write([]byte{'\n'})
		_ = watcher.Wait()
	}
}
