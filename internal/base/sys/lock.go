package sys

import (
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"
)

// Lock is an advisory lock on a name, shared by every account and process that can read a folder.
// It makes no file, needs none to exist, and ends with its process.
//
// Anyone who can read the folder can hold it, so nobody waits for it without a limit.
type Lock struct {
	folder int // a descriptor, or -1 if the folder cannot be locked
	name   string
}

// NewLock returns the lock on a name in a folder, not yet held. It must be closed.
func NewLock(folder, name string) *Lock {
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		fd = -1
	}
	return &Lock{folder: fd, name: name}
}

// Take waits for the lock, and reports false if another still has it after patience.
// Where the system has no such locks, nobody else has it either. The only error is that of ctx.
func (l *Lock) Take(ctx context.Context, patience time.Duration) (bool, error) {
	const shortestPause, longestPause = 200 * time.Microsecond, 10 * time.Millisecond
	deadline := time.Now().Add(patience)
	for pause := shortestPause; l.folder >= 0 && !l.try(); pause = min(2*pause, longestPause) {
		if time.Now().After(deadline) {
			return false, nil
		}
		// Two that try at the same instant both step back, and must not do so in step.
		if err := Sleep(ctx, pause/2+rand.N(pause)); err != nil {
			return false, err
		}
	}
	return true, nil
}

// Close releases the lock.
func (l *Lock) Close() {
	if l.folder >= 0 {
		l.release() // a child that is between fork and exec shares the descriptor
		unix.Close(l.folder)
		l.folder = -1
	}
}
