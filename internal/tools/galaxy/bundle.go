package galaxy

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// A bundle is a zip file of these, and of the archive of each role and collection.
const (
	bundleFormat = 1
	bundleIndex  = "bundle.json"
	bundleLock   = "requirements.lock"
	bundleWheels = "wheels"

	largestMember = 4 << 30
)

// An index has what an install from a bundle needs beyond the lock file, by name.
type index struct {
	Format      int                `json:"format"`
	Roles       map[string]bundled `json:"roles"`
	Collections map[string]bundled `json:"collections"`
}

type bundled struct {
	File string `json:"file"`
	// Version is a role's as JSON, since its type is kept. Receipt is a collection's GALAXY.yml.
	Version string `json:"version,omitempty"`
	Receipt string `json:"receipt,omitempty"`
	// SHA256 stands in for the checksum that the lock file lacks for a folder.
	SHA256 string `json:"sha256,omitempty"`
}

// Bundle writes one file from which InstallBundle installs what a request would. It installs nothing itself.
func (t *Tool) Bundle(r Request, path string) error {
	scratch, err := t.scratchPath()
	if err != nil {
		return err
	}
	r.RolesPath, r.CollectionsPath = []string{filepath.Join(scratch, "roles")}, filepath.Join(scratch, "collections")
	in, err := t.newInstaller(r)
	if err != nil {
		return err
	}
	in.isFresh = true
	wheels := filepath.Join(scratch, bundleWheels)
	if err := in.prepare(func() error { return in.bundleCore(wheels) }); err != nil {
		return err
	}
	out, err := sys.NewReplacement(path, false)
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := in.writeBundle(out, wheels); err != nil {
		return err
	}
	if err := out.Commit(nil); err != nil {
		return err
	}
	in.saveLock()
	t.say("Wrote %s. Install from it with 'gplay galaxy install --bundle %s'.", path, filepath.Base(path))
	return nil
}

func (in *installer) bundleCore(wheels string) error {
	if in.NoCore {
		return nil
	} else if in.Locking == Locked && in.pins.Core.Version == "" {
		return diag.Errorf(diag.Pos{}, "%s has no ansible-core", in.lockPath).WithHint("Run without --locked to add it, or with --no-core to do without.")
	}
	o, err := in.coreOptions("")
	if err != nil {
		return err
	}
	release, err := in.fetchCore(o)
	if err != nil {
		return diag.Of(err).WithHint("PIP_INDEX_URL names another index, and --no-core makes a bundle without it.")
	}
	return release.Bundle(in.ctx, o, wheels)
}

func (in *installer) writeBundle(out io.Writer, wheels string) error {
	contents := index{Format: bundleFormat, Roles: map[string]bundled{}, Collections: map[string]bundled{}}
	var files [][2]string // a name in the bundle, and a path
	for _, r := range in.roles {
		name := "roles/" + url.PathEscape(r.Name) + ".tar"
		contents.Roles[r.Name] = bundled{File: name, Version: value.JSON(r.asked.Recorded, value.JSONStyle{})}
		files = append(files, [2]string{name, r.file})
	}
	for _, c := range in.collections {
		name := "collections/" + archive.FileName(c.Name, c.Version)
		contents.Collections[c.Name] = bundled{File: name, Receipt: c.receipt, SHA256: c.SHA256}
		files = append(files, [2]string{name, c.artifact.Path})
	}
	entries, _ := os.ReadDir(wheels) // There is none with --no-core.
	for _, entry := range entries {
		files = append(files, [2]string{bundleWheels + "/" + entry.Name(), filepath.Join(wheels, entry.Name())})
	}
	indexText, _ := json.MarshalIndent(contents, "", " ")
	writer := zip.NewWriter(out)
	add := func(name string, content io.Reader) error {
		member, err := writer.CreateHeader(&zip.FileHeader{Name: name}) // stored, as nearly all are compressed already
		if err == nil {
			_, err = io.Copy(member, content)
		}
		return err
	}
	if err := cmp.Or(add(bundleIndex, bytes.NewReader(indexText)), add(bundleLock, bytes.NewReader(in.newLock().Text()))); err != nil {
		return err
	}
	for _, file := range files {
		content, err := os.Open(file[1])
		if err != nil {
			return err
		}
		if err := cmp.Or(add(file[0], content), content.Close()); err != nil {
			return err
		}
	}
	return writer.Close()
}
