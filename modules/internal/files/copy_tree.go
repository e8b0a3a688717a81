package files

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func (c *copyRun) putSymlink(ctx context.Context, path, target string) error {
	if current, _ := os.Readlink(path); current != target {
		if c.keeps(path) {
			return nil
		}
		if c.changed = true; c.t.Check {
			return nil
		}
		if err := putLink(os.Symlink, target, path); err != nil {
			return err
		}
	}
	return c.setAttributes(ctx, &kit.FileOptions{Owner: c.Owner, Group: c.Group}, path)
}

func (c *copyRun) fromControllerTree(ctx context.Context) error {
	root := c.dest
	for i, source := range c.t.Files {
		path := sys.Join(root, source.Name)
		if err := errors.Join(ctx.Err(), c.makeFolder(ctx, sys.Dir(path))); err != nil {
			return err
		}
		if c.Follow {
			path = sys.RealPath(path)
		}
		if err := c.putFile(ctx, path, source, sys.Join(sys.Dir(c.Src), source.Name), c.modeFor(c.sentMode(i))); err != nil {
			return err
		}
	}
	for _, name := range c.Folders {
		path := sys.Join(root, name)
		if err := c.makeFolder(ctx, path); err != nil {
			return err
		}
		if err := c.setAttributes(ctx, c.withMode(c.DirectoryMode), sys.RealPath(path)); err != nil {
			return err
		}
	}
	for name, target := range c.Links.All() {
		if err := c.putSymlink(ctx, sys.Join(root, name), value.Str(target)); err != nil {
			return err
		}
	}
	if len(c.t.Files) == 1 {
		c.dest, c.result["checksum"] = sys.Join(root, c.t.Files[0].Name), c.t.Files[0].SHA1
		return nil
	}
	delete(c.result, "md5sum")
	c.dest = sys.Join(root, "")
	return nil
}

func (c *copyRun) fromHostTree(ctx context.Context) error {
	root := c.dest
	if !strings.HasSuffix(c.Src, "/") {
		root = sys.Join(root, filepath.Base(c.Src))
	}
	if from, to := sys.RealPath(c.Src), sys.RealPath(root); to != from && sys.Within(from, to) {
		return kit.Failf("cannot copy %s into itself, at %s", c.Src, root)
	}
	if !c.t.Check {
		if err := os.MkdirAll(sys.Dir(strings.TrimRight(root, "/")), 0o777); err != nil {
			return err
		}
	}
	if err := c.copyFolder(ctx, c.Src, root); err != nil {
		return err
	}
	c.result["checksum"], c.result["md5sum"] = nil, nil
	// As in Ansible, mode goes to dest itself, and what is in it keeps the source's modes.
	if c.Mode == nil || c.Mode == "preserve" {
		return nil
	}
	return c.setAttributes(ctx, &c.FileOptions, sys.RealPath(c.dest))
}

// copyFolder copies a tree within the host. New files and folders take their sources' modes.
func (c *copyRun) copyFolder(ctx context.Context, from, to string) error {
	info, err := os.Stat(from)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	var mode any
	if !sys.IsDir(to) {
		if c.changed = true; c.t.Check {
			return nil
		}
		if err := os.Mkdir(to, 0o700); err != nil {
			return err
		}
		if mode = c.DirectoryMode; mode == nil {
			mode = int(sys.Permissions(info))
		}
	}
	for _, entry := range entries {
		if err := c.copyEntry(ctx, sys.Join(from, entry.Name()), sys.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return c.setAttributes(ctx, c.withMode(mode), sys.RealPath(to))
}

func (c *copyRun) copyEntry(ctx context.Context, from, to string) error {
	if target, err := os.Readlink(from); err == nil && (c.LocalFollow == nil || !*c.LocalFollow) {
		return c.putSymlink(ctx, to, target)
	}
	info, err := os.Stat(from)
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
	var mode any
	if !holds(to, source) {
		mode = int(sys.Permissions(info))
	}
	return c.putFile(ctx, to, source, from, mode)
}
