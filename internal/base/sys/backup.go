package sys

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// Backup copies a file, with its metadata, to a new name beside it in Ansible's form:
// path.PID.2006-01-02@15:04:05~. It returns "" if there is no such file.
func Backup(path string) (string, error) {
	from, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return "", err
	}
	to, err := createBackup(path)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	name := to.Name()
	if err = errors.Join(err, to.Close(), LikeOld(name, path), os.Chtimes(name, time.Time{}, info.ModTime())); err != nil {
		os.Remove(name)
		return "", err
	}
	return name, nil
}

// createBackup counts up from the process ID, as one agent may back a file up twice in a second.
func createBackup(path string) (*os.File, error) {
	stamp := time.Now().Format("2006-01-02@15:04:05~")
	for id := os.Getpid(); ; id++ {
		file, err := os.OpenFile(fmt.Sprintf("%s.%d.%s", path, id, stamp), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}
