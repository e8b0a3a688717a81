package sys

import (
	"hash/fnv"

	"golang.org/x/sys/unix"
)

// try marks the name's byte of the folder with a read lock, which is the only kind that a folder
// takes, and has the lock if nobody else has marked that byte. These locks belong to the open
// folder and not to the process, and do not meet those of flock, which daemons hold for ever.
func (l *Lock) try() bool {
	mine, rival := l.byteLock(unix.F_RDLCK), l.byteLock(unix.F_WRLCK)
	if unix.FcntlFlock(uintptr(l.folder), unix.F_OFD_SETLK, mine) != nil ||
		unix.FcntlFlock(uintptr(l.folder), unix.F_OFD_GETLK, rival) != nil {
		return true
	}
	// A lock of another length is that of some other program, on the whole folder.
	if rival.Type == unix.F_UNLCK || rival.Len != mine.Len {
		return true
	}
	l.release()
	return false
}

func (l *Lock) release() {
	_ = unix.FcntlFlock(uintptr(l.folder), unix.F_OFD_SETLK, l.byteLock(unix.F_UNLCK))
}

func (l *Lock) byteLock(kind int16) *unix.Flock_t {
	hash := fnv.New64a()
	hash.Write([]byte(l.name))
	return &unix.Flock_t{Type: kind, Start: int64(hash.Sum64() >> 2), Len: 1}
}
