package sys

import (
	"context"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const labelXattr = "security.selinux"

// readSized calls a system call that reports the size it needs when given no buffer.
func readSized(read func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = read(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

func hasXattrs(path string) bool {
	size, err := unix.Listxattr(path, nil)
	return err == nil && size > 0
}

// copyXattrs copies the extended attributes that this user may set, ACLs and the SELinux label among them.
func copyXattrs(to, from string) {
	names, _ := readSized(func(buffer []byte) (int, error) { return unix.Listxattr(from, buffer) })
	for name := range strings.SplitSeq(string(names), "\x00") {
		switch name {
		case "", "security.capability", "security.ima", "security.evm":
			continue // these vouch for the old content, and the kernel drops or redoes them on a write
		}
		if data, err := readSized(func(buffer []byte) (int, error) { return unix.Getxattr(from, name, buffer) }); err == nil {
			_ = unix.Setxattr(to, name, data, 0)
		}
	}
}

func dropACL(path string) { _ = unix.Removexattr(path, "system.posix_acl_access") }

// SELinuxEnabled reports whether the kernel labels files.
func SELinuxEnabled() bool { return unix.Access("/sys/fs/selinux/enforce", unix.F_OK) == nil }

// Label returns the SELinux label of a file or link, or "".
func Label(path string) string {
	label, _ := readSized(func(buffer []byte) (int, error) { return unix.Lgetxattr(path, labelXattr, buffer) })
	return strings.TrimRight(string(label), "\x00")
}

// SetLabel sets the SELinux label of a file or link.
func SetLabel(path, label string) error {
	return unix.Lsetxattr(path, labelXattr, []byte(label+"\x00"), 0)
}

// DefaultLabel returns the label that the SELinux policy gives a path, or "".
func DefaultLabel(path string) string {
	if !SELinuxEnabled() {
		return ""
	}
	env := Environ(os.Environ())
	program := env.LookPath("matchpathcon", "/sbin", "/usr/sbin")
	if program == "" {
		return ""
	}
	outcome, err := Run(context.Background(), Command{Argv: []string{program, "-n", RealPath(Dir(path)) + "/" + path[strings.LastIndexByte(path, '/')+1:]}, Env: env})
	if label := strings.TrimSpace(outcome.Stdout); err == nil && strings.Count(label, ":") >= 2 {
		return label
	}
	return ""
}
