package sys

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

// Publish writes one of gplay's own files, with exactly a mode, so that no reader sees half of it.
func Publish(path string, data []byte, mode fs.FileMode) error {
	staged := hiddenName(Dir(path))
	defer os.Remove(staged)
	if err := cmp.Or(os.WriteFile(staged, data, mode), os.Chmod(staged, mode)); err != nil {
		return err
	}
	return os.Rename(staged, path)
}

// Replacement is the next content of a file. Readers see the old content until Commit, and all
// of the new after it. The file keeps its owner, mode, extended attributes and SELinux label; a
// new one gets those of any new file. A symbolic link is replaced, not followed: see RealPath.
//
// Where the file system allows, the content has no name while it is written, so that even a
// killed process leaves nothing behind.
type Replacement struct {
	// Metadata is LikeOld unless it is changed before Commit.
	Metadata Metadata
	// Guard, if set, gets the last step of Commit, and may refuse it.
	Guard func(staged string, put func() error) error

	disk         Disk
	target       string
	unsafeWrites bool
	inPlace      bool // the target keeps its inode
	file         io.WriteCloser
	folder       string // where the content is staged
	name         string // empty while the content has none
	closed       bool
	inTheOpen    bool   // the name is in folder itself, and not in a private one
	removeFolder func() // set once the name is to last more than a moment
}

// NewReplacement starts replacing the file at path. The caller must call Discard in the end.
// With unsafeWrites, a file that cannot be replaced atomically is overwritten in place. A file
// that is a mount point, such as a container's /etc/hosts, always is.
func (d Disk) NewReplacement(path string, unsafeWrites bool) (*Replacement, error) {
	r := &Replacement{Metadata: d.LikeOld, disk: d, target: path, unsafeWrites: unsafeWrites}
	if info, err := d.Lstat(path); err == nil && info.Mode()&fs.ModeCharDevice != 0 {
		null, _ := os.Stat(os.DevNull)
		r.inPlace = null != nil && SameFile(info, null) // files are linked to it to mask them
	}
	return r.start()
}

// NewRewrite is NewReplacement for a file that Ansible simply opens and writes. A new one is
// AsCreated. One that a rename would harm is overwritten in place once its content is complete:
// a device, a file with other names, another user's, or one in a folder that cannot be written.
func (d Disk) NewRewrite(path string) (*Replacement, error) {
	info, err := d.Lstat(path)
	if err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return (&Replacement{Metadata: AsCreated, disk: d, target: path}).start()
	}
	uid, _ := Owner(info)
	foreign := d.Account().UID != 0 && d.Account().UID != uid
	inPlace := !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink > 1 || foreign
	return (&Replacement{Metadata: d.LikeOld, disk: d, target: path, inPlace: inPlace, unsafeWrites: d.Access(Dir(path), unix.W_OK) != nil}).start()
}

func (r *Replacement) start() (*Replacement, error) {
	folder := Dir(r.target)
	if r.inPlace && !r.disk.IsFile(r.target) {
		folder = os.TempDir() // /dev is in memory
	}
	err := r.open(folder)
	if err != nil && (r.unsafeWrites || errors.Is(err, syscall.EROFS) && r.disk.Access(r.target, unix.W_OK) == nil) {
		r.inPlace = true
		err = r.open(os.TempDir())
	}
	if err != nil {
		return nil, r.blame(err)
	}
	return r, nil
}

func (r *Replacement) open(folder string) (err error) {
	r.folder = folder
	if r.disk.IsReal() {
		if unnamed := createUnnamed(folder); unnamed != nil {
			r.file = unnamed
			return nil
		}
	}
	if err := r.chooseName(); err != nil {
		return err
	}
	r.watch()
	if r.file, err = r.disk.Create(r.name, os.O_EXCL, 0o666); err != nil {
		r.Discard()
	}
	return err
}

// chooseName puts the content in a hidden, private folder, so that nobody reads it while its
// owner and mode are being set. The file keeps the target's name, for programs that validate it.
func (r *Replacement) chooseName() error {
	private := hiddenName(r.folder)
	err := r.disk.Mkdir(private, 0o700)
	if err == nil {
		r.name = private + "/" + filepath.Base(r.target)
	}
	return err
}

// watch has the private folder removed even if this process is killed.
func (r *Replacement) watch() {
	if r.removeFolder == nil && r.disk.IsReal() {
		r.removeFolder = Temporary(Dir(r.name))
	}
}

// blame puts the target in an error, in place of a staging name that means nothing to the user.
func (r *Replacement) blame(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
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

// IsShared reports whether another program may have changed the content.
func (r *Replacement) IsShared() bool { return r.removeFolder != nil }

func (r *Replacement) stage() (string, error) {
	if r.closed {
		return r.name, nil
	}
	if r.name == "" {
		err := r.chooseName()
		if err == nil {
			err = linkUnnamed(r.file.(*os.File), r.name)
		}
		if err != nil {
			return "", r.blame(err)
		}
	}
	r.closed = true
	return r.name, r.blame(r.file.Close())
}

// reach returns a path by which this process can set the content's metadata. Content with no name
// gets none for that, which saves making and removing a folder for each file.
func (r *Replacement) reach() (string, error) {
	if r.name != "" || r.inPlace || SELinuxEnabled() { // labels are set on a link itself
		return r.stage()
	}
	return pathOfUnnamed(r.file.(*os.File)), nil
}

// nameInTheOpen is for content whose owner and mode are final. Programs that watch a folder expect
// a rename, so even a new file is not linked straight to its target.
func (r *Replacement) nameInTheOpen() error {
	name := hiddenName(r.folder)
	if err := linkUnnamed(r.file.(*os.File), name); err != nil {
		return err
	}
	r.name, r.inTheOpen, r.closed = name, true, true
	return r.file.Close()
}

func hiddenName(folder string) string { return Join(folder, ".gplay-"+rand.Text()[:12]) }

// Commit puts the new content in place. If prepare is not nil, it first gets the staged file,
// to change its owner and mode. An error leaves the old file as it was.
func (r *Replacement) Commit(prepare func(staged string) error) error {
	staged, err := r.reach()
	if err != nil {
		return err
	}
	if err := r.Metadata(staged, r.target); err != nil {
		return r.blame(err)
	}
	if prepare != nil {
		if err := prepare(staged); err != nil {
			return err
		}
		staged = cmp.Or(r.name, staged) // prepare may have asked for a name
	}
	if r.disk.IsReal() {
		distinguishTime(staged, r.target)
	}
	if r.Guard != nil {
		return r.Guard(staged, r.put)
	}
	return r.put()
}

func (r *Replacement) put() error {
	if r.inPlace {
		return r.blame(r.overwrite())
	}
	if r.name == "" {
		if err := r.nameInTheOpen(); err != nil {
			return r.blame(err)
		}
	}
	// os.Rename looks at the target first, only to word one error.
	if r.inTheOpen && syscall.Rename(r.name, r.target) == nil {
		r.name, r.inTheOpen = "", false // nothing is left to discard
		return nil
	}
	err := r.disk.Rename(r.name, r.target)
	if err != nil && (r.unsafeWrites || errors.Is(err, syscall.EBUSY)) {
		err = r.overwrite()
	}
	return r.blame(err)
}

// Target returns the path of the file that is being replaced.
func (r *Replacement) Target() string { return r.target }

// Discard removes what is staged. It is needed after Commit too.
func (r *Replacement) Discard() {
	if r.file != nil {
		r.file.Close()
	}
	if r.removeFolder != nil {
		r.removeFolder()
	} else if r.inTheOpen {
		_ = syscall.Unlink(r.name)
	} else if r.name != "" && !r.disk.IsReal() {
		_ = r.disk.RemoveAll(Dir(r.name))
	} else if r.name != "" {
		_ = syscall.Unlink(r.name)
		_ = syscall.Rmdir(Dir(r.name))
	}
	r.name, r.removeFolder = "", nil
}

func (r *Replacement) overwrite() error {
	if r.disk.IsReal() {
		return overwrite(r.target, r.name)
	}
	_ = r.disk.Chmod(r.name, 0o600) // the wanted mode may forbid reading
	content, err := r.disk.ReadFile(r.name)
	if err != nil {
		return err
	}
	return r.disk.Overwrite(r.target, content, 0o666)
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
	defer to.Close()
	old, err := to.Stat()
	if err != nil {
		return err
	}
	if old.Mode().IsRegular() {
		if err := reserve(to, info.Size()); err != nil {
			return err
		}
		// Those who are to lose access must not see the new content first.
		_, oldGroup := Owner(old)
		_, newGroup := Owner(info)
		if surplus := old.Mode().Perm() &^ info.Mode().Perm() & 0o077; surplus != 0 && oldGroup == newGroup {
			_ = to.Chmod(old.Mode() &^ surplus)
		}
	}
	size, err := io.Copy(to, from)
	if err == nil && old.Mode().IsRegular() && old.Size() > size {
		err = to.Truncate(size)
	}
	return errors.Join(err, to.Close())
}

// A file's time is never put further ahead of the clock than this.
const maxTimeAhead = 2 * time.Second

// distinguishTime moves a staged file's time to the next second if it would otherwise pass for the
// file that it replaces. Python's bytecode cache, rsync and web servers take the same size and
// second for the same content. Ansible is too slow to write a file twice in a second.
func distinguishTime(staged, old string) {
	before, err := os.Stat(old)
	if err != nil || time.Since(before.ModTime()) > time.Second {
		return
	}
	after, err := os.Stat(staged)
	if err != nil || time.Since(after.ModTime()) > time.Second { // the module has chosen its time
		return
	}
	// Python may have cached a still earlier version, of any size.
	mayBeMistaken := before.Size() == after.Size() || strings.HasSuffix(old, ".py")
	next := before.ModTime().Truncate(time.Second).Add(time.Second)
	if mayBeMistaken && after.ModTime().Before(next) && time.Until(next) <= maxTimeAhead {
		_ = os.Chtimes(staged, time.Time{}, next) // the content is right even if this fails
	}
}
