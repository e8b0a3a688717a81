package sys

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

var hasProcFD = sync.OnceValue(func() bool { return unix.Access("/proc/self/fd", unix.X_OK) == nil })

// createUnnamed returns a file in folder that has no name, or nil if that cannot be done.
func createUnnamed(folder string) *os.File {
	if !hasProcFD() {
		return nil
	}
	fd, err := unix.Open(folder, unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), folder)
}

func linkUnnamed(file *os.File, name string) error {
	// This is quicker, but before Linux 6.10 only root may do it.
	if unix.Linkat(int(file.Fd()), "", unix.AT_FDCWD, name, unix.AT_EMPTY_PATH) == nil {
		return nil
	}
	return unix.Linkat(unix.AT_FDCWD, pathOfUnnamed(file), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

// setTimesOfOpen fails before Linux 5.8.
func setTimesOfOpen(fd int, times []unix.Timespec) error {
	return unix.UtimesNanoAt(fd, "", times, unix.AT_EMPTY_PATH)
}

// reserve fails if the disk has no room for a file to grow to size.
func reserve(file *os.File, size int64) error {
	if err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size); errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	return nil
}

// peekUmask reads the umask without setting it.
func peekUmask() (uint32, bool) {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nUmask:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	mask, err := strconv.ParseUint(digits, 8, 32)
	return uint32(mask), err == nil
}

// HasNoWriter reports whether it is certain that no process has a file open or mapped for writing.
func HasNoWriter(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	if _, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); err != nil { // the kernel grants it only then
		return false
	}
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK) // a child that is just starting shares fd
	return err == nil
}
