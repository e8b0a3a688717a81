package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// fromHostTree copies a tree within the host. As in Ansible, mode goes to the folder that the result
// names, the owner to all that is in the copy, and everything else keeps its source's mode.
func (c *copyRun) fromHostTree(ctx context.Context) error {
	_, name := filepath.Split(c.Src)
	root := sys.Join(c.dest, name)
	if from, to := c.t.Disk.RealPath(c.Src), c.t.Disk.RealPath(root); to != from && sys.Within(from, to) {
		return kit.Failf("cannot copy %s into itself, at %s", c.Src, root)
	}
	path, err := c.locate(ctx, wire.File{Name: name})
	if err != nil || path == "" {
		return err
	}
	defer func() {
		if c.t.Over != nil && c.t.Over.Peek(c.Src, true).Vague&overlay.Presence != 0 {
			c.t.Over.Blur(root)
		}
		c.result["checksum"], c.result["md5sum"] = nil, nil // a tree has none
		c.describe(ctx, path)
	}()
	if name != "" && !c.t.Disk.IsDir(c.dest) && !c.t.Check {
		if err := c.t.Disk.Mkdir(c.dest, 0o777); err != nil {
			return err
		}
		if c.changed = true; !c.t.Level.NewTreesKeepMetadata {
			if err := c.t.Disk.Mkdir(root, 0o777); err != nil {
				return err
			}
		}
	}
	if err := c.copyFolder(ctx, c.Src, root); err != nil || c.t.Check && !c.t.Disk.Exists(root) {
		return err
	}
	if err := c.giveAway(ctx, c.t.Disk.RealPath(root)); err != nil {
		return err
	}
	info, err := c.t.Disk.Stat(c.Src)
	if err != nil {
		return err
	}
	return c.setAttributes(ctx, c.withMode(c.modeFor(int(sys.Permissions(info)))), c.t.Disk.RealPath(path))
}

// giveAway gives a tree the task's owner and group.
func (c *copyRun) giveAway(ctx context.Context, root string) error {
	if c.Owner == "" && c.Group == "" {
		return nil
	}
	return c.t.Disk.Walk(root, func(path string, _ fs.FileInfo) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return c.setAttributes(ctx, &kit.FileOptions{Owner: c.Owner, Group: c.Group}, path)
	})
}

func (c *copyRun) copyFolder(ctx context.Context, from, to string) error {
	info, err := c.t.Disk.Stat(from)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	entries, err := c.t.Disk.ReadDir(from)
	if err != nil {
		return err
	}
	isNew, mode := !c.t.Disk.IsDir(to), sys.Permissions(info)
	if isNew {
		if c.changed = true; c.t.Check {
			return nil
		}
		// A run that is cut short leaves the folder with its source's mode, as far as we can still fill it.
		if err := c.t.Disk.Mkdir(to, 0o700); err != nil {
			return err
		}
		c.t.Disk.CopyXattrs(to, from)
		_ = c.t.Disk.Chmod(to, mode|0o700) // reported below
	}
	isTop := isNew && c.putOff == nil && c.Force && c.Validate == "" && c.t.Over == nil
	if isTop {
		c.putOff = new(newTree)
		defer func() { c.putOff = nil }()
	}
	// As in Ansible, what cannot be copied does not keep the rest from it.
	var failed error
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		pair := copied{sys.Join(from, entry.Name()), sys.Join(to, entry.Name())}
		if c.putOff != nil && entry.Type().IsRegular() {
			c.putOff.files = append(c.putOff.files, pair)
		} else {
			failed = cmp.Or(failed, c.copyEntry(ctx, pair.from, pair.to, isNew))
		}
	}
	if !isNew {
		return failed
	}
	finish := func() error {
		c.t.Disk.SetModTime(to, info.ModTime())
		return c.setAttributes(ctx, c.withMode(int(mode)), c.t.Disk.RealPath(to))
	}
	if c.putOff == nil {
		return cmp.Or(failed, finish())
	}
	c.putOff.finishes = append(c.putOff.finishes, finish)
	if isTop || len(c.putOff.files) > mostPutOff {
		return cmp.Or(failed, c.catchUp(ctx))
	}
	return failed
}

type copied struct{ from, to string }

// newTree is the work that is put off in a new folder. Nothing is in its files' way, so they can be written in any order.
type newTree struct {
	files    []copied
	finishes []func() error // give each folder its time and mode, the innermost first
}

func (c *copyRun) catchUp(ctx context.Context) error {
	failed := sys.Share(c.putOff.files, filesWorthACore, func(files []copied) (failed error) {
		for _, file := range files {
			if err := ctx.Err(); err != nil {
				return err
			}
			info, err := c.t.Disk.Stat(file.from)
			if err == nil {
				err = c.putNewFile(ctx, file, info, c.t.Disk.LikeSource(file.from, info))
			}
			failed = cmp.Or(failed, err)
		}
		return failed
	})
	for _, finish := range c.putOff.finishes {
		failed = cmp.Or(failed, finish())
	}
	*c.putOff = newTree{}
	return failed
}

func (c *copyRun) copyEntry(ctx context.Context, from, to string, inNewFolder bool) error {
	// A link does not take the place of a file or folder.
	if target, err := c.t.Disk.Readlink(from); err == nil && (c.LocalFollow == nil || !*c.LocalFollow) && (c.t.Disk.IsLink(to) || !c.t.Disk.Exists(to)) {
		return c.putSymlink(ctx, to, target, nil)
	}
	info, err := c.t.Disk.Stat(from)
	_, missing := c.t.Disk.Lstat(to)
	if missing == nil {
		if there, broken := c.t.Disk.Stat(to); err != nil || broken != nil || there.Mode().Type() != info.Mode().Type() {
			c.t.Warnf("%s is left as it is, since %s is another kind of file", to, from)
			return nil
		}
	}
	if err != nil && !inNewFolder && c.t.Disk.IsLink(from) { // as in Ansible, which also counts it as a change
		c.t.Warnf("%s is left out, since it is a link that leads nowhere", from)
		c.changed = true
		return nil
	} else if err != nil {
		return err
	} else if info.IsDir() {
		return c.copyFolder(ctx, from, to)
	} else if !info.Mode().IsRegular() {
		return kit.Failf("%s is not a regular file", from)
	}
	if c.Metadata, c.Rewrite = nil, true; inNewFolder {
		c.Metadata = c.t.Disk.LikeSource(from, info)
	}
	if missing != nil && c.Force && !c.t.Check && c.t.Over == nil {
		c.changed = true
		return c.putNewFile(ctx, copied{from, to}, info, c.Metadata)
	}
	source, err := c.hostFile(from)
	if err != nil {
		return err
	}
	if c.t.Disk.IsLink(to) {
		to = c.t.Disk.RealPath(to)
	}
	var mode any
	if !holds(c.t, to, source) {
		mode = c.copyMode(ctx, info)
	}
	return c.putFile(ctx, to, source, mode)
}

// putNewFile is putFile where there is nothing to compare with, so that the source is read only once.
func (c *copyRun) putNewFile(ctx context.Context, file copied, source fs.FileInfo, metadata sys.Metadata) error {
	content, err := c.t.Disk.Open(file.from)
	if err != nil {
		return err
	}
	defer content.Close()
	options := c.writeOptions
	options.Mode, options.Metadata, options.Rewrite = c.copyMode(ctx, source), metadata, true
	if _, err = options.replace(ctx, c.t, file.to, file.to, content, c.result); err == nil && options.Attributes != "" {
		_, err = options.Apply(ctx, c.t, file.to, nil)
	}
	return err
}

// copyMode leaves out the bits that the system clears when a copy is given to another owner or group.
func (c *copyRun) copyMode(ctx context.Context, source fs.FileInfo) int {
	const setID = syscall.S_ISUID | syscall.S_ISGID
	mode := int(sys.Permissions(source))
	if mode&setID == 0 {
		return mode
	}
	own := c.t.Disk.Account()
	if uid, gid, _ := c.OwnerIDs(ctx, c.t); uid >= 0 && uid != own.UID || gid >= 0 && gid != own.GID {
		return mode &^ setID
	}
	return mode
}
