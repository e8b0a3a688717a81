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
func (d Disk) Backup(path string) (string, error) {
	from, err := d.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer from.Close()
	info, err := d.Stat(path)
	if err != nil {
		return "", err
	}
	to, name, err := d.createBackup(path)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close(), d.LikeOld(name, path)); err != nil {
		_ = d.Remove(name)
		return "", err
	}
	d.SetModTime(name, info.ModTime())
	return name, nil
}

// createBackup counts up from the process ID, as one agent may back a file up twice in a second.
func (d Disk) createBackup(path string) (io.WriteCloser, string, error) {
	stamp := time.Now().Format("2006-01-02@15:04:05~")
	for id := os.Getpid(); ; id++ {
		name := fmt.Sprintf("%s.%d.%s", path, id, stamp)
		file, err := d.Create(name, os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, name, err
		}
	}
}
