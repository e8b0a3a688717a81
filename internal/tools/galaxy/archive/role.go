package archive

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// InstallInfo is the file in which an installed role has its version.
const InstallInfo = "meta/.galaxy_install_info"

// UnpackRole makes a folder of the role in an archive. The role starts at the outermost meta/main.yml.
func UnpackRole(ctx context.Context, file, folder string) error {
	prefix, err := findRole(ctx, file)
	if err != nil {
		return err
	}
	t, err := newTree(folder, 0o777)
	if err != nil {
		return err
	}
	err = walk(ctx, file, func(member *tar.Header, content io.Reader) error {
		name := strings.TrimPrefix(member.Name, prefix)
		if name == InstallInfo || !slices.Contains([]byte{tar.TypeReg, tar.TypeGNUSparse, tar.TypeSymlink, tar.TypeLink}, member.Typeflag) {
			return nil
		}
		mode := fs.FileMode(member.Mode)&0o755 | 0o600
		if mode&0o100 == 0 {
			mode &^= 0o111
		}
		err := t.add(name, member, content, mode, strings.TrimPrefix(path.Clean(member.Linkname), prefix))
		if err != nil || member.Typeflag == tar.TypeSymlink {
			return err
		}
		return os.Chtimes(filepath.Join(folder, name), member.ModTime, member.ModTime)
	})
	if err != nil {
		return err
	}
	if _, isLink := t.links["meta"]; isLink {
		return errors.New("its meta folder is a link")
	}
	return t.finish()
}

// findRole returns what comes before meta/main.yml in its name.
func findRole(ctx context.Context, file string) (prefix string, err error) {
	found := false
	err = walk(ctx, file, func(member *tar.Header, _ io.Reader) error {
		meta, name := path.Split(member.Name)
		if (name == "main.yml" || name == "main.yaml") && path.Base(meta) == "meta" {
			if before := strings.TrimSuffix(meta, "meta/"); !found || len(before) < len(prefix) {
				prefix, found = before, true
			}
		}
		return nil
	})
	if err == nil && !found {
		err = errors.New("it has no meta/main.yml, which a role must have to be installed")
	} else if strings.HasPrefix(prefix, "../") {
		err = checkName(prefix)
	}
	return prefix, err
}

// SumOfRole returns a SHA-256 of a role's names, contents, links and executable bits. Unlike that of an archive, it
// stays the same when a server compresses the archive anew, and it can be compared with an installed role's.
func SumOfRole(folder string) (string, error) { return sumWithout(folder, nil) }

// HasSum reports whether an installed role has a SumOfRole, apart from a clone's history and what Python has compiled.
func HasSum(folder, want string) bool {
	return slices.ContainsFunc([][]string{{"__pycache__", ".git", ".hg"}, nil}, func(skipped []string) bool {
		sum, err := sumWithout(folder, skipped)
		return err == nil && sum == want
	})
}

func sumWithout(folder string, skipped []string) (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(skipped, entry.Name()):
			return fs.SkipDir
		case entry.IsDir(), name == InstallInfo:
			return nil
		}
		kind, content, err := describe(filepath.Join(folder, name), entry)
		fmt.Fprintf(hash, "%s\x00%s\x00%s\x00", name, kind, content)
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}

func describe(path string, entry fs.DirEntry) (kind, content string, err error) {
	info, err := entry.Info()
	switch {
	case err != nil:
		return "", "", err
	case entry.Type() == fs.ModeSymlink:
		content, err = os.Readlink(path)
		return "link", content, err
	case !entry.Type().IsRegular():
		return "other", "", nil
	case info.Mode()&0o100 != 0:
		kind = "program"
	}
	content, err = sumOfFile(path)
	return cmp.Or(kind, "file"), content, err
}

// PackRole writes a folder, with all that is in it, as a tar file.
func PackRole(folder, file string) error {
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	writer := tar.NewWriter(out)
	return errors.Join(writer.AddFS(os.DirFS(folder)), writer.Close(), out.Close())
}
