package galaxy

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// An openBundle is one that is being installed from.
type openBundle struct {
	*installer
	files    *zip.ReadCloser
	contents index
}

// InstallBundle installs what a bundle holds, as --locked would, and contacts nothing. If the request has a
// requirements file, the bundle must have been made from the lock file beside that.
func (t *Tool) InstallBundle(r Request, path string) error {
	files, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("%s is not a bundle, or not a whole one", path)
	} else if err != nil {
		return err
	}
	defer files.Close()
	r.Locking, r.NoDeps, r.Offline = Locked, true, false
	b := &openBundle{files: files, installer: &installer{Tool: t, Request: r, lockPath: path, changes: t.newTransaction()}}
	if err := b.readIndex(); err != nil {
		return about(path, diag.Pos{}, err)
	}
	if err := b.compareWithProject(); err != nil {
		return err
	}
	if err := sideBySide(b.stageRoles, b.stageAllCollections, b.installCore); err != nil {
		return err
	}
	return b.commit()
}

func (b *openBundle) read(name string) ([]byte, error) {
	member, err := b.files.Open(name)
	if err != nil {
		return nil, fmt.Errorf("it is not a bundle: it has no %s", name)
	}
	defer member.Close()
	return sys.ReadAllInput(member)
}

func (b *openBundle) readIndex() error {
	text, err := b.read(bundleIndex)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &b.contents); b.contents.Format > bundleFormat {
		return fmt.Errorf("the bundle has format %d, and this gplay knows only %d", b.contents.Format, bundleFormat)
	} else if err != nil {
		return fmt.Errorf("its %s cannot be read: %w", bundleIndex, err)
	}
	if text, err = b.read(bundleLock); err != nil {
		return err
	}
	lock, err := requirements.ParseLock(text, "")
	if err == nil {
		b.pins = *lock
	}
	return err
}

func (b *openBundle) compareWithProject() error {
	if b.Wanted.Path == "" {
		return nil
	}
	path := requirements.LockPath(b.Wanted.Path)
	lock, err := requirements.ReadLock(path)
	if err == nil && lock == nil {
		return diag.Errorf(diag.Pos{}, "%s, which the bundle is to be compared with, does not exist", path).WithHint("Leave out -r.")
	} else if err == nil && !bytes.Equal(lock.Text(), b.pins.Text()) {
		return diag.Errorf(diag.Pos{}, "%s was not made from %s as that is now", b.lockPath, path).WithHint("Make the bundle again, or leave out -r.")
	}
	return err
}

// extract copies a member of the bundle to a path, or if that is empty to a temporary one.
func (b *openBundle) extract(name, path string) (_ string, err error) {
	member, err := b.files.Open(name)
	if err != nil {
		return "", errors.New("the bundle does not hold it")
	}
	defer member.Close()
	if info, err := member.Stat(); err != nil || info.Size() > largestMember {
		return "", fmt.Errorf("%s is larger than the limit of %d GiB", name, largestMember>>30)
	}
	if path == "" {
		if path, err = b.scratchPath(); err != nil {
			return "", err
		}
	}
	if err = sys.Fill(path, os.O_TRUNC, 0o666, member); errors.Is(err, zip.ErrChecksum) {
		err = errors.New("the bundle is damaged")
	}
	return path, err
}

func (b *openBundle) stageRoles() error {
	var roles []*role
	for _, pin := range b.pins.Roles {
		if b.Roles {
			recorded, _ := value.ParseJSON(b.contents.Roles[pin.Name].Version)
			roles = append(roles, &role{LockedRole: pin, asked: requirements.Role{Recorded: recorded}})
		}
	}
	failures := each(roles, func(r *role) (err error) {
		if r.file, err = b.extract(b.contents.Roles[r.Name].File, ""); err != nil {
			return err
		}
		return b.prepareRole(r)
	})
	for i, err := range failures {
		if err := b.tolerate(roles[i].failure(err)); err != nil {
			return err
		}
	}
	b.roles = roles
	return nil
}

func (b *openBundle) stageAllCollections() error {
	var all []*collection
	for _, pin := range b.pins.Collections {
		if entry := b.contents.Collections[pin.Name]; b.Collections {
			pin.SHA256 = cmp.Or(pin.SHA256, entry.SHA256)
			all = append(all, &collection{LockedCollection: pin, isRequested: true, receipt: entry.Receipt})
		}
	}
	return b.stageCollections(all, func(c *collection) error {
		if err := archive.CheckIdentity(c.Name, c.Version); err != nil {
			return err
		}
		installed := b.findInstalled([]string{b.collectionsRoot()}, c.Name)
		if b.keeps(c, installed) {
			return nil
		}
		path, err := b.extract(b.contents.Collections[c.Name].File, "")
		if err != nil {
			return err
		}
		artifact, err := archive.OpenArtifact(b.ctx, path)
		if err != nil {
			return err
		}
		if err := c.accept(artifact); err != nil {
			return err
		}
		return b.stageCollection(c, installed)
	})
}

func (b *openBundle) installCore() error {
	wheels, _ := fs.ReadDir(b.files, bundleWheels)
	if len(wheels) == 0 || b.NoCore {
		return nil
	}
	folder, err := b.scratchPath()
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for _, wheel := range wheels {
		if _, err := b.extract(bundleWheels+"/"+wheel.Name(), filepath.Join(folder, wheel.Name())); err != nil {
			return about(wheel.Name(), diag.Pos{}, err)
		}
	}
	return b.prepareCore(folder)
}
