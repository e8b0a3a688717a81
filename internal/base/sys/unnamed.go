package sys

import (
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// unnamedPrefix starts the path of an open file that has no name. To the system that path is a link,
// but here it stands for the file itself. The dot keeps it apart from any path that a task gives.
const unnamedPrefix = "/proc/self/./fd/"

func pathOfUnnamed(file *os.File) string { return unnamedPrefix + strconv.Itoa(int(file.Fd())) }

// descriptorOf undoes pathOfUnnamed. A call on the descriptor takes a fraction of the time of one on the path.
func descriptorOf(path string) (fd int, isUnnamed bool) {
	number, isUnnamed := strings.CutPrefix(path, unnamedPrefix)
	if !isUnnamed {
		return 0, false
	}
	fd, err := strconv.Atoi(number)
	return fd, err == nil
}

func (realFS) Lstat(path string) (fs.FileInfo, error) {
	if _, isUnnamed := descriptorOf(path); isUnnamed {
		return os.Stat(path)
	}
	return os.Lstat(path)
}

func (realFS) Chmod(path string, mode uint32) error {
	if fd, isUnnamed := descriptorOf(path); isUnnamed && unix.Fchmod(fd, mode) == nil {
		return nil
	}
	return Chmod(path, mode) // which also words the error
}

func (realFS) Lchown(path string, uid, gid int) error {
	if _, isUnnamed := descriptorOf(path); isUnnamed {
		return os.Chown(path, uid, gid)
	}
	return os.Lchown(path, uid, gid)
}

func (realFS) Status(path string, follow bool) (status unix.Stat_t, err error) {
	if fd, isUnnamed := descriptorOf(path); isUnnamed {
		err = unix.Fstat(fd, &status)
	} else if follow {
		err = unix.Stat(path, &status)
	} else {
		err = unix.Lstat(path, &status)
	}
	return status, err
}

func (realFS) SetTimes(path string, times []unix.Timespec) error {
	fd, isUnnamed := descriptorOf(path)
	if !isUnnamed {
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, unix.AT_SYMLINK_NOFOLLOW)
	} else if setTimesOfOpen(fd, times) == nil {
		return nil
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, 0)
}
