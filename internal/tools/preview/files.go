package preview

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/content/loader"
)

// FilesUnder lists the files that can hold variables at a path or below it, apart from hidden ones.
func FilesUnder(root string) (paths []string) {
	if loader.IsLoadable(root) {
		return []string{root}
	} else if root == "" {
		return nil
	}
	root += "/" // so that a link is followed
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains(loader.Extensions, filepath.Ext(path)):
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// VarsFile is a file under group_vars or host_vars.
type VarsFile struct {
	Path  string
	Kind  string // "group_vars" or "host_vars"
	Owner string // the group or host that it is for
}

// InventoryFiles lists the files under group_vars and host_vars, beside the inventory's sources and in the folders.
func (w *Walker) InventoryFiles(folders ...string) (files []VarsFile) {
	for _, source := range w.project.Inventory.Sources {
		if loader.IsLoadable(source) {
			source = filepath.Dir(source)
		}
		if filepath.IsAbs(source) {
			folders = append(folders, source)
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		for _, kind := range []string{"group_vars", "host_vars"} {
			root := filepath.Join(folder, kind)
			entries, _ := filepath.Glob(root + "/[^.]*")
			for _, entry := range entries {
				owner := filepath.Base(entry)
				if extension := filepath.Ext(owner); slices.Contains(loader.Extensions, extension) {
					owner = strings.TrimSuffix(owner, extension)
				}
				for _, path := range FilesUnder(entry) {
					files = append(files, VarsFile{path, kind, owner})
				}
			}
		}
	}
	return files
}
