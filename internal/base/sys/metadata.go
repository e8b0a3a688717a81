package sys

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// Metadata gives a staged file the owner, mode and extended attributes that it is to have at target.
type Metadata func(staged, target string) error

// LikeOld takes the metadata of the regular file that target leads to, or else is LikeNew.
func LikeOld(staged, target string) error {
	info, err := os.Stat(target)
	if err != nil || !info.Mode().IsRegular() {
		return LikeNew(staged, target)
	}
	uid, gid := Owner(info)
	mode := Permissions(info)
	if os.Chown(staged, uid, gid) != nil {
		// Only root can give a file away, but any member can keep its group.
		// What the mode granted to an owner or group that is lost does not pass to ours.
		if mode &^= syscall.S_ISUID; os.Chown(staged, -1, gid) != nil {
			mode = mode&^(syscall.S_ISGID|0o070) | mode&(mode<<3)&0o070
		}
	}
	dropACL(staged) // the folder's default ACL would open the file to more users than before
	copyXattrs(staged, target)
	return unlessUnsupported(Chmod(staged, mode))
}

// LikeNew gives the mode that the umask leaves, and the label that the SELinux policy has for target.
func LikeNew(staged, target string) error {
	setLabelIfAny(staged, DefaultLabel(target))
	return unlessUnsupported(Chmod(staged, 0o666&^Umask()))
}

// AsCreated leaves what the folder gives to any file that a program makes in it.
func AsCreated(_, _ string) error { return nil }

// LikeSource takes the time and extended attributes of source, and its mode too if something is at
// target. The SELinux label is that of the place, and not of source.
func LikeSource(source string) Metadata {
	return func(staged, target string) error {
		info, err := os.Stat(source)
		if err != nil {
			return err
		}
		CopyXattrs(staged, source)
		_ = os.Chtimes(staged, time.Time{}, info.ModTime()) // some file systems keep no times
		if _, err := os.Lstat(target); err != nil {
			return LikeNew(staged, target)
		}
		setLabelIfAny(staged, Label(RealPath(target)))
		return unlessUnsupported(Chmod(staged, Permissions(info)))
	}
}

// CopyXattrs gives a copy the extended attributes of its source, ACLs among them, but not its SELinux label.
func CopyXattrs(to, from string) {
	label := Label(to)
	copyXattrs(to, from)
	setLabelIfAny(to, label)
}

// RestoreLabel gives a path the label that the SELinux policy has for it, if there is one.
func RestoreLabel(path string) { setLabelIfAny(path, DefaultLabel(path)) }

func setLabelIfAny(path, label string) {
	if label != "" {
		_ = SetLabel(path, label) // some file systems have one label for all files
	}
}

// unlessUnsupported drops the refusal of a file system that has no modes, such as FAT.
func unlessUnsupported(err error) error {
	if errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
