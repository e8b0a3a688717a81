package galaxy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/tools/galaxy/api"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// A collection is one version that has been chosen, with what has been found out about it.
type collection struct {
	requirements.LockedCollection
	// asked is the requirement that names it, or that it came by. It is zero for a dependency on a server.
	asked       requirements.Collection
	isRequested bool
	// isForeign says that it was downloaded, and so may not depend on this machine's files.
	isForeign bool
	// localSource is the file, folder or repository on this machine that it comes from, if any.
	localSource string

	artifact *archive.Artifact // once it is fetched
	// receipt is the text of GALAXY.yml, for one from a server.
	receipt string
	target  string // set if it is to be installed
}

func (c *collection) String() string { return c.Name + ":" + c.Version }

// locked returns the collection's entry in a lock file.
func (c *collection) locked() requirements.LockedCollection {
	entry := c.LockedCollection
	if c.isLocalFolder() {
		entry.SHA256 = ""
	}
	entry.Dependencies = map[string]string{}
	for name, wanted := range c.Dependencies {
		entry.Dependencies[web.Recorded(name)] = wanted
	}
	return entry
}

func (c *collection) isLocalFolder() bool {
	return c.Type == string(requirements.Dir) || c.Type == string(requirements.Subdirs)
}

const nothingToDo = "Nothing to do. All requested collections are already installed. If you want to reinstall them, consider using `--force`."

func (in *installer) collectionsRoot() string { return CollectionsRoot(in.CollectionsPath) }

func (in *installer) prepareCollections() error {
	if !in.Collections || len(in.Wanted.Collections) == 0 {
		return nil
	}
	catalog := in.newCatalog()
	// As in Ansible, nothing is touched if all that is asked for is there, even if its dependencies are amiss.
	isSatisfied := catalog.isSatisfied()
	catalog.isOffline = catalog.isOffline || isSatisfied
	chosen, err := catalog.resolve()
	if err != nil && isSatisfied {
		in.say(nothingToDo)
		in.cannotLock(fmt.Errorf("the installed collections do not fit together, which --force-with-deps mends. %s", diag.Message(err)))
		return nil
	} else if err != nil {
		return err
	}
	return in.stageCollections(chosen, func(c *collection) error { return in.prepareCollection(catalog, c) })
}

func (in *installer) stageCollections(all []*collection, stage func(*collection) error) error {
	for i, err := range each(all, stage) {
		if c := all[i]; err == nil {
			in.collections = append(in.collections, c)
		} else if err := in.tolerate(about("Failed to install collection "+c.String(), c.asked.At, err)); err != nil {
			return err
		}
	}
	return nil
}

func (in *installer) prepareCollection(catalog *catalog, c *collection) error {
	installed := catalog.installed(c.Name)
	if in.keeps(c, installed) {
		if c.SHA256 = cmp.Or(c.SHA256, installed.sum()); c.SHA256 == "" {
			in.cannotLock(fmt.Errorf("%s is not a built collection, so it has no checksum", installed.Folder))
		}
		return nil
	}
	if c.artifact == nil {
		if err := catalog.fetch(c); err != nil {
			return err
		}
	}
	return in.stageCollection(c, installed)
}

// keeps reports whether the installed copy, which may be nil, serves as the chosen collection.
func (in *installer) keeps(c *collection, installed *InstalledCollection) bool {
	switch {
	case installed == nil || in.forces(c.isRequested):
		return false
	case in.Locking == Locked:
		return installed.isIntact(c.SHA256)
	case installed.Version != c.Version:
		return false
	case c.SHA256 == "" || c.SHA256 == installed.sum():
		return true
	case !installed.isOwn() && (c.Type == string(requirements.Git) || in.Upgrade):
		return false
	}
	in.warnf("the installed %s has other content than is asked for: --force replaces it", c)
	return true
}

func (in *installer) stageCollection(c *collection, installed *InstalledCollection) error {
	root := in.collectionsRoot()
	target := collectionFolder(root, c.Name)
	if installed != nil && installed.Folder == target && installed.isOwn() && !in.forces(c.isRequested) {
		return diag.Errorf(diag.Pos{}, "%s is a link, a clone or a collection's source, which may hold work of yours", target).
			WithHint("Use --force, or for a dependency --force-with-deps, to replace it.")
	}
	if err := cmp.Or(checkApart(target, c.artifact.BuiltFrom), checkApart(target, c.localSource)); err != nil {
		return err
	}
	if !c.isLocalFolder() && c.Type != string(requirements.Git) && !in.Galaxy.DisableGPG {
		if err := in.checkSignatures(c.artifact.Manifest, c.receipt, c.asked.Signatures); err != nil {
			return err
		}
	}
	staged, err := in.changes.stage(root)
	if err != nil {
		return err
	}
	if err := c.artifact.Unpack(in.ctx, staged); err != nil {
		return err
	}
	moves, err := in.stageReceipt(c, root)
	if err != nil {
		return err
	}
	c.target = target
	in.changes.put(append(moves, move{staged, target})...)
	return nil
}

// stageReceipt returns the moves that remove the receipts of earlier installs, and put in the new one if there is one.
func (in *installer) stageReceipt(c *collection, root string) (moves []move, err error) {
	own := receiptFolder(root, c.Name, c.Version)
	for _, folder := range append(re.Glob(receiptFolder(re.EscapeGlob(root), c.Name, "*")), own) {
		staged, err := in.changes.stage(root)
		if err != nil {
			return nil, err
		}
		moves = append(moves, move{staged, folder})
	}
	if c.receipt == "" {
		return moves, nil
	}
	staged := moves[len(moves)-1].staged
	file := filepath.Join(staged, receiptFile)
	return moves, cmp.Or(os.Mkdir(staged, 0o755), os.WriteFile(file, []byte(c.receipt), 0o644), os.Chmod(file, 0o644))
}

// accept makes an artifact the collection's, if it is the one that was chosen.
func (c *collection) accept(artifact *archive.Artifact) error {
	if artifact.Name != c.Name || artifact.Version != c.Version {
		return fmt.Errorf("its archive holds %s:%s", artifact.Name, artifact.Version)
	} else if c.SHA256 != "" && c.SHA256 != artifact.Sum() {
		return differsFromLock(c.SHA256, artifact.Sum())
	}
	c.artifact, c.SHA256 = artifact, artifact.Sum()
	return nil
}

// downloadRelease fetches a collection from a server, and holds it to the checksum that the server gives.
func (t *Tool) downloadRelease(c *collection, release *api.Release) error {
	path, sum, err := t.download(release.Server.Client, c.Name, release.DownloadURL)
	if err != nil {
		return err
	} else if release.SHA256 != "" && sum != release.SHA256 {
		return fmt.Errorf("Mismatch artifact hash with downloaded file: it is %s, and the server says %s", sum, release.SHA256)
	}
	artifact, err := archive.OpenArtifact(t.ctx, path)
	if err != nil {
		return err
	}
	c.receipt = receiptOf(c, release)
	return c.accept(artifact)
}

func receiptOf(c *collection, release *api.Release) string {
	signatures, _ := value.ParseJSON(string(release.Signatures))
	if _, isList := signatures.(*value.List); !isList {
		signatures = value.NewList()
	}
	namespace, name, _ := strings.Cut(c.Name, ".")
	return yaml.Dump(value.DictOf(
		"format_version", "1.0.0", "namespace", namespace, "name", name, "version", c.Version, "server", release.Root,
		"version_url", release.Href, "download_url", web.Shown(release.DownloadURL), "signatures", signatures,
	), yaml.Style{SortKeys: true, ASCII: true})
}

func (in *installer) reportCollections() {
	if len(in.collections) == 0 {
		return
	} else if !slices.ContainsFunc(in.collections, func(c *collection) bool { return c.target != "" }) && !in.hasFailures.Load() {
		in.say(nothingToDo)
		return
	}
	for _, c := range in.collections {
		if c.target == "" {
			in.say("'%s' is already installed, skipping.", c)
		} else {
			in.say("Installing '%s' to '%s'\n%[1]s was installed successfully", c, c.target)
		}
	}
	isConfigured := slices.ContainsFunc(in.Settings.CollectionsPath, func(path string) bool { return CollectionsRoot(path) == in.collectionsRoot() })
	if in.Galaxy.PathWarning && !isConfigured {
		in.warnf("%s is not in collections_path, so a run finds these collections only if it is the folder 'collections' beside the playbook", in.CollectionsPath)
	}
}
