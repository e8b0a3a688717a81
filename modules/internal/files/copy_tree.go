package files

import (
	"context"
	"errors"
	"io"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func (c *copyRun) putSymlink(ctx context.Context, path, target string, mode any) error {
	if current, _ := c.t.Disk.Readlink(path); current != target {
		if c.keeps(path) {
			return nil
		}
		if c.changed = true; c.t.Check {
			return nil
		}
		if err := putLink(c.t.Disk, c.t.Disk.Symlink, target, path); err != nil {
			return err
		}
	}
	return c.setAttributes(ctx, &kit.FileOptions{Owner: c.Owner, Group: c.Group, Mode: mode}, path)
}

// surelyReads reports whether a file of the tree is to be written, as far as its size tells.
func (c *copyRun) surelyReads(source wire.File) bool {
	if c.t.Check || c.t.Over != nil {
		return false
	}
	info, err := c.t.Disk.Stat(sys.Join(c.dest, source.Name))
	return err != nil || c.Force && info.Size() != source.Size
}

func (c *copyRun) fromControllerTree(ctx context.Context) error {
	c.dest = sys.Join(c.dest, "")
	c.Follow = c.Follow && len(c.Folders) == 0 // as in Ansible
	filled := map[string]bool{}
	ahead := readAhead{files: c.t.Files, isNeeded: c.surelyReads, opened: map[int]io.ReadCloser{}}
	defer ahead.close()
	for i := range c.t.Files {
		source, done := ahead.take(i)
		kept, err := c.fromController(ctx, source, sys.Join(sys.Dir(c.Src), source.Name), c.sentMode(i))
		done()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		for folder := sys.Dir(source.Name); !kept && !filled[folder]; folder = sys.Dir(folder) {
			filled[folder] = true
		}
	}
	// A folder that exists gets the task's attributes only if no file was copied to it.
	for _, name := range c.Folders {
		if path := sys.Join(c.dest, name); !filled[name] {
			if err := c.makeFolder(ctx, path); err != nil {
				return err
			} else if c.t.Check && !c.t.Disk.IsDir(path) {
				continue
			}
			if err := c.setAttributes(ctx, c.withMode(c.DirectoryMode), c.t.Disk.RealPath(path)); err != nil {
				return err
			}
		}
	}
	for name, target := range c.Links.All() {
		path := sys.Join(c.dest, name)
		if err := c.makeFolder(ctx, sys.Dir(path)); err != nil {
			return err
		}
		if err := c.putSymlink(ctx, path, value.Str(target), c.modeFor(nil)); err != nil {
			return err
		}
	}
	if len(c.t.Files) != 1 {
		c.summarize()
	}
	return nil
}
