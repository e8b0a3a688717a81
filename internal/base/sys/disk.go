package sys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/value"
)

// FS is the system calls on files. They mean, and fail with, what those of package os do.
type FS interface {
	Account() Account

	Lstat(path string) (fs.FileInfo, error)
	Stat(path string) (fs.FileInfo, error)
	// Status is Stat or Lstat with every field, under the same names on all systems.
	Status(path string, follow bool) (unix.Stat_t, error)
	Readlink(path string) (string, error)
	Open(path string) (io.ReadCloser, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Access(path string, mode uint32) error

	// Create opens a file for writing, and makes it if need be. flag is O_EXCL or O_TRUNC.
	Create(path string, flag int, mode fs.FileMode) (io.WriteCloser, error)
	Mkdir(path string, mode fs.FileMode) error
	Symlink(target, path string) error
	Link(target, path string) error
	Rename(from, to string) error
	Remove(path string) error
	RemoveAll(path string) error
	Chmod(path string, mode uint32) error
	Lchown(path string, uid, gid int) error
	// SetTimes sets the access and modification times of a file or link. Nil means now.
	SetTimes(path string, times []unix.Timespec) error
}

// Account is who makes the calls.
type Account struct {
	UID, GID int
	Umask    uint32
}

// Disk is a machine's files: the real ones, or an overlay that stands for them.
type Disk struct{ FS }

// Real is the files of this machine.
var Real = Disk{realFS{}}

// IsReal reports whether a write to d changes this machine.
func (d Disk) IsReal() bool { return d == Real }

// ReadFile is os.ReadFile.
func (d Disk) ReadFile(path string) ([]byte, error) {
	if d.IsReal() {
		return os.ReadFile(path)
	}
	file, err := d.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// ReadText is ReadFile for a string. If the file holds likely, it returns that, and takes no memory for it.
func (d Disk) ReadText(path, likely string) (string, error) {
	file, err := d.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text := &textBuilder{likely: likely}
	if opened, isReal := file.(*os.File); isReal {
		if info, err := opened.Stat(); err == nil {
			text.size = int(info.Size())
		}
	}
	_, err = Copy(text, file)
	return text.String(), err
}

// Overwrite is os.WriteFile.
func (d Disk) Overwrite(path string, data []byte, mode fs.FileMode) error {
	file, err := d.Create(path, os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// MkdirAll is os.MkdirAll.
func (d Disk) MkdirAll(path string, mode fs.FileMode) error {
	if info, err := d.Stat(path); err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		return &fs.PathError{Op: "mkdir", Path: path, Err: syscall.ENOTDIR}
	}
	if parent := Dir(path); parent != path {
		if err := d.MkdirAll(parent, mode); err != nil {
			return err
		}
	}
	if err := d.Mkdir(path, mode); err != nil && !d.IsDir(path) {
		return err
	}
	return nil
}

// Walk visits a file, or a folder and then all that is in it, without following links.
func (d Disk) Walk(path string, visit func(path string, info fs.FileInfo) error) error {
	info, err := d.Lstat(path)
	if err == nil {
		err = visit(path, info)
	}
	if err != nil || !info.IsDir() {
		return err
	}
	entries, err := d.ReadDir(path)
	for _, entry := range entries {
		if err := d.Walk(Join(path, entry.Name()), visit); err != nil {
			return err
		}
	}
	return err
}

// Names lists a folder in the file system's order, as far as it can be read.
func (d Disk) Names(folder string) (names []string) {
	if !d.IsReal() {
		entries, _ := d.ReadDir(folder)
		names = value.Map(entries, fs.DirEntry.Name)
	} else if opened, err := os.Open(folder); err == nil {
		defer opened.Close()
		names, _ = opened.Readdirnames(0)
	}
	return names
}

// SetModTime sets a file's time of modification, where the file system keeps one.
func (d Disk) SetModTime(path string, at time.Time) {
	if status, err := d.Status(path, false); err == nil {
		_ = d.SetTimes(path, []unix.Timespec{status.Atim, unix.NsecToTimespec(at.UnixNano())})
	}
}

// SameFile is os.SameFile for the files of any Disk.
func SameFile(a, b fs.FileInfo) bool {
	first, second := a.Sys().(*syscall.Stat_t), b.Sys().(*syscall.Stat_t)
	return first.Dev == second.Dev && first.Ino == second.Ino
}

type realFS struct{}

func (realFS) Account() Account                           { return Account{os.Geteuid(), os.Getegid(), Umask()} }
func (realFS) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (realFS) Readlink(path string) (string, error)       { return os.Readlink(path) }
func (realFS) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (realFS) Access(path string, mode uint32) error      { return unix.Access(path, mode) }
func (realFS) Mkdir(path string, mode fs.FileMode) error  { return os.Mkdir(path, mode) }
func (realFS) Symlink(target, path string) error          { return os.Symlink(target, path) }
func (realFS) Link(target, path string) error             { return os.Link(target, path) }
func (realFS) Rename(from, to string) error               { return os.Rename(from, to) }
func (realFS) Remove(path string) error                   { return os.Remove(path) }
func (realFS) RemoveAll(path string) error                { return os.RemoveAll(path) }

// Open spares a file the four system calls with which os.Open tries to poll it.
func (realFS) Open(path string) (io.ReadCloser, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return os.Open(path) // which words the error, and tries again after a signal
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (realFS) Create(path string, flag int, mode fs.FileMode) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, mode)
}
