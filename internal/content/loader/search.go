package loader

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// A playbook may lie in a home folder or in /tmp, so a search of its surroundings is bounded.
const (
	maxEntriesSearched = 50_000
	maxSizeSearched    = 1 << 20
)

var (
	contentExtensions = strings.Fields(".yml .yaml .json .ini .j2 .py")
	foreignFolders    = strings.Fields("node_modules site-packages __pycache__")
)

// ContentFiles lists the files below some folders that may define or read a variable, the nearest first.
func ContentFiles(folders []string) (paths []string) {
	pending, seen, budget := slices.Clone(folders), map[string]bool{}, maxEntriesSearched
	for i := 0; i < len(pending) && budget > 0; i++ {
		folder := pending[i]
		resolved := sys.RealPath(folder)
		if seen[resolved] {
			continue
		}
		seen[resolved] = true
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries[:min(len(entries), budget)] {
			path := filepath.Join(folder, entry.Name())
			switch info, err := entry.Info(); {
			case err != nil || strings.HasPrefix(entry.Name(), ".") || slices.Contains(foreignFolders, entry.Name()):
			case info.IsDir():
				pending = append(pending, path)
			case info.Mode().IsRegular() && info.Size() <= maxSizeSearched && mayBeContent(path):
				paths = append(paths, path)
			}
		}
		budget -= len(entries)
	}
	return paths
}

func mayBeContent(path string) bool {
	return slices.Contains(contentExtensions, filepath.Ext(path)) || strings.Contains(path, "/templates/") || strings.Contains(path, "_vars/")
}

// FilesUnder lists the files that can hold content at a path or below it, apart from hidden ones.
func FilesUnder(root string) (paths []string) {
	if IsLoadable(root) {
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
		case !hidden && !entry.IsDir() && slices.Contains(Extensions, filepath.Ext(path)):
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
