package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	filesWorthACore = 200    // fewer do not repay handing them to another core
	mostPutOff      = 20_000 // files that a walk collects before it works on them
)

// A recursion gives all that is in a tree the task's attributes. Folders and links are done as they are
// met, since they open the way. Regular files are put off, to be shared among the cores.
type recursion struct {
	run      *fileRun
	followed map[string]bool // the link targets seen, which ends a cycle
	putOff   []string
	changed  atomic.Bool
}

func (f *fileRun) setAttributesBelow(ctx context.Context) error {
	r := &recursion{run: f, followed: map[string]bool{}}
	err := r.walk(ctx, f.path)
	err = cmp.Or(r.catchUp(ctx), err)
	f.changed = f.changed || r.changed.Load()
	return err
}

func (r *recursion) walk(ctx context.Context, folder string) error {
	disk := r.run.t.Disk
	entries, err := disk.ReadDir(folder)
	if err = errors.Join(err, ctx.Err()); err == nil && len(r.putOff) > mostPutOff {
		err = r.catchUp(ctx)
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path, isDir := sys.Join(folder, entry.Name()), entry.IsDir()
		if entry.Type().IsRegular() && r.run.t.Over == nil {
			r.putOff = append(r.putOff, path)
			continue
		}
		if isThere, err := r.set(ctx, path); err != nil {
			return err
		} else if !isThere {
			continue
		}
		if entry.Type() == fs.ModeSymlink && r.run.Follow && disk.Exists(path) {
			if path = disk.RealPath(path); r.followed[path] {
				continue
			}
			r.followed[path], isDir = true, disk.IsDir(path)
			if _, err := r.set(ctx, path); err != nil {
				return err
			}
		}
		if isDir {
			if err := r.walk(ctx, path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *recursion) catchUp(ctx context.Context) error {
	paths := r.putOff
	r.putOff = nil
	return sys.Share(paths, filesWorthACore, func(paths []string) error {
		for _, path := range paths {
			if _, err := r.set(ctx, path); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
		return nil
	})
}

// set passes over a path that a running program has removed.
func (r *recursion) set(ctx context.Context, path string) (isThere bool, err error) {
	changed, err := r.run.update(ctx, path, nil)
	if changed && !r.changed.Load() {
		r.changed.Store(true)
	}
	if err != nil {
		if _, gone := r.run.t.Disk.Lstat(path); errors.Is(gone, fs.ErrNotExist) {
			return false, nil
		}
	}
	return true, err
}
