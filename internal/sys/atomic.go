package sys

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// WriteFile replaces the file at path atomically, or creates it. See Replacement.
func WriteFile(path string, content io.Reader, unsafeWrites bool) error {
	r, err := NewReplacement(path, unsafeWrites)
	if err != nil {
		return err
	}
	defer r.Discard()
	if _, err := io.Copy(r, content); err != nil {
		return err
	}
	return r.Commit(nil)
}

// Replacement is the next content of a file. Readers see the old content until Commit, and all
// of the new after it. The file keeps its owner, mode, extended attributes and SELinux label; a
// new one gets those of any new file. A symbolic link is replaced, not followed: see RealPath.
//
// Where the file system allows, the content has no name while it is written, so that even a
// killed process leaves nothing behind.
type Replacement struct {
	// AsNew gives the file a new one's metadata, whatever is at its path.
	AsNew bool
	// Guard, if set, gets the last step of Commit, and may refuse it.
	Guard func(staged string, put func() error) error

	target       string
	unsafeWrites bool
	file         *os.File
	folder       string // where the content is staged
	name         string // empty while the content has none
	closed       bool
	removeFolder func() // set once the name is to last more than a moment
}

// NewReplacement starts replacing the file at path. The caller must call Discard in the end.
// With unsafeWrites, a file that cannot be replaced atomically is overwritten in place. A file
// that is a mount point, such as a container's /etc/hosts, always is.
func NewReplacement(path string, unsafeWrites bool) (*Replacement, error) {
	r := &Replacement{target: path, unsafeWrites: unsafeWrites}
	err := r.open(Dir(path))
	if err != nil && (unsafeWrites || errors.Is(err, syscall.EROFS) && unix.Access(path, unix.W_OK) == nil) {
		err = r.open(os.TempDir())
	}
	if err != nil {
		return nil, r.blame(err)
	}
	return r, nil
}

func (r *Replacement) open(folder string) (err error) {
	r.folder = folder
	if r.file = createUnnamed(folder); r.file != nil {
		return nil
	}
	if err := r.chooseName(); err != nil {
		return err
	}
	r.watch()
	if r.file, err = os.OpenFile(r.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		r.Discard()
	}
	return err
}

// chooseName puts the content in a hidden, private folder, so that nobody reads it while its
// owner and mode are being set. The file keeps the target's name, for programs that validate it.
func (r *Replacement) chooseName() error {
	private, err := os.MkdirTemp(r.folder, ".gplay-")
	if err == nil {
		r.name = private + "/" + filepath.Base(r.target)
	}
	return err
}

// watch has the private folder removed even if this process is killed.
func (r *Replacement) watch() {
	if r.removeFolder == nil {
		r.removeFolder = Temporary(Dir(r.name))
	}
}

// blame puts the target in an error, in place of a staging name that means nothing to the user.
func (r *Replacement) blame(err error) error {
	var errno syscall.Errno
	if errors.As(err, &errno) {
		return &fs.PathError{Op: "write", Path: r.target, Err: errno}
	}
	return err
}

func (r *Replacement) Write(data []byte) (int, error) {
	n, err := r.file.Write(data)
	return n, r.blame(err)
}

// Staged ends the writing and returns a path at which another program can use the new content.
func (r *Replacement) Staged() (string, error) {
	staged, err := r.stage()
	if err == nil {
		r.watch()
	}
	return staged, err
}

func (r *Replacement) stage() (string, error) {
	if r.closed {
		return r.name, nil
	}
	if r.name == "" {
		err := r.chooseName()
		if err == nil {
			err = linkUnnamed(r.file, r.name)
		}
		if err != nil {
			return "", r.blame(err)
		}
	}
	r.closed = true
	return r.name, r.blame(r.file.Close())
}

// Commit puts the new content in place. If prepare is not nil, it first gets the staged file,
// to change its owner and mode. An error leaves the old file as it was.
func (r *Replacement) Commit(prepare func(staged string) error) error {
	staged, err := r.stage()
	if err != nil {
		return err
	}
	setMetadata := inheritMetadata
	if r.AsNew {
		setMetadata = defaultMetadata
	}
	if err := setMetadata(staged, r.target); err != nil {
		return r.blame(err)
	}
	if prepare != nil {
		if err := prepare(staged); err != nil {
			return err
		}
	}
	distinguishTime(staged, r.target)
	if r.Guard != nil {
		return r.Guard(staged, r.put)
	}
	return r.put()
}

func (r *Replacement) put() error {
	if r.folder != Dir(r.target) {
		return r.blame(overwrite(r.target, r.name))
	}
	err := os.Rename(r.name, r.target)
	if err != nil && (r.unsafeWrites || errors.Is(err, syscall.EBUSY)) {
		err = overwrite(r.target, r.name)
	}
	return r.blame(err)
}

// Target returns the path of the file that is being replaced.
func (r *Replacement) Target() string { return r.target }

// Discard removes what is staged. It is needed after Commit too.
func (r *Replacement) Discard() {
	r.file.Close()
	if r.removeFolder != nil {
		r.removeFolder()
	} else if r.name != "" {
		_ = syscall.Unlink(r.name)
		_ = syscall.Rmdir(Dir(r.name))
	}
	r.name, r.removeFolder = "", nil
}

// inheritMetadata gives staged the metadata of the file at old, or that of a new file.
func inheritMetadata(staged, old string) error {
	info, err := os.Stat(old)
	if err != nil {
		return defaultMetadata(staged, old)
	}
	uid, gid := Owner(info)
	if os.Chown(staged, uid, gid) != nil {
		// Only root can give a file away, but any member can keep its group.
		_ = os.Chown(staged, -1, gid)
	}
	copyXattrs(staged, old)
	return unlessUnsupported(Chmod(staged, Permissions(info)))
}

// defaultMetadata gives staged the mode and label of a new file at path.
func defaultMetadata(staged, path string) error {
	if label := DefaultLabel(path); label != "" {
		_ = SetLabel(staged, label) // some file systems have one label for all files
	}
	return unlessUnsupported(Chmod(staged, 0o666&^Umask()))
}

// unlessUnsupported drops the refusal of a file system that has no modes, such as FAT.
func unlessUnsupported(err error) error {
	if errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// overwrite copies staged into target's own inode. It truncates last, so that the file is never empty.
func overwrite(target, staged string) error {
	info, err := os.Stat(staged)
	if err != nil {
		return err
	}
	_ = Chmod(staged, 0o600) // the wanted mode may forbid reading
	from, err := os.Open(staged)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE, info.Mode().Perm())
	if err != nil {
		return err
	}
	size, err := io.Copy(to, from)
	if now, statErr := to.Stat(); err == nil && statErr == nil && now.Mode().IsRegular() && now.Size() > size {
		err = to.Truncate(size)
	}
	return errors.Join(err, to.Close())
}

// Backup copies a file, with its metadata, to a new name beside it in Ansible's form:
// path.PID.2006-01-02@15:04:05~. It returns "" if there is no such file.
func Backup(path string) (string, error) {
	from, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return "", err
	}
	to, err := createBackup(path)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	name := to.Name()
	if err = errors.Join(err, to.Close(), inheritMetadata(name, path), os.Chtimes(name, time.Time{}, info.ModTime())); err != nil {
		os.Remove(name)
		return "", err
	}
	return name, nil
}

// createBackup counts up from the process ID, as one agent may back a file up twice in a second.
func createBackup(path string) (*os.File, error) {
	stamp := time.Now().Format("2006-01-02@15:04:05~")
	for id := os.Getpid(); ; id++ {
		file, err := os.OpenFile(fmt.Sprintf("%s.%d.%s", path, id, stamp), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}
