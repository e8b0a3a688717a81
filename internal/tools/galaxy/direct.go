package galaxy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
	"github.com/gplay-project/gplay/internal/tools/galaxy/solver"
)

// A directSource is a repository, an address, a file or a folder. Which collections it holds shows only once it is opened.
type directSource struct {
	asked  requirements.Collection
	parent *collection // the collection that depends on it, if it was not asked for
	found  []*collection
}

func (s *directSource) origin() requirements.Origin {
	origin := requirements.Origin{Type: string(s.asked.Kind), Source: web.Recorded(s.asked.Source)}
	if s.asked.Kind == requirements.Git {
		origin.Requested = s.asked.Version
	}
	return origin
}

// localPath returns the place on this machine that the source names, or "".
func (s *directSource) localPath() string {
	address := s.asked.Source
	if s.asked.Kind == requirements.Git {
		address, _, _ = strings.Cut(address, "#")
	}
	path := requirements.LocalPath(strings.TrimPrefix(address, "file://"), s.asked.At)
	if isRemoteKind := s.asked.Kind == requirements.Git || s.asked.Kind == requirements.URL; isRemoteKind && !sys.Exists(path) {
		return ""
	}
	return path
}

// openSources opens direct sources, and those that they depend on. It returns a need for each collection in them.
func (c *catalog) openSources(sources []directSource) (needs []solver.Need, err error) {
	var wave []*directSource
	seen := map[requirements.Origin]bool{}
	add := func(s directSource) {
		if !seen[s.origin()] {
			seen[s.origin()], wave = true, append(wave, &s)
		}
	}
	for _, s := range sources {
		add(s)
	}
	for len(wave) > 0 {
		current := wave
		wave = nil
		for i, err := range each(current, c.openSource) {
			s := current[i]
			if err != nil {
				if err := c.tolerate(about("cannot get a collection from "+s.origin().Source, s.asked.At, err)); err != nil {
					return nil, err
				}
				continue
			}
			for _, found := range s.found {
				need, isFirst, err := c.admit(s, found)
				if err != nil {
					return nil, about(s.origin().Source, s.asked.At, err)
				}
				needs = append(needs, need)
				for _, other := range slices.Sorted(maps.Keys(found.Dependencies)) {
					if !isFirst || c.NoDeps || requirements.IsCollectionName(other) {
						continue
					}
					asked, err := requirements.NewCollection(other, found.Dependencies[other], s.asked.At)
					if err != nil {
						return nil, about(found.Name+" has a dependency that cannot be found", s.asked.At, err)
					}
					add(directSource{asked: asked, parent: found})
				}
			}
		}
	}
	return needs, nil
}

// admit makes a collection the only one of its name. What the user asks for wins over what something depends on.
func (c *catalog) admit(s *directSource, found *collection) (need solver.Need, isFirst bool, err error) {
	found.asked, found.localSource = s.asked, s.localPath()
	found.isRequested, found.isForeign = s.parent == nil, found.localSource == ""
	need = solver.Need{Name: found.Name, At: s.asked.At}
	if s.asked.Kind != requirements.Git {
		need.Range, err = solver.ParseRange(s.asked.Version)
	}
	switch first := c.direct[found.Name]; {
	case first == nil:
		c.direct[found.Name] = found
		return need, true, err
	case first.SHA256 != found.SHA256 && found.isRequested:
		err = fmt.Errorf("%s also comes from %s, with other content", found.Name, first.Source)
	case first.SHA256 != found.SHA256:
		c.warnf("%s depends on %s from %s, but that from %s counts", s.parent.Name, found.Name, found.Source, first.Source)
	}
	return need, false, err
}

func (c *catalog) openSource(s *directSource) error {
	local := s.localPath()
	if local != "" && s.parent != nil && s.parent.isForeign {
		return errLocalDependency
	}
	pins := slices.DeleteFunc(slices.Clone(c.pins.Collections), func(pin requirements.LockedCollection) bool {
		return pin.Origin != s.origin() || !c.follows()
	})
	// The project's own files change when its user wants.
	isBinding := len(pins) > 0 && (c.Locking == Locked || local == "" || s.asked.Kind == requirements.Git)
	if isBinding && c.areInstalled(pins, s.parent == nil) {
		for _, pin := range pins {
			pin.Dependencies = c.installed(pin.Name).dependencies // whose addresses are whole
			s.found = append(s.found, &collection{LockedCollection: pin})
		}
		return nil
	}
	commit := ""
	if isBinding {
		commit = pins[0].Commit
	}
	artifacts, commit, err := c.artifactsOf(s, commit)
	if err != nil {
		return err
	}
	for _, artifact := range artifacts {
		found := &collection{artifact: artifact, LockedCollection: requirements.LockedCollection{
			Name: artifact.Name, Origin: s.origin(), Version: artifact.Version, Commit: commit, SHA256: artifact.Sum(), Dependencies: artifact.Dependencies,
		}}
		switch at := slices.IndexFunc(pins, func(pin requirements.LockedCollection) bool { return pin.Name == found.Name }); {
		case c.Locking == Locked && (at < 0 || found.isLocalFolder() && pins[at].Version != found.Version):
			return c.staleLock("it does not have " + found.String() + " from this source")
		case isBinding && !found.isLocalFolder() && at < 0:
			return differsFromLock(pins[0].SHA256, found.SHA256)
		case isBinding && !found.isLocalFolder() && pins[at].SHA256 != found.SHA256:
			return differsFromLock(pins[at].SHA256, found.SHA256)
		}
		s.found = append(s.found, found)
	}
	return nil
}

// areInstalled reports whether locked collections are all in place, so that their source need not be opened.
func (c *catalog) areInstalled(pins []requirements.LockedCollection, isRequested bool) bool {
	return !c.forces(isRequested) && !slices.ContainsFunc(pins, func(pin requirements.LockedCollection) bool {
		return archive.CheckIdentity(pin.Name, pin.Version) != nil || !c.installed(pin.Name).isIntact(pin.SHA256) || c.installed(pin.Name).Version != pin.Version
	})
}

// artifactsOf fetches or builds what a source holds. For a repository it takes a commit if that is known, and returns the one that it took.
func (c *catalog) artifactsOf(s *directSource, commit string) (_ []*archive.Artifact, _ string, err error) {
	path := s.localPath()
	switch s.asked.Kind {
	case requirements.Git:
		return c.artifactsInRepository(s, commit)
	case requirements.Dir, requirements.Subdirs:
		artifacts, err := c.buildAll(path, "")
		return artifacts, "", err
	}
	if path == "" {
		if path, _, err = c.download(c.web, filepath.Base(web.Shown(s.asked.Source)), s.asked.Source); err != nil {
			return nil, "", err
		}
	}
	artifact, err := archive.OpenArtifact(c.ctx, path)
	return []*archive.Artifact{artifact}, "", err
}

func (c *catalog) artifactsInRepository(s *directSource, commit string) ([]*archive.Artifact, string, error) {
	address, subfolder, _ := strings.Cut(s.asked.Source, "#")
	clone := &checkout{
		tool: c.Tool, scm: "git", address: cmp.Or(s.localPath(), address), revision: cmp.Or(commit, s.asked.Version),
		isForeign: s.parent != nil && s.parent.isForeign,
	}
	if clone.revision == "HEAD" {
		clone.revision = ""
	}
	if err := clone.fetch(); err != nil {
		return nil, "", err
	}
	fence := sys.RealPath(clone.folder)
	artifacts, err := c.buildAll(filepath.Join(fence, subfolder), fence)
	return artifacts, clone.commit, err
}

// buildAll builds the collection in a folder, or else those in its subfolders. fence is that of archive.Source.
func (t *Tool) buildAll(folder, fence string) ([]*archive.Artifact, error) {
	folders := []string{folder}
	if !requirements.IsCollectionFolder(folder) {
		folders = requirements.CollectionsIn(folder)
	}
	for _, path := range append([]string{folder}, folders...) {
		for _, name := range []string{"", archive.SourceFile, archive.ManifestFile} {
			if fence != "" && !sys.Within(fence, sys.RealPath(filepath.Join(path, name))) {
				return nil, errors.New("the collection's folder leads outside the repository")
			}
		}
	}
	if len(folders) == 0 {
		return nil, errors.New("it has no galaxy.yml or MANIFEST.json, nor has any folder in it")
	}
	return value.TryMap(folders, func(folder string) (*archive.Artifact, error) {
		source, err := archive.OpenSource(folder, t.warn)
		if err != nil {
			return nil, err
		}
		source.Fence = fence
		return t.build(source)
	})
}
