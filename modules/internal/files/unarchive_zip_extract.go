package files

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// refusal names the first of extra_opts that extract cannot honour.
func (u *zipUnpacker) refusal() error {
	for _, option := range u.ExtraOpts {
		if !slices.Contains([]string{"-j", "-n", "-o", "-q", "-qq"}, option) {
			return kit.Unimplementedf("extra_opts: gplay does not support %s for a zip file, only -j, -n, -o and -q", option)
		}
	}
	return nil
}

// extract does as unzip does: a folder that is there keeps its mode, and a file is made anew, with
// nothing of the old one's. No member shows under a wider mode than it ends with.
func (u *zipUnpacker) extract(ctx context.Context, _ []string, result kit.Result) error {
	if err := u.refusal(); err != nil { // the options matter to Ansible only now
		return err
	}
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
	if err := u.extractInOrder(ctx, folders); err != nil {
		return err
	}
	least := kit.Pick(u.areIndependent(files), filesWorthACore, math.MaxInt)
	if err := sys.Share(files, least, func(run []*zip.File) error { return u.extractInOrder(ctx, run) }); err != nil {
		return err
	}
	// Folders are finished last: their modes may forbid writing, and writing changes their times.
	for _, member := range slices.Backward(folders) {
		if path := sys.RealPath(u.pathOf(member)); sys.Within(u.root, path) {
			if err := errors.Join(u.setFolderMode(member, 0), setZipTime(member, path)); err != nil {
				return err
			}
		}
	}
	result["extract_results"] = map[string]any{"cmd": []string{}, "rc": 0, "out": "", "err": ""}
	return nil
}

// areIndependent reports whether the order of members makes no difference: each is a file with a place of its own,
// to which no link leads.
func (u *zipUnpacker) areIndependent(members []*zip.File) bool {
	files, folders := make(map[string]bool, len(members)), map[string]bool{}
	for _, member := range members {
		path := u.pathOf(member)
		name := strings.ToLower(path) // as some file systems see it
		if !member.Mode().IsRegular() || files[name] {
			return false
		}
		files[name], folders[filepath.Dir(path)] = true, true
	}
	for folder := range folders {
		if sys.RealPath(folder) != folder {
			return false
		}
	}
	return true
}

func (u *zipUnpacker) extractInOrder(ctx context.Context, members []*zip.File) error {
	buffer := make([]byte, min(max(u.IOBufferSize, 512), 1<<24))
	ready := "" // a folder that is known to be there, and inside root
	for _, member := range members {
		err := ctx.Err()
		if err != nil {
			return err
		}
		folder := filepath.Dir(u.pathOf(member))
		if folder != ready {
			if _, err := memberPaths(u.root, []string{member.Name}); err != nil {
				return err
			}
			err = os.MkdirAll(folder, 0o777)
		}
		if err == nil {
			err = u.extractMember(ctx, member, buffer)
		}
		if err != nil {
			return kit.Failf("failed to unpack %s to %s: %s: %s", u.Src, u.Dest, member.Name, sys.ErrorText(err))
		}
		// A link may lead the next member outside.
		ready = kit.Pick(member.Mode().IsRegular(), folder, "")
	}
	return nil
}

func (u *zipUnpacker) pathOf(member *zip.File) string { return filepath.Join(u.root, member.Name) }

func setZipTime(member *zip.File, path string) error {
	at := unix.NsecToTimespec(zipTime(member).UnixNano())
	return sys.Real.SetTimes(path, []unix.Timespec{at, at})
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
		return errors.Join(sys.Real.Chmod(staged, zipPermissions(member)), setZipTime(member, staged))
	}
	return u.Commit(ctx, u.t, replacement, nil)
}
