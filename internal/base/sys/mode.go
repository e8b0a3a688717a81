package sys

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"syscall"
)

// Umask returns the process's umask, which gplay never changes.
var Umask = sync.OnceValue(func() uint32 {
	if mask, ok := peekUmask(); ok {
		return mask
	}
	// Reading it means setting it. A file made meanwhile errs on the private side.
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return uint32(mask)
})

// Permissions returns a file's mode as chmod takes it, with the set-ID and sticky bits.
func Permissions(info fs.FileInfo) uint32 {
	return uint32(info.Sys().(*syscall.Stat_t).Mode) & 0o7777 //nolint:unconvert // narrower on macOS
}

// Chmod is os.Chmod for a mode in the system's own bits.
func Chmod(path string, mode uint32) error {
	if err := syscall.Chmod(path, mode); err != nil {
		return &fs.PathError{Op: "chmod", Path: path, Err: err}
	}
	return nil
}

// SymbolicMode applies clauses such as "u=rwX,go-w" to a mode.
func SymbolicMode(clauses string, mode uint32, isDir bool) (uint32, error) {
	for clause := range strings.SplitSeq(clauses, ",") {
		actions := strings.TrimLeft(clause, "ugoa")
		classes := clause[:len(clause)-len(actions)]
		// Unlike chmod, Ansible takes "a" only by itself.
		badClasses := classes != "a" && strings.Contains(classes, "a")
		if badClasses || strings.Trim(actions, "+-=rwxXstugo") != "" || actions != "" && !strings.ContainsAny(actions[:1], "+-=") {
			return 0, fmt.Errorf("bad symbolic permission for mode: %s", clause)
		}
		affected, masked := classBits(classes), uint32(0)
		if affected == 0 {
			affected, masked = 0o7777, Umask()
		}
		for actions != "" {
			operator := actions[0]
			rest := strings.TrimLeft(actions[1:], "rwxXstugo")
			bits := permissionBits(actions[1:len(actions)-len(rest)], mode, isDir) & affected &^ masked
			switch actions = rest; operator {
			case '+':
				mode |= bits
			case '-':
				mode &^= bits
			default:
				mode = mode&^affected | bits
			}
		}
	}
	return mode, nil
}

func classBits(classes string) (bits uint32) {
	for _, class := range classes {
		bits |= [...]uint32{0o4700, 0o2070, 0o1007, 0o7777}[strings.IndexRune("ugoa", class)]
	}
	return bits
}

// permissionBits returns what letters stand for in all three classes.
func permissionBits(letters string, mode uint32, isDir bool) (bits uint32) {
	var searchable uint32
	if isDir || mode&0o111 != 0 {
		searchable = 0o111
	}
	meanings := [...]uint32{0o444, 0o222, 0o111, searchable, 0o6000, 0o1000, mode >> 6 & 7 * 0o111, mode >> 3 & 7 * 0o111, mode & 7 * 0o111}
	for _, letter := range letters {
		bits |= meanings[strings.IndexRune("rwxXstugo", letter)]
	}
	return bits
}
