package files

import (
	"context"
	"crypto/rand"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func (f *fileRun) makeSymlink(ctx context.Context) error {
	current, _ := f.t.Disk.Readlink(f.path)
	if f.Src == "" {
		if f.was != "link" {
			return kit.Failf("src is required for creating new symlinks")
		}
		f.Src = current
	}
	target := sys.Join(sys.Dir(f.path), f.Src)
	if f.Src != current {
		if err := f.maySymlink(target); err != nil {
			return err
		}
		if f.becomes("link"); f.was == "link" {
			f.diff.Record("src", current, f.Src)
		}
		if err := f.link(f.t.Disk.Symlink, f.Src); err != nil {
			return err
		}
	} else if f.t.Given("src") && !f.Force && !f.t.Disk.Exists(target) {
		return missingTarget(target)
	}
	switch {
	case f.t.Check && !f.t.Disk.Exists(f.path):
		return nil
	case !f.Follow:
		return f.setAttributes(ctx, f.path, &f.diff)
	case f.t.Disk.Exists(f.path):
		return f.setAttributes(ctx, f.t.Disk.RealPath(f.path), &f.diff)
	}
	f.t.Warnf("Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.")
	return nil
}

func missingTarget(target string) error {
	return kit.Failf(`src file does not exist, use "force=yes" if you really want to create the link: %s`, target)
}

func (f *fileRun) maySymlink(target string) error {
	if !f.Force && !f.t.Disk.Exists(target) {
		return missingTarget(target)
	}
	if !f.Force && f.was != "absent" && f.was != "link" {
		return kit.Failf("refusing to convert from %s to symlink for %s", f.was, f.path)
	}
	if entries, _ := f.t.Disk.ReadDir(f.path); f.was == "directory" && len(entries) > 0 {
		return kit.Failf("the directory %s is not empty, refusing to convert it", f.path)
	}
	return nil
}

func (f *fileRun) makeHardLink(ctx context.Context) error {
	if f.Src == "" {
		if f.was != "hard" {
			return kit.Failf("src is required for creating new hardlinks")
		}
		return f.setAttributes(ctx, f.path, &f.diff)
	}
	source := f.t.Abs(f.Src)
	if f.Follow {
		source = f.t.Disk.RealPath(source)
	}
	sourceInfo, err := f.t.Disk.Lstat(source)
	if err != nil || !f.t.Disk.Exists(source) {
		return kit.Failf("src does not exist")
	}
	if info, err := f.t.Disk.Lstat(f.path); err == nil && sys.SameFile(info, sourceInfo) {
		return f.setAttributes(ctx, f.path, &f.diff)
	}
	switch {
	case f.Force || f.was == "absent" || f.was == "link":
	case f.was == "hard":
		return kit.Failf("Cannot link, different hard link exists at destination")
	default:
		return kit.Failf("Cannot hard link, %s exists at destination", f.was)
	}
	if f.becomes("hard"); f.was == "link" {
		current, _ := f.t.Disk.Readlink(f.path)
		f.diff.Record("src", current, f.Src)
	}
	if err := f.link(f.t.Disk.Link, source); err != nil || f.t.Check && !f.t.Disk.Exists(f.path) {
		return err
	}
	return f.setAttributes(ctx, f.path, &f.diff)
}

func (f *fileRun) link(kind func(target, path string) error, target string) error {
	if f.t.Check {
		return nil
	}
	return putLink(f.t.Disk, kind, target, f.path)
}

// putLink makes a link with the disk's Symlink or Link. It replaces a file or link at path
// atomically, and an empty directory.
func putLink(disk sys.Disk, link func(target, path string) error, target, path string) error {
	info, err := disk.Lstat(path)
	if err != nil {
		if err := link(target, path); err != nil {
			return kit.Failf("Error while linking: %s", sys.ErrorText(err))
		}
		return nil
	}
	staged := sys.Dir(path) + "/.gplay-" + rand.Text()
	defer disk.Remove(staged) //nolint:errcheck // it is gone unless the renaming failed
	if err = link(target, staged); err == nil && info.IsDir() {
		err = disk.Remove(path)
	}
	if err == nil {
		err = disk.Rename(staged, path)
	}
	if err != nil {
		return kit.Failf("Error while replacing: %s", sys.ErrorText(err))
	}
	return nil
}
