package sys

import (
	"golang.org/x/sys/unix"
)

// inodeFlagLetters is in lsattr's order. The numbers are the kernel's FS_*_FL.
var inodeFlagLetters = [...]struct {
	letter byte
	bit    uint32
}{
	{'s', 0x1}, {'u', 0x2}, {'S', 0x8}, {'D', 0x10000}, {'i', 0x10}, {'a', 0x20}, {'d', 0x40}, {'A', 0x80},
	{'c', 0x4}, {'E', 0x800}, {'j', 0x4000}, {'I', 0x1000}, {'t', 0x8000}, {'T', 0x20000}, {'e', 0x80000},
	{'C', 0x800000}, {'x', 0x2000000}, {'F', 0x40000000}, {'N', 0x10000000}, {'P', 0x20000000},
	{'V', 0x100000}, {'m', 0x400},
}

// InodeFlags returns what lsattr would: the letters of a file's flags and, if asked, its generation
// number. Only files and directories have them, and only on some file systems.
func InodeFlags(path string, withGeneration bool) (letters string, generation uint32, ok bool) {
	// Opening a device may have effects of its own.
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG && info.Mode&unix.S_IFMT != unix.S_IFDIR {
		return "", 0, false
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", 0, false
	}
	defer unix.Close(fd) //nolint:errcheck // nothing was written
	flags, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
	if err == nil && withGeneration {
		const getVersion = unix.FS_IOC_GETFLAGS + ('v'-'f')<<8 // FS_IOC_GETVERSION differs in its type letter alone
		generation, err = unix.IoctlGetUint32(fd, getVersion)
	}
	if err != nil {
		return "", 0, false
	}
	for _, flag := range inodeFlagLetters {
		if flags&flag.bit != 0 {
			letters += string(flag.letter)
		}
	}
	return letters, generation, true
}
