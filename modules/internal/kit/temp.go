package kit

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// TempDir returns the folder for temporary files: the first writable one of those that the
// environment names, /tmp and /var/tmp, or else the task's directory.
func (t *Task) TempDir() string { return t.tempDirOr(t.Over.Quietly(), "/tmp", "/var/tmp") }

func (t *Task) tempDirOr(disk sys.Disk, fallbacks ...string) string {
	for _, folder := range append([]string{t.Environ.Get("TMPDIR"), t.Environ.Get("TEMP"), t.Environ.Get("TMP")}, fallbacks...) {
		if folder != "" && disk.Access(folder, unix.W_OK|unix.X_OK) == nil {
			return folder
		}
	}
	return t.Abs(".")
}

// ScratchFile puts content in a private file, for a tool that needs a path. pattern is that of os.CreateTemp.
func (t *Task) ScratchFile(pattern string, content io.Reader) (path string, discard func(), err error) {
	file, err := os.CreateTemp(t.TempDir(), pattern)
	if err != nil {
		return "", nil, OSError(err)
	}
	discard = sys.Temporary(file.Name())
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		discard()
		return "", nil, err
	}
	return file.Name(), discard, nil
}

// Spool copies content to a file that has no name, and so is gone once it is closed. It
// prefers /var/tmp, since /tmp is often in memory. The file is positioned at its start.
func (t *Task) Spool(content io.Reader) (*os.File, error) {
	file, err := os.CreateTemp(t.tempDirOr(sys.Real, "/var/tmp", "/tmp"), ".gplay-")
	if err != nil {
		return nil, err
	}
	os.Remove(file.Name())
	if _, err = io.Copy(file, content); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
