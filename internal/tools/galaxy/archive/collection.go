package archive

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/tools/galaxy/solver"
)

// The files that describe a built collection. The first has the checksum of the second, and that those of the rest.
const (
	ManifestFile = "MANIFEST.json"
	FilesFile    = "FILES.json"
)

// A Manifest is a collection's MANIFEST.json.
type Manifest struct {
	Name, Version string // Name is "namespace.name"
	Dependencies  map[string]string
	Text          []byte
	filesSum      string
}

// Sum returns the manifest's SHA-256, which stands for the content of the whole collection.
func (m *Manifest) Sum() string { return Sum(m.Text) }

// ParseManifest reads MANIFEST.json, and refuses a name or a version that cannot be part of a path.
func ParseManifest(text []byte) (*Manifest, error) {
	var parsed struct {
		Info struct {
			Namespace, Name, Version string
			Dependencies             map[string]string
		} `json:"collection_info"`
		Files listed `json:"file_manifest_file"`
	}
	if err := json.Unmarshal(text, &parsed); err != nil {
		return nil, fmt.Errorf("its %s cannot be read: %w", ManifestFile, err)
	}
	info := parsed.Info
	m := &Manifest{Name: info.Namespace + "." + info.Name, Version: info.Version, Dependencies: info.Dependencies, Text: text, filesSum: parsed.Files.Sum}
	return m, CheckIdentity(m.Name, m.Version)
}

// CheckIdentity refuses what is not a collection's name and version.
func CheckIdentity(name, version string) error {
	if !requirements.IsCollectionName(name) {
		return fmt.Errorf("'%s' is not a collection's name: namespace.name, in letters, digits and underscores", name)
	} else if version != solver.AnyVersion && !solver.IsVersion(version) {
		return fmt.Errorf("the version of %s, '%s', is not a semantic version such as 1.0.0", name, version)
	}
	return nil
}

// listed is an entry of FILES.json.
type listed struct {
	Name string
	Type string `json:"ftype"`
	Sum  string `json:"chksum_sha256"`
}

// listing parses FILES.json, by cleaned name.
func listing(text []byte) (map[string]listed, error) {
	var parsed struct{ Files []listed }
	if err := json.Unmarshal(text, &parsed); err != nil {
		return nil, fmt.Errorf("its %s cannot be read: %w", FilesFile, err)
	}
	entries := make(map[string]listed, len(parsed.Files))
	for _, entry := range parsed.Files {
		if err := checkName(entry.Name); err != nil {
			return nil, err
		}
		if name := path.Clean(entry.Name); name != "." && name != ManifestFile && name != FilesFile {
			entries[name] = entry
		}
	}
	return entries, nil
}

// An Artifact is a built collection in a file.
type Artifact struct {
	*Manifest
	Path string
	// BuiltFrom is the folder of its source, if that is known.
	BuiltFrom string
	files     []byte
}

// OpenArtifact reads the two files that describe a collection, which are usually the archive's first.
func OpenArtifact(ctx context.Context, file string) (*Artifact, error) {
	texts := map[string][]byte{}
	err := walk(ctx, file, func(member *tar.Header, content io.Reader) (err error) {
		if member.Name == ManifestFile || member.Name == FilesFile {
			texts[member.Name], err = sys.ReadAllInput(content)
		}
		if err == nil && len(texts) == 2 {
			return fs.SkipAll
		}
		return err
	})
	if err != nil {
		return nil, err
	} else if len(texts) < 2 {
		return nil, fmt.Errorf("it lacks %s or %s, so it is not a built collection", ManifestFile, FilesFile)
	}
	manifest, err := ParseManifest(texts[ManifestFile])
	if err == nil && Sum(texts[FilesFile]) != manifest.filesSum {
		err = mismatch(FilesFile)
	}
	return &Artifact{Manifest: manifest, Path: file, files: texts[FilesFile]}, err
}

func mismatch(name string) error {
	return fmt.Errorf("Checksum mismatch for '%s' inside the collection", name)
}

// Unpack makes a folder of what FILES.json lists, and checks each file's sum.
func (a *Artifact) Unpack(ctx context.Context, folder string) error {
	entries, err := listing(a.files)
	if err != nil {
		return err
	}
	t, err := newTree(folder, 0o755)
	if err != nil {
		return err
	}
	for name, text := range map[string][]byte{ManifestFile: a.Text, FilesFile: a.files} {
		if err := t.addFile(name, bytes.NewReader(text), 0o644); err != nil {
			return err
		}
	}
	err = walk(ctx, a.Path, func(member *tar.Header, content io.Reader) error {
		switch entry, isListed := entries[member.Name]; {
		case !isListed:
			return nil
		case entry.Type != "file" && member.Typeflag != tar.TypeSymlink:
			return t.addFolder(member.Name)
		}
		return t.add(member.Name, member, content, usualMode(fs.FileMode(member.Mode)), path.Clean(member.Linkname))
	})
	if err != nil {
		return err
	}
	if err := t.finish(); err != nil {
		return err
	}
	return t.compare(entries)
}

// usualMode returns one of the two modes that a collection's files have.
func usualMode(mode fs.FileMode) fs.FileMode {
	if mode&0o100 != 0 {
		return 0o755
	}
	return 0o644
}

func (t *tree) compare(entries map[string]listed) error {
	for name, entry := range entries {
		sum, isFile := t.sums[name]
		_, isLink := t.links[name]
		if isLink && entry.Type == "file" {
			sum, _ = sumOfFile(filepath.Join(t.root, name))
		}
		if !isFile && !isLink && !t.folders[name] {
			return fmt.Errorf("it does not contain '%s', which its %s lists", name, FilesFile)
		} else if entry.Type == "file" && (sum == "" || sum != entry.Sum) {
			return mismatch(name)
		}
	}
	return nil
}

// A Change is a file that is not as a collection's manifest has it.
type Change struct{ Name, Expected, Found string }

// Changes compares an installed collection with this artifact.
func (a *Artifact) Changes(folder string) ([]Change, error) {
	return changes(folder, a.Manifest, a.files)
}

// Changes compares an installed collection with this manifest and the FILES.json beside it.
func (m *Manifest) Changes(folder string) ([]Change, error) {
	files, err := os.ReadFile(filepath.Join(folder, FilesFile))
	if err != nil {
		return nil, err
	}
	return changes(folder, m, files)
}

func changes(folder string, m *Manifest, files []byte) (found []Change, err error) {
	entries, err := listing(files)
	if err != nil {
		return nil, err
	}
	entries[ManifestFile], entries[FilesFile] = listed{Type: "file", Sum: m.Sum()}, listed{Type: "file", Sum: m.filesSum}
	expected := map[string]bool{".": true}
	for name, entry := range entries {
		for known := name; !expected[known]; known = path.Dir(known) {
			expected[known] = true
		}
		if entry.Type != "file" {
			continue
		}
		if sum, _ := sumOfFile(filepath.Join(folder, name)); sum == "" {
			found = append(found, Change{name, entry.Sum, "no such file"})
		} else if sum != entry.Sum {
			found = append(found, Change{name, entry.Sum, sum})
		}
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !expected[name] && entry.Name() != "__pycache__" && !strings.HasSuffix(name, ".pyc") {
			found = append(found, Change{name, "nothing of this name", "it exists"})
		}
		return err
	})
	slices.SortFunc(found, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}
