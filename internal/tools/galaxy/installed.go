package galaxy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
	"github.com/gplay-project/gplay/internal/tools/galaxy/solver"
)

// An InstalledCollection is a folder NAMESPACE/NAME below a root.
type InstalledCollection struct {
	Name, Version string
	Root, Folder  string

	dependencies map[string]string
	manifest     *archive.Manifest // nil for a collection that is not built
}

// CollectionsRoot returns the folder ansible_collections of a path, which may name it already.
func CollectionsRoot(path string) string {
	if filepath.Base(path) == "ansible_collections" {
		return filepath.Clean(path)
	}
	return filepath.Join(path, "ansible_collections")
}

// CollectionRoots returns where collections are looked for, in order, starting with some more paths.
func (t *Tool) CollectionRoots(first ...string) []string {
	return value.Distinct(value.Map(slices.Concat(first, t.Settings.CollectionsPath, t.Sites()), CollectionsRoot))
}

// CollectionsIn lists the collections below a root, or only the one that has a name.
func (t *Tool) CollectionsIn(root, only string) (found []*InstalledCollection) {
	for _, folder := range slices.Sorted(slices.Values(re.Glob(re.EscapeGlob(root) + "/*/*"))) {
		namespace, short := filepath.Base(filepath.Dir(folder)), filepath.Base(folder)
		name := namespace + "." + short
		if requirements.IsCollectionName(name) && namespace != "__pycache__" && short != "__pycache__" && (only == "" || only == name) {
			if c := t.findInstalled([]string{root}, name); c != nil {
				found = append(found, c)
			}
		}
	}
	return found
}

// findInstalled returns the copy of a collection that a run would use, or nil.
func (t *Tool) findInstalled(roots []string, name string) *InstalledCollection {
	at := slices.IndexFunc(roots, func(root string) bool { return sys.IsDir(collectionFolder(root, name)) })
	if at < 0 {
		return nil
	}
	c := &InstalledCollection{Name: name, Version: solver.AnyVersion, Root: roots[at], Folder: collectionFolder(roots[at], name)}
	if err := c.describe(); err != nil {
		t.warnf("the version of the collection at '%s' is not known: %s", c.Folder, diag.Message(err))
	}
	return c
}

func (c *InstalledCollection) describe() error {
	text, err := os.ReadFile(filepath.Join(c.Folder, archive.ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		source, err := archive.OpenSource(c.Folder, func(*diag.Error) {})
		if err == nil {
			c.Version, c.dependencies = source.Version, source.Dependencies
		}
		return err
	} else if err != nil {
		return err
	}
	manifest, err := archive.ParseManifest(text)
	if err == nil {
		c.Version, c.dependencies, c.manifest = manifest.Version, manifest.Dependencies, manifest
	}
	return err
}

// sum returns the checksum that a lock file would have for the collection, or "" if it is not built.
func (c *InstalledCollection) sum() string {
	if c.manifest == nil {
		return ""
	}
	return c.manifest.Sum()
}

// isIntact reports whether the collection is exactly the one with a checksum, in every file.
func (c *InstalledCollection) isIntact(sum string) bool {
	if c == nil || sum == "" || c.sum() != sum {
		return false
	}
	changes, err := c.manifest.Changes(c.Folder)
	return err == nil && len(changes) == 0
}

// isOwn reports whether the folder is somebody's work, and not a copy that could be fetched again.
func (c *InstalledCollection) isOwn() bool {
	return isWorkingCopy(c.Folder) || c.manifest == nil && sys.IsFile(filepath.Join(c.Folder, archive.SourceFile))
}

func collectionFolder(root, name string) string {
	return filepath.Join(root, strings.Replace(name, ".", "/", 1))
}

// receiptFolder is where a collection that came from a server has the file that says so.
func receiptFolder(root, name, version string) string {
	return filepath.Join(root, name+"-"+version+".info")
}

const receiptFile = "GALAXY.yml"
