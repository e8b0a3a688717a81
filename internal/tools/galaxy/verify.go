package galaxy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
	"github.com/gplay-project/gplay/internal/tools/galaxy/solver"
)

// A verification compares one installed collection with its server's, or with its own manifest.
type verification struct {
	asked     requirements.Collection
	installed *InstalledCollection
	changes   []archive.Change
	fault     error // a wrong version or signature
}

// Verify reports whether each installed collection is as it was published. It reads Wanted, Offline and IgnoreErrors of a request.
func (t *Tool) Verify(r Request, roots []string) (isSound bool, err error) {
	all := value.Map(r.Wanted.Collections, func(asked requirements.Collection) *verification { return &verification{asked: asked} })
	isSound = true
	for i, err := range each(all, func(v *verification) error { return t.verify(v, roots, r.Offline) }) {
		v := all[i]
		if err = about("Failed to verify "+cmp.Or(v.asked.Name, web.Shown(v.asked.Source)), v.asked.At, err); err == nil {
			isSound = t.reportVerified(v, r.Offline) && isSound
		} else if r.IgnoreErrors {
			t.warn(diag.Of(err))
		} else {
			return false, err
		}
	}
	return isSound, nil
}

func (t *Tool) verify(v *verification, roots []string, isOffline bool) error {
	if v.asked.Kind != requirements.Galaxy {
		return fmt.Errorf("the type '%s' cannot be verified: give the collection's name", v.asked.Kind)
	}
	versions, err := solver.ParseRange(v.asked.Version)
	if err != nil {
		return err
	}
	installed := t.findInstalled(roots, v.asked.Name)
	switch v.installed = installed; {
	case installed == nil:
		return errors.New("it is not installed in any of the collection paths")
	case installed.manifest == nil:
		return fmt.Errorf("%s has no sound %s, which a built collection has", installed.Folder, archive.ManifestFile)
	case !versions.Allows(installed.Version):
		v.fault = fmt.Errorf("%s has the version '%s' but is being compared to '%s'", installed.Name, installed.Version, versions)
		return nil
	case isOffline:
		receipt, _ := os.ReadFile(filepath.Join(receiptFolder(installed.Root, installed.Name, installed.Version), receiptFile)) // It need not exist.
		v.fault = t.checkSignatures(installed.manifest, string(receipt), v.asked.Signatures)
		v.changes, err = installed.manifest.Changes(installed.Folder)
		return err
	}
	release, err := t.findRelease(v.asked, installed.Name, installed.Version)
	if err != nil {
		return err
	}
	published := &collection{LockedCollection: requirements.LockedCollection{Name: installed.Name, Version: installed.Version}}
	if err := t.downloadRelease(published, release); err != nil {
		return err
	}
	v.fault = t.checkSignatures(installed.manifest, published.receipt, v.asked.Signatures)
	v.changes, err = published.artifact.Changes(installed.Folder)
	return err
}

func (t *Tool) reportVerified(v *verification, isOffline bool) (isSound bool) {
	title := v.installed.Name + ":" + v.installed.Version
	t.say("Verifying '%s'.\nInstalled collection found at '%s'", title, v.installed.Folder)
	if v.fault != nil {
		t.say("%v", v.fault)
		return false
	}
	t.say("MANIFEST.json hash: %s", v.installed.sum())
	switch {
	case len(v.changes) > 0:
		t.say("Collection %s contains modified content in the following files:", v.installed.Name)
	case isOffline:
		t.say("Successfully verified that checksums for '%s' are internally consistent with its manifest.", title)
	default:
		t.say("Successfully verified that checksums for '%s' match the remote collection.", title)
	}
	for _, change := range v.changes {
		if t.say("    %s", change.Name); t.Settings.Verbosity > 0 {
			t.say("    Expected: %s\n    Found: %s", change.Expected, change.Found)
		}
	}
	return len(v.changes) == 0
}
