package requirements

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
)

const (
	lockFormat  = 1
	lockHeading = "# Written by 'gplay galaxy install'. Commit it, and change it with 'gplay galaxy install --upgrade'.\n"
)

// A Lock says exactly what a requirements file has come to mean.
type Lock struct {
	Format      int                `yaml:"format"`
	Core        LockedCore         `yaml:"ansible_core,omitempty"`
	Roles       []LockedRole       `yaml:"roles,omitempty"`
	Collections []LockedCollection `yaml:"collections,omitempty"`
}

// LockedCore is the wheel of ansible-core that Python content runs with.
type LockedCore struct {
	Version string `yaml:"version"`
	SHA256  string `yaml:"sha256"`
}

// An Origin is the part of a requirement that a lock's entry answers. If it changes, the entry no longer counts.
type Origin struct {
	Type      string `yaml:"type,omitempty"`
	Source    string `yaml:"source,omitempty"` // without any login
	Requested string `yaml:"requested,omitempty"`
}

// LockedRole is one role, asked for or depended on.
type LockedRole struct {
	Name    string `yaml:"name"`
	Origin  `yaml:",inline"`
	Version string `yaml:"version,omitempty"`
	Commit  string `yaml:"commit,omitempty"`
	SHA256  string `yaml:"sha256"` // of its files
}

// LockedCollection is one collection. One from a Galaxy server has no Origin, so that any server with the same content will do.
type LockedCollection struct {
	Name         string `yaml:"name"`
	Origin       `yaml:",inline"`
	Version      string            `yaml:"version"`
	Commit       string            `yaml:"commit,omitempty"`
	SHA256       string            `yaml:"sha256,omitempty"` // of its MANIFEST.json; a folder of the project's own has none
	Dependencies map[string]string `yaml:"dependencies,omitempty"`
}

// LockPath returns where the lock of a requirements file is.
func LockPath(requirements string) string {
	return strings.TrimSuffix(requirements, filepath.Ext(requirements)) + ".lock"
}

// ReadLock returns nil if there is no such file.
func ReadLock(path string) (*Lock, error) {
	text, err := sys.ReadInput(context.Background(), path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return ParseLock(text, path)
}

// ErrForeignLock is the cause of the error for a file that gplay has not written. Some of Python's tools use the same name.
var ErrForeignLock = errors.New("this is not a lock file of gplay's")

var ownLock = lazy.Regexp(`(?m)^(format|ansible_core|roles|collections):|gplay galaxy`)

// ParseLock reads a lock file's content.
func ParseLock(text []byte, path string) (*Lock, error) {
	text, err := textfile.Decode(text, path)
	if err != nil {
		return nil, err
	}
	lock, at := &Lock{}, diag.Pos{File: path}
	switch err := yaml.Unmarshal(text, lock); {
	case lock.Format == 0 && !ownLock().Match(text):
		return nil, diag.Errorf(at, "%w", ErrForeignLock).WithHint("To have versions locked, give the requirements file another name.")
	case lock.Format > lockFormat:
		return nil, diag.Errorf(at, "the lock file has format %d, and this gplay knows only %d", lock.Format, lockFormat).WithHint("Upgrade gplay.")
	case err != nil || lock.Format != lockFormat:
		return nil, diag.Errorf(at, "the lock file cannot be read: %w", cmp.Or(err, errors.New("it has no 'format'"))).
			WithHint("Restore it, or delete it to have a new one made.")
	}
	return lock, nil
}

// Text returns the file's content, which depends on no order of installation.
func (l Lock) Text() []byte {
	l.Format = lockFormat
	l.Roles = slices.SortedFunc(slices.Values(l.Roles), func(a, b LockedRole) int { return strings.Compare(a.Name, b.Name) })
	l.Collections = slices.SortedFunc(slices.Values(l.Collections), func(a, b LockedCollection) int { return strings.Compare(a.Name, b.Name) })
	text := bytes.NewBufferString(lockHeading)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	_ = encoder.Encode(l) // Text and numbers always can be.
	return text.Bytes()
}
