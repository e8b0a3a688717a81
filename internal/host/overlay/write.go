package overlay

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// LargestKept is the size of the largest content that an overlay on a real machine keeps.
const LargestKept = 1 << 20

// put changes what is at a place.
func (f files) put(p *place, n Node) {
	f.touch(p)
	f.change(change{operation: put, path: p.path, node: n})
}

// vacancy resolves a path at which something is to be made.
func (f files) vacancy(path string) (*place, error) {
	p, err := f.resolve(path, false)
	if err != nil {
		return nil, err
	} else if p.Exists() {
		f.relyOn(p, Presence)
		return nil, syscall.EEXIST
	}
	return p, f.check(p.parent, unix.W_OK|unix.X_OK)
}

// newNode returns what the system would make at a place.
func (f files) newNode(p *place, kind uint32, mode fs.FileMode) Node {
	now := time.Now().UnixNano()
	n := Node{
		ID: ID{Inode: uint64(f.state.clock + 1)}, Mode: kind | uint32(mode.Perm())&^f.account.Umask,
		UID: f.account.UID, GID: f.account.GID, Links: 1, Atime: now, Mtime: now,
	}
	if p.parent.Mode&unix.S_ISGID != 0 {
		if n.GID = p.parent.GID; n.IsDir() {
			n.Mode |= unix.S_ISGID
		}
	}
	return n
}

func (f files) Mkdir(path string, mode fs.FileMode) error {
	p, err := f.vacancy(strings.TrimRight(path, "/"))
	if err == nil {
		folder := f.newNode(p, unix.S_IFDIR, mode)
		folder.Links, folder.Size = 2, 4096
		f.put(p, folder)
	}
	return failed("mkdir", path, err)
}

func linkFailed(operation, target, path string, err error) error {
	if err == nil {
		return nil
	}
	return &os.LinkError{Op: operation, Old: target, New: path, Err: err}
}

func (f files) Symlink(target, path string) error {
	p, err := f.vacancy(path)
	if err == nil && (target == "" || strings.HasSuffix(path, "/")) {
		err = syscall.ENOENT
	}
	if err == nil {
		link := f.newNode(p, unix.S_IFLNK, 0)
		link.Mode, link.Target, link.Size = link.Mode|0o777, target, int64(len(target))
		f.put(p, link)
	}
	return linkFailed("symlink", target, path, err)
}

func (f files) Link(target, path string) error {
	source, err := f.find(target, false)
	if err != nil {
		return linkFailed("link", target, path, err)
	}
	p, err := f.vacancy(path)
	if err == nil && source.IsDir() {
		err = syscall.EPERM
	}
	if err == nil {
		linked := source.Node
		linked.Links++
		f.put(p, linked)
	}
	return linkFailed("link", target, path, err)
}

func (f files) Create(path string, flag int, mode fs.FileMode) (io.WriteCloser, error) {
	p, err := f.resolve(path, flag&os.O_EXCL == 0)
	switch {
	case err != nil:
	case p.Exists() && flag&os.O_EXCL != 0:
		err = syscall.EEXIST
	case p.IsDir() || strings.HasSuffix(path, "/"):
		err = syscall.EISDIR
	case p.Exists():
		err = f.check(p, unix.W_OK)
	default:
		if err = f.check(p.parent, unix.W_OK|unix.X_OK); err == nil {
			f.put(p, f.newNode(p, unix.S_IFREG, mode))
		}
	}
	if err != nil {
		return nil, failed("open", path, err)
	}
	return &writer{files: f, path: p.path, sum: sha1.New()}, nil
}

// writer gives a file its content when it is closed.
type writer struct {
	files
	path    string
	sum     hash.Hash // nil once it is closed
	size    int64
	content bytes.Buffer
}

func (w *writer) Write(data []byte) (int, error) {
	if w.size += int64(len(data)); w.Keeps(w.size) {
		w.content.Write(data)
	}
	return w.sum.Write(data)
}

func (w *writer) Close() error {
	if w.sum == nil {
		return fs.ErrClosed
	}
	sum := hex.EncodeToString(w.sum.Sum(nil))
	if w.sum = nil; w.Keeps(w.size) {
		w.keep(sum, w.content.String())
	}
	w.fill(w.path, w.size, sum, "")
	return nil
}

// fill gives a regular file new content. A device takes it and stays as it is.
func (f files) fill(path string, size int64, sum, origin string) {
	if p, err := f.resolve(path, true); err == nil && p.IsFile() {
		n := p.Node
		n.Size, n.SHA1, n.Origin, n.Mtime, n.Vague = size, sum, origin, time.Now().UnixNano(), n.Vague&^Content
		f.put(p, n)
	}
}

// mayUnlink checks that the account may take a name out of its folder.
func (f files) mayUnlink(p *place) error {
	if p.parent == nil {
		return syscall.EBUSY
	}
	if uid := f.account.UID; p.parent.Mode&unix.S_ISVTX != 0 && uid != 0 && uid != p.UID && uid != p.parent.UID {
		return syscall.EPERM
	}
	return f.check(p.parent, unix.W_OK|unix.X_OK)
}

// loseName counts down the names of a file that has others.
func (f files) loseName(n Node) {
	if current, changed := f.state.nodes[n.ID]; changed {
		n.Links = current.Links
	}
	if n.Links--; !n.IsDir() && n.Links > 0 {
		f.change(change{operation: put, node: n})
	}
}

func (f files) unlink(p *place) {
	f.touch(p)
	f.loseName(p.Node)
	f.change(change{operation: remove, path: p.path})
}

func (f files) Remove(path string) error {
	p, err := f.find(path, false)
	if err == nil {
		err = f.mayUnlink(p)
	}
	if err == nil && p.IsDir() {
		if entries, _ := f.ReadDir(p.path); len(entries) > 0 {
			err = syscall.ENOTEMPTY
		}
	}
	if err == nil {
		f.unlink(p)
	}
	return failed("remove", path, err)
}

func (f files) RemoveAll(path string) error {
	p, err := f.resolve(path, false)
	if errors.Is(err, syscall.ENOENT) || err == nil && !p.Exists() {
		return nil
	}
	if err == nil {
		err = errors.Join(f.mayUnlink(p), f.empty(p))
	}
	if err == nil {
		f.unlink(p)
	}
	return failed("unlinkat", path, err)
}

// empty checks that all that is below a place may be removed, and counts down the names of those files.
func (f files) empty(folder *place) error {
	if !folder.IsDir() {
		return nil
	}
	children, err := f.list(folder)
	for _, p := range children {
		if err := errors.Join(f.mayUnlink(p), f.empty(p)); err != nil {
			return err
		}
		f.loseName(p.Node)
	}
	return err
}

// Rename moves no folder, since no module does.
func (f files) Rename(from, to string) error {
	source, err := f.find(from, false)
	if err != nil {
		return linkFailed("rename", from, to, err)
	}
	dest, err := f.resolve(to, false)
	switch {
	case err != nil:
	case source.IsDir():
		err = syscall.ENOTSUP
	case dest.IsDir():
		err = syscall.EISDIR
	case strings.HasSuffix(to, "/"):
		err = syscall.ENOTDIR
	case dest.ID == source.ID:
		return nil
	case dest.Exists():
		err = f.mayUnlink(dest)
	default:
		err = f.check(dest.parent, unix.W_OK|unix.X_OK)
	}
	if err == nil {
		err = f.mayUnlink(source)
	}
	if err == nil {
		f.touch(source)
		f.change(change{operation: remove, path: source.path})
		f.loseName(dest.Node)
		f.put(dest, source.Node)
	}
	return linkFailed("rename", from, to, err)
}

// alter changes the metadata of something that the account owns.
func (f files) alter(operation, path string, follow bool, edit func(*Node) error) error {
	p, err := f.find(path, follow)
	if err != nil {
		return failed(operation, path, err)
	}
	n := p.Node
	if err = edit(&n); err == nil && f.account.UID != 0 && f.account.UID != p.UID {
		f.relyOn(p, Owner)
		err = syscall.EPERM
	}
	if err == nil {
		f.put(p, n)
	}
	return failed(operation, path, err)
}

func (f files) Chmod(path string, mode uint32) error {
	return f.alter("chmod", path, true, func(n *Node) error {
		if n.Mode = n.kind() | mode; f.account.UID != 0 && !f.isMember(n.GID) {
			n.Mode &^= unix.S_ISGID
		}
		return nil
	})
}

func (f files) Lchown(path string, uid, gid int) error {
	return f.alter("lchown", path, false, func(n *Node) error {
		if f.account.UID != 0 && (uid >= 0 && uid != n.UID || gid >= 0 && gid != n.GID && !f.isMember(gid)) {
			return syscall.EPERM
		}
		if uid >= 0 {
			n.UID = uid
		}
		if gid >= 0 {
			n.GID = gid
		}
		if n.IsFile() {
			n.Mode &^= unix.S_ISUID | n.Mode&unix.S_IXGRP<<7 // set-group-ID stays if the group may not run it
		}
		return nil
	})
}

func (f files) SetTimes(path string, times []unix.Timespec) error {
	if times != nil {
		return f.alter("utimensat", path, false, func(n *Node) error {
			n.Atime, n.Mtime = times[0].Nano(), times[1].Nano()
			return nil
		})
	}
	p, err := f.find(path, false)
	if err == nil && f.account.UID != p.UID {
		err = f.check(p, unix.W_OK)
	}
	if err == nil {
		n, now := p.Node, time.Now().UnixNano()
		n.Atime, n.Mtime = now, now
		f.put(p, n)
	}
	return err
}
