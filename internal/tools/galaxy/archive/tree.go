package archive

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// A tree is a new folder that an archive is unpacked into. Its links are made last, so nothing is written through one.
type tree struct {
	root       string
	folderMode fs.FileMode
	folders    map[string]bool
	sums       map[string]string // of the files so far
	links      map[string]string
	copied     int64 // bytes, for hard links
}

func newTree(root string, folderMode fs.FileMode) (*tree, error) {
	return &tree{
		root: root, folderMode: folderMode, folders: map[string]bool{".": true},
		sums: map[string]string{}, links: map[string]string{},
	}, os.Mkdir(root, folderMode)
}

func checkName(name string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("'%s' would be placed outside its folder", name)
	}
	return nil
}

func (t *tree) addFolder(name string) error {
	if t.folders[name] {
		return nil
	}
	if err := checkName(name); err != nil {
		return err
	}
	if err := t.addFolder(path.Dir(name)); err != nil {
		return err
	}
	t.folders[name] = true
	return os.MkdirAll(filepath.Join(t.root, name), t.folderMode)
}

// add writes a member as name. A hard link becomes a copy of the file that was added as linked.
func (t *tree) add(name string, member *tar.Header, content io.Reader, mode fs.FileMode, linked string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if err := t.addFolder(path.Dir(name)); err != nil {
		return err
	}
	switch member.Typeflag {
	case tar.TypeSymlink:
		t.links[name] = member.Linkname
		return nil
	case tar.TypeLink:
		return t.addCopy(name, linked, mode)
	case tar.TypeReg, tar.TypeGNUSparse:
		return t.addFile(name, content, mode)
	}
	return fmt.Errorf("'%s' is not a file or a link", name)
}

func (t *tree) addCopy(name, original string, mode fs.FileMode) error {
	if t.sums[original] == "" {
		return fmt.Errorf("'%s' is a hard link to a file outside its folder", name)
	} else if name == original {
		return nil
	}
	content, err := os.Open(filepath.Join(t.root, original))
	if err != nil {
		return err
	}
	defer content.Close()
	limited := &io.LimitedReader{R: content, N: mostBytes - t.copied}
	err = t.addFile(name, limited, mode)
	if t.copied = mostBytes - limited.N; limited.N == 0 {
		return fmt.Errorf("it unpacks to more than the limit of %d GiB", mostBytes>>30)
	}
	return err
}

func (t *tree) addFile(name string, content io.Reader, mode fs.FileMode) error {
	file, hash := filepath.Join(t.root, name), sha256.New()
	err := sys.Fill(file, os.O_TRUNC, mode, io.TeeReader(content, hash))
	if err == nil && (uint32(mode)&sys.Umask() != 0 || t.sums[name] != "") {
		err = os.Chmod(file, mode)
	}
	t.sums[name] = hex.EncodeToString(hash.Sum(nil))
	return err
}

// finish makes the links, and then sees where each leads, since one may go by way of another.
func (t *tree) finish() error {
	names := slices.Sorted(maps.Keys(t.links))
	for _, name := range names {
		if err := os.Symlink(t.links[name], filepath.Join(t.root, name)); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("'%s' is both a link and a file or folder", name)
		} else if err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(t.root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		_, err := root.Stat(name)
		dangles := errors.Is(err, fs.ErrNotExist) && sys.Within(sys.RealPath(t.root), sys.RealPath(filepath.Join(t.root, name)))
		if err != nil && !dangles {
			return fmt.Errorf("the link '%s' leads outside its folder, or nowhere: '%s'", name, t.links[name])
		}
	}
	return nil
}
