package sys

import (
	"errors"
	"io/fs"
	"syscall"
)

// Metadata gives a staged file the owner, mode and extended attributes that it is to have at target.
type Metadata func(staged, target string) error

// LikeOld takes the metadata of the regular file that target leads to, or else is LikeNew.
func (d Disk) LikeOld(staged, target string) error {
	info, err := d.Stat(target)
	if err != nil || !info.Mode().IsRegular() {
		return d.LikeNew(staged, target)
	}
	uid, gid := Owner(info)
	mode := Permissions(info)
	if d.Lchown(staged, uid, gid) != nil {
		// Only root can give a file away, but any member can keep its group.
		// What the mode granted to an owner or group that is lost does not pass to ours.
		if mode &^= syscall.S_ISUID; d.Lchown(staged, -1, gid) != nil {
			mode = mode&^(syscall.S_ISGID|0o070) | mode&(mode<<3)&0o070
		}
	}
	if d.IsReal() {
		dropACL(staged) // the folder's default ACL would open the file to more users than before
		copyXattrs(staged, target)
	}
	return unlessUnsupported(d.Chmod(staged, mode))
}

// LikeNew gives the mode that the umask leaves, and the label that the SELinux policy has for target.
func (d Disk) LikeNew(staged, target string) error {
	d.giveLabel(staged, DefaultLabel, target)
	return unlessUnsupported(d.Chmod(staged, 0o666&^d.Account().Umask))
}

// AsCreated leaves what the folder gives to any file that a program makes in it.
func AsCreated(_, _ string) error { return nil }

// LikeSource takes the time and extended attributes of source, and its mode too if something is at
// target. The SELinux label is that of the place, and not of source.
func (d Disk) LikeSource(source string, info fs.FileInfo) Metadata {
	return func(staged, target string) error {
		d.CopyXattrs(staged, source)
		d.SetModTime(staged, info.ModTime())
		if _, err := d.Lstat(target); err != nil {
			return d.LikeNew(staged, target)
		}
		d.giveLabel(staged, Label, d.RealPath(target))
		return unlessUnsupported(d.Chmod(staged, Permissions(info)))
	}
}

// CopyXattrs gives a copy the extended attributes of its source, ACLs among them, but not its SELinux label.
func (d Disk) CopyXattrs(to, from string) {
	if !d.IsReal() {
		return // an overlay keeps none
	}
	if !hasXattrs(from) {
		return
	}
	label := Label(to)
	copyXattrs(to, from)
	setLabelIfAny(to, label)
}

// RestoreLabel gives a path the label that the SELinux policy has for it, if there is one.
func (d Disk) RestoreLabel(path string) { d.giveLabel(path, DefaultLabel, path) }

// giveLabel gives path the label that labelOf finds for another.
func (d Disk) giveLabel(path string, labelOf func(string) string, other string) {
	if d.IsReal() {
		setLabelIfAny(path, labelOf(other))
	}
}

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
