package files

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// extract does as unzip does: a folder that is there keeps its mode, and a file is made anew, with
// nothing of the old one's. No member shows under a wider mode than it ends with.
func (u *zipUnpacker) extract(ctx context.Context, _ []string, result kit.Result) error {
	if _, _, err := u.OwnerIDs(ctx, u.t); err != nil {
		return err
	}
	var folders, files []*zip.File
	for _, member := range u.stale {
		if !member.Mode().IsDir() {
			files = append(files, member)
		} else if !sys.IsDir(u.pathOf(member)) {
			folders = append(folders, member)
		}
	}
	slices.SortFunc(folders, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	buffer := make([]byte, min(max(u.IOBufferSize, 512), 1<<24))
	ready := "" // a folder that is known to be inside root
	for _, member := range slices.Concat(folders, files) {
		if err := ctx.Err(); err != nil {
			return err
		}
		folder := filepath.Dir(u.pathOf(member))
		if folder != ready {
			if _, err := memberPaths(u.root, []string{member.Name}); err != nil {
				return err
			}
		}
		if err := u.extractMember(ctx, member, buffer); err != nil {
			return kit.Failf("failed to unpack %s to %s: %s: %s", u.Src, u.Dest, member.Name, sys.ErrorText(err))
		}
		// A link may lead the next member outside.
		ready = kit.Pick(member.Mode().IsRegular(), folder, "")
	}
	// Folders are finished last: their modes may forbid writing, and writing changes their times.
	for _, member := range slices.Backward(folders) {
		if path := u.pathOf(member); sys.Within(u.root, sys.RealPath(path)) {
			if err := errors.Join(u.setFolderMode(member, 0), setZipTime(member, path)); err != nil {
				return err
			}
		}
	}
	result["extract_results"] = map[string]any{"cmd": []string{}, "rc": 0, "out": "", "err": ""}
	return nil
}

func (u *zipUnpacker) pathOf(member *zip.File) string { return filepath.Join(u.root, member.Name) }

func setZipTime(member *zip.File, path string) error {
	return os.Chtimes(path, zipTime(member), zipTime(member))
}

// setFolderMode gives a new folder its final mode with some more bits. It keeps an inherited set-group-ID bit.
func (u *zipUnpacker) setFolderMode(member *zip.File, more uint32) error {
	info, err := os.Stat(u.pathOf(member))
	if err != nil {
		return err
	}
	mode, err := u.ModeFor(zipPermissions(member)|sys.Permissions(info)&syscall.S_ISGID, true)
	if err != nil {
		return err
	}
	return sys.Chmod(u.pathOf(member), mode|more)
}

func (u *zipUnpacker) extractMember(ctx context.Context, member *zip.File, buffer []byte) error {
	path := u.pathOf(member)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if member.Mode().IsDir() {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
		return u.setFolderMode(member, 0o700)
	}
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if member.Mode().Type() == fs.ModeSymlink {
		const longestPath = 4096
		target, err := io.ReadAll(io.LimitReader(content, longestPath))
		if err != nil {
			return err
		}
		return putLink(sys.Real, os.Symlink, string(target), path)
	}
	replacement, err := sys.NewReplacement(path, false)
	if err != nil {
		return err
	}
	defer replacement.Discard()
	if _, err := io.CopyBuffer(replacement, content, buffer); err != nil {
		return err
	}
	replacement.Metadata = func(staged, _ string) error {
		return errors.Join(sys.Chmod(staged, zipPermissions(member)), setZipTime(member, staged))
	}
	return u.Commit(ctx, u.t, replacement, nil)
}
