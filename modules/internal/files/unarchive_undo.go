package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// keptFiles can undo what tar does to files. tar removes a file and then writes the new one under
// the same name, so a second name for the old one keeps it, at no cost but the space it holds.
type keptFiles struct {
	root    string
	kept    map[string]string // the second name of each file or link that was there
	absent  []string
	store   string // the private folder that was made last
	removes []func()
}

// keepFiles notes the state of the paths, which are below root.
func keepFiles(root string, paths []string) (*keptFiles, error) {
	k := &keptFiles{root: root, kept: map[string]string{}}
	vacant := vacancies{}
	for _, path := range paths {
		info, err := vacant.lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			k.absent = append(k.absent, path)
		} else if err == nil && !info.IsDir() {
			// A file that can have no second name, on FAT say, is unpacked all the same.
			if err := k.keep(path); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
				k.discard()
				return nil, err
			}
		}
	}
	return k, nil
}

func (k *keptFiles) keep(path string) (err error) {
	if k.store == "" && k.newStore(k.root) != nil {
		if err := k.newStore(filepath.Dir(path)); err != nil {
			return err
		}
	}
	if err = k.link(path); errors.Is(err, syscall.EXDEV) { // another file system is mounted below root
		if err = k.newStore(filepath.Dir(path)); err == nil {
			err = k.link(path)
		}
	}
	return err
}

func (k *keptFiles) newStore(folder string) error {
	store, err := os.MkdirTemp(folder, ".gplay-")
	if err == nil {
		k.store, k.removes = store, append(k.removes, sys.Temporary(store))
	}
	return err
}

func (k *keptFiles) link(path string) error {
	name := k.store + "/" + strconv.Itoa(len(k.kept))
	err := os.Link(path, name)
	if err == nil {
		k.kept[path] = name
	}
	return err
}

// restore removes the new files and puts the old ones back. New folders stay.
func (k *keptFiles) restore() (err error) {
	for _, path := range k.absent {
		if info, missing := os.Lstat(path); missing == nil && !info.IsDir() && k.inside(path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	for path, name := range k.kept {
		if info, missing := os.Lstat(path); k.inside(path) && (missing != nil || !info.IsDir()) {
			err = errors.Join(err, os.Rename(name, path))
		}
	}
	return err
}

// inside is false where a link from the archive has turned a path out of root.
func (k *keptFiles) inside(path string) bool {
	return sys.Within(k.root, sys.RealPath(filepath.Dir(path)))
}

func (k *keptFiles) discard() {
	for _, remove := range k.removes {
		remove()
	}
}
