package files

import (
	"context"
	"crypto/rand"
	"os"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func (f *fileRun) makeSymlink(ctx context.Context) error {
	current, _ := os.Readlink(f.path)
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
		if err := f.link(os.Symlink, f.Src); err != nil {
			return err
		}
	} else if f.t.Given("src") && !f.Force && !sys.Exists(target) {
		return missingTarget(target)
	}
	switch {
	case f.t.Check && !sys.Exists(f.path):
		return nil
	case !f.Follow:
		return f.setAttributes(ctx, f.path, &f.diff)
	case sys.Exists(f.path):
		return f.setAttributes(ctx, sys.RealPath(f.path), &f.diff)
	}
	f.t.Warnf("Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.")
	return nil
}

func missingTarget(target string) error {
	return kit.Failf(`src file does not exist, use "force=yes" if you really want to create the link: %s`, target)
}

func (f *fileRun) maySymlink(target string) error {
	if !f.Force && !sys.Exists(target) {
		return missingTarget(target)
	}
	if !f.Force && f.was != "absent" && f.was != "link" {
		return kit.Failf("refusing to convert from %s to symlink for %s", f.was, f.path)
	}
	if entries, _ := os.ReadDir(f.path); f.was == "directory" && len(entries) > 0 {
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
		source = sys.RealPath(source)
	}
	sourceInfo, err := os.Lstat(source)
	if err != nil || !sys.Exists(source) {
		return kit.Failf("src does not exist")
	}
	if info, err := os.Lstat(f.path); err == nil && os.SameFile(info, sourceInfo) {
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
		current, _ := os.Readlink(f.path)
		f.diff.Record("src", current, f.Src)
	}
	if err := f.link(os.Link, source); err != nil || f.t.Check && !sys.Exists(f.path) {
		return err
	}
	return f.setAttributes(ctx, f.path, &f.diff)
}

func (f *fileRun) link(kind func(target, path string) error, target string) error {
	if f.t.Check {
		return nil
	}
	return putLink(kind, target, f.path)
}

// putLink makes a link with os.Symlink or os.Link. It replaces a file or link at path
// atomically, and an empty directory.
func putLink(link func(target, path string) error, target, path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		if err := link(target, path); err != nil {
			return kit.Failf("Error while linking: %s", sys.ErrorText(err))
		}
		return nil
	}
	staged := sys.Dir(path) + "/.gplay-" + rand.Text()
	defer os.Remove(staged)
	if err = link(target, staged); err == nil && info.IsDir() {
		err = os.Remove(path)
	}
	if err == nil {
		err = os.Rename(staged, path)
	}
	if err != nil {
		return kit.Failf("Error while replacing: %s", sys.ErrorText(err))
	}
	return nil
}
