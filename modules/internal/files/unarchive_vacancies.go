package files

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// vacancies remembers which folders are missing, so that nothing is looked for in them. It is for one pass over clean paths.
type vacancies map[string]bool

// lstat is os.Lstat.
func (v vacancies) lstat(path string) (fs.FileInfo, error) {
	folder := sys.Dir(path)
	isMissing, known := v[folder]
	if !known {
		_, err := os.Lstat(folder)
		isMissing = errors.Is(err, fs.ErrNotExist)
		v[folder] = isMissing
	}
	if isMissing {
		return nil, fs.ErrNotExist
	}
	return os.Lstat(path)
}
