package files

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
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
	// As in Ansible, follow applies only to a source that has no folders.
	_, top := filepath.Split(c.Src)
	follow := c.Follow && len(c.Folders) == 0 && !slices.ContainsFunc(c.t.Files, func(file wire.File) bool {
		return strings.Contains(strings.TrimPrefix(file.Name, top+"/"), "/")
	})
	for _, source := range c.t.Files {
		if err := c.verify(source); err != nil {
			return err
		}
	}
	c.summary = len(c.t.Files) != 1
	for i, source := range c.t.Files {
		path := sys.Join(root, source.Name)
		if err := errors.Join(ctx.Err(), c.makeFolder(ctx, sys.Dir(path))); err != nil {
			return err
		}
		if follow && sys.IsLink(path) && sys.Exists(path) {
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
		c.dest = sys.Join(root, c.t.Files[0].Name)
		return nil
	}
	c.dest = sys.Join(root, "")
	return nil
}
