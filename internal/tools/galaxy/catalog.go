package galaxy

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/tools/galaxy/api"
	"github.com/gplay-project/gplay/internal/tools/galaxy/solver"
)

// A catalog tells the solver which versions there are to choose from: a direct source's, the lock file's, the
// installed one and the servers'. It asks a server only when the others will not do.
type catalog struct {
	*installer
	roots     []string
	isOffline bool
	// asked has the requirements that name a collection on a server, and direct the collections from anywhere else.
	asked  map[string]requirements.Collection
	direct map[string]*collection

	copies      lazy.Memo[string, *InstalledCollection]
	offers      lazy.Memo[string, []string] // by name: the versions on any server, the oldest first
	releases    lazy.Memo[string, *api.Release]
	anticipated sync.Map
}

func (in *installer) newCatalog() *catalog {
	c := &catalog{installer: in, isOffline: in.Offline, asked: map[string]requirements.Collection{}, direct: map[string]*collection{}}
	if in.Locking == Locked && !in.isFresh {
		c.roots = []string{in.collectionsRoot()}
	} else if !in.isFresh {
		c.roots = in.CollectionRoots(in.CollectionsPath)
	}
	return c
}

// isSatisfied reports whether every requirement is met by an installed collection, with no lock or flag to say otherwise.
func (c *catalog) isSatisfied() bool {
	if c.Upgrade || c.forces(true) || c.Locking == Locked || len(c.pins.Collections) > 0 {
		return false
	}
	return !slices.ContainsFunc(c.Wanted.Collections, func(asked requirements.Collection) bool {
		versions, err := solver.ParseRange(asked.Version)
		return asked.Kind != requirements.Galaxy || err != nil || c.installed(asked.Name) == nil || !versions.Allows(c.installed(asked.Name).Version)
	})
}

// resolve chooses every collection that the requirements lead to.
func (c *catalog) resolve() ([]*collection, error) {
	var needs []solver.Need
	var sources []directSource
	for _, asked := range c.Wanted.Collections {
		if len(asked.Signatures) > 0 && c.Galaxy.Keyring == "" && !c.Galaxy.DisableGPG {
			return nil, about(cmp.Or(asked.Name, web.Shown(asked.Source)), asked.At, errNoKeyring)
		} else if asked.Kind != requirements.Galaxy {
			sources = append(sources, directSource{asked: asked})
			continue
		}
		versions, err := solver.ParseRange(asked.Version)
		if err != nil {
			return nil, about(asked.Name, asked.At, err)
		}
		if earlier, isRepeated := c.asked[asked.Name]; isRepeated {
			asked.Source, asked.Signatures = cmp.Or(earlier.Source, asked.Source), slices.Concat(earlier.Signatures, asked.Signatures)
		}
		c.asked[asked.Name], needs = asked, append(needs, solver.Need{Name: asked.Name, Range: versions, At: asked.At})
	}
	directNeeds, err := c.openSources(sources)
	if err != nil {
		return nil, err
	}
	needs = append(directNeeds, needs...)
	c.anticipate(needs)
	choices, err := solver.Solve(c, needs)
	if conflict, isConflict := errors.AsType[*solver.Conflict](err); isConflict {
		return nil, c.explain(conflict)
	} else if err != nil {
		return nil, err
	}
	return value.TryMap(choices, func(choice solver.Choice) (*collection, error) { return c.candidate(choice.Name, choice.Version) })
}

// anticipate starts the look-ups that the solver will probably want, so that they run side by side.
func (c *catalog) anticipate(needs []solver.Need) {
	for _, need := range needs {
		if _, isStarted := c.anticipated.LoadOrStore(need.Name, true); isStarted {
			continue
		}
		go func() {
			for version, err := range c.Versions(need.Name, []solver.Need{need}) {
				if err == nil {
					_, _ = c.Dependencies(need.Name, version) // The solver gets any error again.
				}
				return
			}
		}()
	}
}

func (c *catalog) installed(name string) *InstalledCollection {
	return c.copies.Get(name, func() *InstalledCollection { return c.findInstalled(c.roots, name) })
}

// kept returns the installed copy unless it is to be replaced.
func (c *catalog) kept(name string) *InstalledCollection {
	if _, isRequested := c.asked[name]; c.forces(isRequested) || c.Locking == Locked {
		return nil
	}
	return c.installed(name)
}

// pin returns the lock file's entry for a collection on a server, or nil.
func (c *catalog) pin(name string) *requirements.LockedCollection {
	at := slices.IndexFunc(c.pins.Collections, func(pin requirements.LockedCollection) bool { return pin.Name == name && pin.Type == "" })
	if at < 0 || !c.follows() || !solver.IsVersion(c.pins.Collections[at].Version) || c.pins.Collections[at].SHA256 == "" {
		return nil
	}
	return &c.pins.Collections[at]
}

// atHand lists the versions that are known with no server, the most wanted first.
func (c *catalog) atHand(name string) (versions []string) {
	if direct := c.direct[name]; direct != nil {
		return []string{direct.Version}
	}
	kept := c.kept(name)
	if kept != nil && (kept.isOwn() || c.isOffline) {
		versions = append(versions, kept.Version)
	}
	if pin := c.pin(name); pin != nil {
		versions = append(versions, pin.Version)
	}
	if kept != nil && !c.Upgrade {
		versions = append(versions, kept.Version)
	}
	return versions
}

// Versions is that of solver.Catalog.
func (c *catalog) Versions(name string, needs []solver.Need) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		offered := map[string]bool{}
		offer := func(versions []string) bool {
			for _, version := range versions {
				if !offered[version] && solver.Meets(version, needs) {
					if offered[version] = true; !yield(version, nil) {
						return false
					}
				}
			}
			return true
		}
		if !offer(c.atHand(name)) || c.direct[name] != nil || c.Locking == Locked || c.isOffline {
			return
		}
		versions, err := c.published(name, needs)
		if err != nil {
			yield("", err)
			return
		}
		offer(versions)
	}
}

// published lists the servers' versions and the installed one, the latest first. A prerelease counts only if it is
// asked for or there is nothing else.
func (c *catalog) published(name string, needs []solver.Need) ([]string, error) {
	offers, err := c.offered(name)
	versions := slices.Clone(offers)
	if !c.Prereleases && slices.ContainsFunc(versions, func(version string) bool { return !solver.IsPrerelease(version) }) {
		versions = slices.DeleteFunc(versions, func(version string) bool {
			return solver.IsPrerelease(version) && !slices.ContainsFunc(needs, func(need solver.Need) bool { return need.Range.Names(version) })
		})
	}
	if kept := c.kept(name); kept != nil {
		versions = append(versions, kept.Version)
	}
	slices.SortFunc(versions, func(a, b string) int { return compareVersions(b, a) })
	return versions, err
}

func (c *catalog) offered(name string) ([]string, error) {
	return c.offers.Try(name, func() (offers []string, err error) {
		err = c.askServers(c.asked[name], name, func(server *api.Server) (bool, error) {
			versions, err := server.Versions(c.ctx, name)
			if err == nil {
				offers = append(offers, slices.DeleteFunc(versions, func(version string) bool { return !solver.IsVersion(version) })...)
			}
			return false, err
		})
		slices.SortFunc(offers, compareVersions)
		return slices.Compact(offers), err
	})
}

// compareVersions also orders those that differ only in their build, such as 1.0.0+a and 1.0.0+b.
func compareVersions(a, b string) int { return cmp.Or(solver.Compare(a, b), strings.Compare(a, b)) }

// askServers asks each server of a requirement until one has the answer. A server that fails is passed over if another does not.
func (t *Tool) askServers(asked requirements.Collection, name string, ask func(*api.Server) (isAnswered bool, err error)) error {
	servers, err := t.serversFor(asked.Source)
	if err != nil {
		return about(name, asked.At, err)
	}
	var failures []error
	for _, server := range servers {
		if isAnswered, err := ask(server); err != nil {
			failures = append(failures, err)
		} else if isAnswered {
			break
		}
	}
	if len(failures) == len(servers) {
		return about("cannot look up "+name, asked.At, failures[0])
	}
	for _, failure := range failures {
		t.warnf("Skipping a Galaxy server: %w", failure)
	}
	return nil
}

// findRelease returns a version's description from the first server that has it.
func (t *Tool) findRelease(asked requirements.Collection, name, version string) (release *api.Release, err error) {
	err = t.askServers(asked, name, func(server *api.Server) (bool, error) {
		found, err := server.Release(t.ctx, name, version)
		if err == nil {
			release = found
		}
		return release != nil, err
	})
	if err == nil && release == nil {
		err = fmt.Errorf("no server has %s:%s", name, version)
	}
	return release, err
}

func (c *catalog) release(name, version string) (*api.Release, error) {
	return c.releases.Try(name+":"+version, func() (*api.Release, error) {
		if c.isOffline {
			return nil, errOffline
		}
		return c.findRelease(c.asked[name], name, version)
	})
}

// candidate describes a version from the nearest place that knows it.
func (c *catalog) candidate(name, version string) (*collection, error) {
	if direct := c.direct[name]; direct != nil {
		return direct, nil
	}
	found := &collection{LockedCollection: requirements.LockedCollection{Name: name, Version: version}, isForeign: true}
	found.asked, found.isRequested = c.asked[name]
	if pin := c.pin(name); pin != nil && pin.Version == version {
		found.LockedCollection = *pin
	} else if kept := c.kept(name); kept != nil && kept.Version == version {
		found.Dependencies = kept.dependencies
	} else if release, err := c.release(name, version); err != nil {
		return nil, err
	} else {
		found.Dependencies = release.Dependencies
	}
	return found, nil
}

// Dependencies is that of solver.Catalog.
func (c *catalog) Dependencies(name, version string) (needs []solver.Need, err error) {
	if c.NoDeps {
		return nil, nil
	}
	found, err := c.candidate(name, version)
	if err != nil {
		return nil, err
	}
	for _, other := range slices.Sorted(maps.Keys(found.Dependencies)) {
		if !requirements.IsCollectionName(other) {
			// openSources has followed those of a direct source, and an installed collection came with its own.
			if kept := c.kept(name); c.direct[name] != nil || kept != nil && kept.Version == version {
				continue
			}
			return nil, fmt.Errorf("%s depends on '%s', and a collection on a server may depend only on others by name", found, web.Shown(other))
		}
		versions, err := solver.ParseRange(found.Dependencies[other])
		if err != nil {
			return nil, fmt.Errorf("%s depends on %s, but %w", found, other, err)
		}
		needs = append(needs, solver.Need{Name: other, Range: versions, By: name, ByVersion: version})
	}
	c.anticipate(needs)
	return needs, nil
}

// fetch downloads a chosen collection from its server.
func (c *catalog) fetch(chosen *collection) error {
	release, err := c.release(chosen.Name, chosen.Version)
	if err != nil {
		return err
	}
	return c.downloadRelease(chosen, release)
}

// explain says what there was to choose from.
func (c *catalog) explain(conflict *solver.Conflict) error {
	const mostShown = 10
	name := conflict.Needs[0].Name
	problem := &diag.Error{At: conflict.Needs[0].At, Msg: conflict.Error(), Err: conflict}
	switch {
	case c.direct[name] != nil:
		problem.Hint = fmt.Sprintf("%s has version %s.", c.direct[name].Source, c.direct[name].Version)
		return problem
	case c.Locking == Locked:
		return c.staleLock("it has no version that will do. " + problem.Msg)
	case c.isOffline:
		problem.Hint = "No installed version will do, and --offline asks no server."
		return problem
	}
	versions, _ := c.offered(name)
	if len(versions) == 0 {
		problem.Hint = "No server has a collection of that name."
		return problem
	}
	problem.Hint = "Its latest versions are " + strings.Join(versions[max(len(versions)-mostShown, 0):], ", ") + "."
	if !c.Prereleases && slices.ContainsFunc(versions, func(v string) bool { return solver.IsPrerelease(v) && solver.Meets(v, conflict.Needs) }) {
		problem.Hint += " A prerelease needs --pre, or its exact version."
	}
	return problem
}
