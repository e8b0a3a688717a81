package sys

import (
	"path/filepath"
	"syscall"
)

// Abs makes path absolute from the real current folder. filepath.Abs trusts $PWD, which keeps the
// links that a shell came through, so that ".." and a folder's parent would not be Python's.
func Abs(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	here, err := syscall.Getwd()
	return filepath.Join(here, path), err
}
