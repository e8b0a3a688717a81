package sys

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// These are the methods of the same names, for the real files.
var (
	Exists, IsDir, IsFile, IsLink = Real.Exists, Real.IsDir, Real.IsFile, Real.IsLink
	RealPath, Digest, Backup      = Real.RealPath, Real.Digest, Real.Backup
	NewReplacement, NewRewrite    = Real.NewReplacement, Real.NewRewrite
)

// Exists reports whether path leads to anything. A broken link does not.
func (d Disk) Exists(path string) bool {
	_, err := d.Stat(path)
	return err == nil
}

// IsDir reports whether path is a directory or a link to one.
func (d Disk) IsDir(path string) bool {
	info, err := d.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether path is a regular file or a link to one.
func (d Disk) IsFile(path string) bool {
	info, err := d.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsLink reports whether path is a symbolic link.
func (d Disk) IsLink(path string) bool {
	info, err := d.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Dir is filepath.Dir without the cleaning, which would misread "link/..".
func Dir(path string) string {
	folder, _ := filepath.Split(path)
	if trimmed := strings.TrimRight(folder, "/"); trimmed != "" {
		return trimmed
	} else if folder != "" {
		return "/"
	}
	return "."
}

// Join is Python's os.path.join: it cleans nothing, and an absolute name wins.
func Join(folder, name string) string {
	switch {
	case folder == "" || strings.HasPrefix(name, "/"):
		return name
	case strings.HasSuffix(folder, "/"):
		return folder + name
	}
	return folder + "/" + name
}

// RealPath makes path absolute and resolves its links, even if what they lead to does not exist.
func (d Disk) RealPath(path string) string {
	const mostLinks = 40
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd()
		path = here + "/" + path
	}
	resolved := "/"
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		target, err := d.Readlink(next)
		if err != nil || links == mostLinks {
			resolved = next
			continue
		}
		links++
		if path = target + "/" + path; filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}

// Within reports whether path is folder or lies below it. Both must be clean and absolute.
func Within(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// Owner returns the numbers of a file's user and group.
func Owner(info fs.FileInfo) (uid, gid int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

// NewHash returns the hash with one of hashlib's names, such as "sha256", or nil.
func NewHash(algorithm string) hash.Hash {
	switch algorithm {
	case "md5":
		return md5.New()
	case "sha1":
		return sha1.New()
	case "sha224":
		return sha256.New224()
	case "sha256":
		return sha256.New()
	case "sha384":
		return sha512.New384()
	case "sha512":
		return sha512.New()
	case "sha3_256":
		return sha3.New256()
	case "sha3_384":
		return sha3.New384()
	case "sha3_512":
		return sha3.New512()
	}
	return nil
}

// Digest returns the hash of a file's content, in hex.
func (d Disk) Digest(path string, h hash.Hash) (string, error) {
	file, err := d.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if _, err := Copy(h, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// Fill writes content to a file that it opens with a flag such as os.O_EXCL, and makes if need be.
func Fill(path string, flag int, mode fs.FileMode, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, mode)
	if err != nil {
		return err
	}
	_, err = Copy(file, content)
	return errors.Join(err, file.Close())
}

// ErrorText words a system call's error as Python does, since playbooks match on that:
// "[Errno 2] No such file or directory: '/etc/x'".
func ErrorText(err error) string {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if !isErrno {
		return err.Error()
	}
	text := fmt.Sprintf("[Errno %d] %s", int(errno), Strerror(errno))
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		text += ": '" + onPath.Path + "'"
	} else if onLink, ok := errors.AsType[*os.LinkError](err); ok {
		text += ": '" + onLink.Old + "' -> '" + onLink.New + "'"
	}
	return text
}

// Strerror returns the C library's words for a system call's error, such as "Permission denied".
func Strerror(err error) string {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if !isErrno {
		return err.Error()
	}
	text := errno.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}

// Abs makes path absolute from the real current folder. filepath.Abs trusts $PWD, which keeps the
// links that a shell came through, so that ".." and a folder's parent would not be Python's.
func Abs(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	here, err := syscall.Getwd()
	return filepath.Join(here, path), err
}
