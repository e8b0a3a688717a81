package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// fromHostTree copies a tree within the host. As in Ansible, mode goes to the folder that the result
// names, the owner to all that is in the copy, and everything else keeps its source's mode.
func (c *copyRun) fromHostTree(ctx context.Context) error {
	_, name := filepath.Split(c.Src)
	root := sys.Join(c.dest, name)
	if from, to := sys.RealPath(c.Src), sys.RealPath(root); to != from && sys.Within(from, to) {
		return kit.Failf("cannot copy %s into itself, at %s", c.Src, root)
	}
	path, err := c.locate(ctx, wire.File{Name: name})
	if err != nil || path == "" {
		return err
	}
	defer func() {
		c.result["checksum"], c.result["md5sum"] = nil, nil // a tree has none
		c.describe(ctx, path)
	}()
	if name != "" && !sys.IsDir(c.dest) && !c.t.Check {
		if err := os.Mkdir(c.dest, 0o777); err != nil {
			return err
		}
		if c.changed = true; !c.t.Level.NewTreesKeepMetadata {
			if err := os.Mkdir(root, 0o777); err != nil {
				return err
			}
		}
	}
	if err := c.copyFolder(ctx, c.Src, root); err != nil || c.t.Check && !sys.Exists(root) {
		return err
	}
	if err := c.giveAway(ctx, sys.RealPath(root)); err != nil {
		return err
	}
	info, err := os.Stat(c.Src)
	if err != nil {
		return err
	}
	return c.setAttributes(ctx, c.withMode(c.modeFor(int(sys.Permissions(info)))), sys.RealPath(path))
}

// giveAway gives a tree the task's owner and group.
func (c *copyRun) giveAway(ctx context.Context, root string) error {
	if c.Owner == "" && c.Group == "" {
		return nil
	}
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		return c.setAttributes(ctx, &kit.FileOptions{Owner: c.Owner, Group: c.Group}, path)
	})
}

func (c *copyRun) copyFolder(ctx context.Context, from, to string) error {
	info, err := os.Stat(from)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	isNew, mode := !sys.IsDir(to), sys.Permissions(info)
	if isNew {
		if c.changed = true; c.t.Check {
			return nil
		}
		// A run that is cut short leaves the folder with its source's mode, as far as we can still fill it.
		if err := os.Mkdir(to, 0o700); err != nil {
			return err
		}
		sys.CopyXattrs(to, from)
		_ = sys.Chmod(to, mode|0o700) // reported below
	}
	// As in Ansible, what cannot be copied does not keep the rest from it.
	var failed error
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		failed = cmp.Or(failed, c.copyEntry(ctx, sys.Join(from, entry.Name()), sys.Join(to, entry.Name()), isNew))
	}
	if !isNew {
		return failed
	}
	_ = os.Chtimes(to, time.Time{}, info.ModTime()) // some file systems keep no times
	return cmp.Or(failed, c.setAttributes(ctx, c.withMode(int(mode)), sys.RealPath(to)))
}

func (c *copyRun) copyEntry(ctx context.Context, from, to string, inNewFolder bool) error {
	// A link does not take the place of a file or folder.
	if target, err := os.Readlink(from); err == nil && (c.LocalFollow == nil || !*c.LocalFollow) && (sys.IsLink(to) || !sys.Exists(to)) {
		return c.putSymlink(ctx, to, target, nil)
	}
	info, err := os.Stat(from)
	if _, missing := os.Lstat(to); missing == nil {
		if there, broken := os.Stat(to); err != nil || broken != nil || there.Mode().Type() != info.Mode().Type() {
			c.t.Warnf("%s is left as it is, since %s is another kind of file", to, from)
			return nil
		}
	}
	if err != nil {
		return err
	} else if info.IsDir() {
		return c.copyFolder(ctx, from, to)
	} else if !info.Mode().IsRegular() {
		return kit.Failf("%s is not a regular file", from)
	}
	source, err := hostFile(from)
	if err != nil {
		return err
	}
	if sys.IsLink(to) {
		to = sys.RealPath(to)
	}
	var mode any
	if !holds(to, source) {
		mode = int(sys.Permissions(info) &^ c.lostBits(ctx))
	}
	if c.Metadata, c.Rewrite = nil, true; inNewFolder {
		c.Metadata = sys.LikeSource(from)
	}
	return c.putFile(ctx, to, source, mode)
}

// lostBits are those that the system clears when a copy is given to another owner or group.
func (c *copyRun) lostBits(ctx context.Context) uint32 {
	if uid, gid, _ := c.OwnerIDs(ctx, c.t); uid >= 0 && uid != os.Geteuid() || gid >= 0 && gid != os.Getegid() {
		return syscall.S_ISUID | syscall.S_ISGID
	}
	return 0
}
