//go:build !linux

package sys

import (
	"errors"

	"golang.org/x/sys/unix"
)

// try locks the whole folder, as only Linux has locks on part of one.
func (l *Lock) try() bool {
	return !errors.Is(unix.Flock(l.folder, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func (l *Lock) release() { _ = unix.Flock(l.folder, unix.LOCK_UN) }
