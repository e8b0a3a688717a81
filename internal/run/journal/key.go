package journal

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

const (
	keySize   = 32
	keyPrefix = "gplay-key-"
)

var errNoMemory = errors.New("its key must not lie on a disk, and there is neither a tmpfs for it nor a vault password to seal it with")

// keyFolders lists where a key may be, which is only ever in memory.
func keyFolders() (folders []string) {
	return value.Filter([]string{"/dev/shm", os.Getenv("XDG_RUNTIME_DIR"), "/run"}, isTmpfs)
}

func keepInMemory(id string, key []byte) (kept bool) {
	for _, folder := range keyFolders() {
		file, err := os.OpenFile(filepath.Join(folder, keyPrefix+id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			continue
		}
		_, err = file.Write(key)
		if file.Close(); err == nil {
			return true
		}
		os.Remove(file.Name())
	}
	return false
}

// keyFromMemory returns nil if the key is gone.
func keyFromMemory(id string) []byte {
	for _, folder := range keyFolders() {
		if key := readOwn(filepath.Join(folder, keyPrefix+id)); len(key) == keySize {
			return key
		}
	}
	return keyFromKeyring(id)
}

func isInMemory(id string) bool { return keyFromMemory(id) != nil }

// readOwn reads a key that this user has written. Anyone can make a file of its name once it is gone.
func readOwn(path string) []byte {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !isOwn(info) {
		return nil
	}
	key, _ := io.ReadAll(io.LimitReader(file, keySize+1))
	return key
}

func isOwn(info os.FileInfo) bool {
	uid, _ := sys.Owner(info)
	return uid == os.Geteuid() && info.Mode().IsRegular()
}

// renewKey keeps a key from expiring before its journal.
func renewKey(id string) {
	for _, folder := range keyFolders() {
		if path := filepath.Join(folder, keyPrefix+id); readOwn(path) != nil {
			_ = os.Chtimes(path, time.Now(), time.Now())
		}
	}
}

func dropKey(id string) {
	for _, folder := range keyFolders() {
		os.Remove(filepath.Join(folder, keyPrefix+id))
	}
	dropFromKeyring(id)
}

// expireKeys removes the keys of journals that were deleted by hand, or with their home folder.
func expireKeys() {
	for _, folder := range keyFolders() {
		paths, _ := filepath.Glob(filepath.Join(folder, keyPrefix+"*"))
		for _, path := range paths {
			if info, err := os.Lstat(path); err == nil && isOwn(info) && time.Since(info.ModTime()) > 2*Lifetime {
				os.Remove(path)
			}
		}
	}
}
