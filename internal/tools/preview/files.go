package preview

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/content/inventory"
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

// InventoryFiles lists the files under group_vars and host_vars, beside the inventory's sources and in the folders.
func (w *Walker) InventoryFiles(folders ...string) (files []inventory.VarsFile) {
	folders = slices.Concat(folders, w.project.Inventory.SourceFolders())
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		for _, kind := range []string{"group_vars", "host_vars"} {
			entries, _ := filepath.Glob(filepath.Join(folder, kind, "[^.]*"))
			for _, entry := range entries {
				for _, path := range FilesUnder(entry) {
					file, _ := inventory.VarsFileAt(path)
					files = append(files, file)
				}
			}
		}
	}
	return files
}
