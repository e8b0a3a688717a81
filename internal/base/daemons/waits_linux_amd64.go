package daemons

import "golang.org/x/sys/unix"

// olderWaits are the calls that newer architectures lack.
var olderWaits = map[uint64]func(wait) bool{
	unix.SYS_PAUSE:      endless,
	unix.SYS_POLL:       func(w wait) bool { return w.hasManyMilliseconds(2) && onlyListens(w.thread) },
	unix.SYS_SELECT:     waits[unix.SYS_PSELECT6],
	unix.SYS_EPOLL_WAIT: waits[unix.SYS_EPOLL_PWAIT],
}
