package overlay

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// files is a view as a sys.FS. A quiet one raises no doubt, and what it writes is not reported.
type files struct {
	*View
	quiet bool
}

func failed(operation, path string, err error) error {
	if errno, isSystems := errors.AsType[syscall.Errno](err); isSystems {
		return &fs.PathError{Op: operation, Path: path, Err: errno}
	}
	return err
}

func (f files) Account() sys.Account                   { return f.account }
func (f files) Lstat(path string) (fs.FileInfo, error) { return f.stat(path, false) }
func (f files) Stat(path string) (fs.FileInfo, error)  { return f.stat(path, true) }

func (f files) stat(path string, follow bool) (fs.FileInfo, error) {
	p, err := f.find(path, follow)
	if err != nil {
		return nil, failed("stat", path, err)
	}
	return info{filepath.Base(path), p.Node}, nil
}

func (f files) Status(path string, follow bool) (status unix.Stat_t, err error) {
	p, err := f.find(path, follow)
	if err != nil {
		return status, err
	} else if p.real {
		return sys.Real.Status(p.path, false)
	}
	const blockSize, sectorSize = 4096, 512
	status = unix.Stat_t{
		Ino: p.ID.Inode, Uid: uint32(p.UID), Gid: uint32(p.GID), Size: p.Size,
		Blksize: blockSize, Blocks: (p.Size + blockSize - 1) / blockSize * (blockSize / sectorSize),
		Atim: unix.NsecToTimespec(p.Atime), Mtim: unix.NsecToTimespec(p.Mtime), Ctim: unix.NsecToTimespec(p.Mtime),
	}
	set(&status.Mode, uint64(p.Mode))
	set(&status.Nlink, uint64(p.Links))
	set(&status.Dev, max(p.ID.Device, 1)-1)
	return status, nil
}

// set fills a field whose width depends on the system.
func set[T uint16 | int32 | uint32 | uint64](field *T, v uint64) { *field = T(v) }

func (f files) Readlink(path string) (string, error) {
	p, err := f.resolve(path, false)
	if err != nil {
		return "", failed("readlink", path, err)
	}
	// A folder on the way to a file is asked this too, and whether it is a link hardly matters there.
	if !p.IsDir() {
		f.relyOn(p, Presence)
	}
	switch {
	case !p.Exists():
		return "", failed("readlink", path, syscall.ENOENT)
	case !p.IsLink():
		return "", failed("readlink", path, syscall.EINVAL)
	}
	f.relyOn(p, Content)
	return p.Target, nil
}

func (f files) Access(path string, mode uint32) error {
	p, err := f.find(path, true)
	if err != nil {
		return err
	}
	return f.check(p, mode)
}

func (f files) Open(path string) (io.ReadCloser, error) {
	p, err := f.find(path, true)
	if err == nil {
		err = f.check(p, unix.R_OK)
	}
	if err != nil {
		return nil, failed("open", path, err)
	}
	f.relyOn(p, Content)
	if p.IsDir() {
		return folderReader(path), nil
	}
	if p.Origin != "" {
		file, err := os.Open(p.Origin)
		if err != nil {
			f.doubtRefusal(p)
			return nil, failed("open", path, err)
		}
		return file, nil
	}
	if content, held := f.state.blobs[p.SHA1]; held {
		return io.NopCloser(strings.NewReader(content.Value())), nil
	} else if p.Size > LargestKept {
		f.Doubt("the content of " + p.path + ", which is too large to keep")
	} else if p.Size > 0 {
		f.wanted = append(f.wanted, p.SHA1)
	}
	return io.NopCloser(strings.NewReader("")), nil
}

// folderReader is a folder that was opened as a file.
type folderReader string

func (path folderReader) Read([]byte) (int, error) {
	return 0, failed("read", string(path), syscall.EISDIR)
}

func (folderReader) Close() error { return nil }

func (f files) ReadDir(path string) ([]fs.DirEntry, error) {
	folder, err := f.find(path, true)
	if err != nil {
		return nil, failed("open", path, err)
	}
	children, err := f.list(folder)
	if err != nil {
		return nil, failed("open", path, err)
	}
	if !f.quiet {
		f.Doubt(f.whyUnsure(folder, "what is in "+folder.path))
		f.report.Foreseen = f.report.Foreseen || folder.entry != nil
	}
	entries := make([]fs.DirEntry, len(children))
	for i, p := range children {
		f.relyOn(p, Presence)
		entries[i] = fs.FileInfoToDirEntry(info{filepath.Base(p.path), p.Node})
	}
	return entries, nil
}

// list returns what is in a folder, by name.
func (f files) list(folder *place) (children []*place, err error) {
	if !folder.IsDir() {
		return nil, syscall.ENOTDIR
	} else if err := f.check(folder, unix.R_OK); err != nil {
		return nil, err
	}
	var names []string
	if !folder.hidden {
		if unix.Access(folder.path, unix.R_OK) != nil {
			f.doubtRefusal(folder)
		}
		names = sys.Real.Names(folder.path)
	}
	if folder.entry != nil {
		names = slices.AppendSeq(names, maps.Keys(folder.entry.children))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if p, err := f.child(folder, name); err != nil {
			return nil, err
		} else if p.Exists() {
			children = append(children, p)
		}
	}
	return children, nil
}

// info is a node as an fs.FileInfo.
type info struct {
	name string
	node Node
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.node.Size }
func (i info) IsDir() bool        { return i.node.IsDir() }
func (i info) ModTime() time.Time { return time.Unix(0, i.node.Mtime) }

var modeOfKind = map[uint32]fs.FileMode{
	unix.S_IFDIR: fs.ModeDir, unix.S_IFLNK: fs.ModeSymlink, unix.S_IFIFO: fs.ModeNamedPipe, unix.S_IFSOCK: fs.ModeSocket,
	unix.S_IFBLK: fs.ModeDevice, unix.S_IFCHR: fs.ModeDevice | fs.ModeCharDevice,
}

// Mode leaves the set-ID and sticky bits to sys.Permissions.
func (i info) Mode() fs.FileMode { return modeOfKind[i.node.kind()] | fs.FileMode(i.node.Mode).Perm() }

func (i info) Sys() any {
	n := i.node
	status := &syscall.Stat_t{Ino: n.ID.Inode, Uid: uint32(n.UID), Gid: uint32(n.GID), Size: n.Size}
	set(&status.Mode, uint64(n.Mode))
	set(&status.Nlink, uint64(n.Links))
	set(&status.Dev, max(n.ID.Device, 1)-1)
	return status
}
