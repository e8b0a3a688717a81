package sys

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	const startSize = 1 << 20
	start, err := io.ReadAll(io.LimitReader(content, startSize))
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
		program, removeFolder := filepath.Join(dir, name), Temporary(dir)
		path, remove = program, func() {
			_ = syscall.Unlink(program) // which spares listing the folder
			removeFolder()
		}
		if err = fillProgram(path, bytes.NewReader(start)); err == nil {
			err = unix.Access(path, unix.X_OK)
		}
		if err != nil {
			remove()
			refusals = append(refusals, fmt.Errorf("%s: %w", parent, err))
			continue
		}
		if len(start) < startSize {
			return path, remove, nil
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
