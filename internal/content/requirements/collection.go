package requirements

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Kind says where a collection comes from. The values are those of the key "type".
type Kind string

// The kinds.
const (
	Galaxy  Kind = "galaxy"
	Git     Kind = "git"
	URL     Kind = "url"
	Archive Kind = "file"
	Dir     Kind = "dir"
	Subdirs Kind = "subdirs" // a folder whose subfolders are collections
)

// Collection is a collection that is asked for, or for Git and Subdirs perhaps several.
type Collection struct {
	Kind Kind
	Name string // "namespace.name"; only Galaxy needs one
	// Source is an address or a path. For Galaxy it is a server's name or address, or empty for any server.
	Source string
	// Version is a range, or for Git a branch, tag or commit. Empty means any.
	Version    string
	Signatures []string // the addresses of detached signatures
	At         diag.Pos
}

var (
	collectionName = lazy.Regexp(`^[A-Za-z_]\w*\.[A-Za-z_]\w*$`)
	nameAndRange   = lazy.Regexp(`^([\w.]+)\s*(?::|([<>=!]))(.*)$`)
)

// IsCollectionName reports whether text has the form "namespace.name".
func IsCollectionName(text string) bool { return collectionName().MatchString(text) }

// IsWeb reports whether text is an HTTP or HTTPS address.
func IsWeb(text string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(text), "://")
	return found && (scheme == "http" || scheme == "https")
}

// ParseCollection reads a word of the command line: a name with perhaps a range, as in a.b:>=1.0 or a.b==1.0, or an
// address or a path.
func ParseCollection(word string) (Collection, error) {
	if match := nameAndRange().FindStringSubmatch(word); match != nil && IsCollectionName(match[1]) && !sys.Exists(word) {
		return NewCollection(match[1], match[2]+match[3], diag.Pos{})
	}
	return NewCollection(word, "", diag.Pos{})
}

// NewCollection makes a requirement of a name, an address or a path, and tells its kind from that.
func NewCollection(name, version string, at diag.Pos) (Collection, error) {
	return Collection{Name: name, Version: version, At: at}.completed()
}

func (d *document) collection(item any, at diag.Pos) (Collection, error) {
	if name, isText := value.Text(item); isText {
		c, err := ParseCollection(name)
		if err != nil {
			return NewCollection(name, "", at)
		}
		c.At = at
		return c, nil
	}
	entry, _ := item.(*value.Dict)
	if err := d.checkEntry(entry, []string{"name", "version", "source", "type"}, "signatures"); err != nil {
		return Collection{}, err
	}
	return Collection{
		Kind: Kind(entry.Text("type")), Name: entry.Text("name"), Source: entry.Text("source"),
		Version: d.version(entry), Signatures: value.Strings(entry.Get("signatures")), At: at,
	}.completed()
}

// completed works out the kind, and moves an address or a path that stands as the name to Source.
func (c Collection) completed() (Collection, error) {
	if c.Name == "" && (c.Source == "" || c.Kind == "" || c.Kind == Galaxy) {
		return c, diag.Errorf(c.At, "a collection needs a 'name', or a 'source' and its 'type'")
	}
	if c.Kind == "" {
		if c.Kind = kindOf(c.Name, c.At); c.Kind != Galaxy {
			c.Source = ""
		}
	}
	switch {
	case c.Kind == "" && sys.IsDir(LocalPath(c.Name, c.At)):
		return c, diag.Errorf(c.At, "the folder '%s' has no galaxy.yml or MANIFEST.json, nor has any folder in it", c.Name)
	case c.Kind == "", c.Kind == Galaxy && !IsCollectionName(c.Name):
		return c, diag.Errorf(c.At, "'%s' is not a collection's name, an address, or a file or folder that exists", c.Name).
			WithHint("A name is namespace.collection, in letters, digits and underscores.")
	case !slices.Contains([]Kind{Galaxy, Git, URL, Archive, Dir, Subdirs}, c.Kind):
		return c, diag.Errorf(c.At, "'type' must be one of galaxy, git, url, file, dir and subdirs, not '%s'", c.Kind)
	case c.Kind != Galaxy && c.Source == "":
		c.Source, c.Name = c.Name, ""
	}
	if c.Kind == Git {
		source, revision, _ := strings.Cut(strings.TrimPrefix(c.Source, "git+"), ",")
		c.Source, c.Version = source, cmp.Or(revision, c.Version)
	}
	if c.Version == "*" {
		c.Version = ""
	}
	return c, nil
}

func kindOf(name string, at diag.Pos) Kind {
	switch path := LocalPath(name, at); {
	case IsCollectionName(name):
		return Galaxy
	case strings.HasPrefix(name, "git+"), strings.HasPrefix(name, "git@"):
		return Git
	case IsWeb(name):
		return URL
	case sys.IsFile(path):
		return Archive
	case IsCollectionFolder(path):
		return Dir
	case len(CollectionsIn(path)) > 0:
		return Subdirs
	}
	return ""
}

// IsCollectionFolder reports whether a folder holds a collection's source, or a built collection.
func IsCollectionFolder(folder string) bool {
	return sys.IsFile(filepath.Join(folder, "galaxy.yml")) || sys.IsFile(filepath.Join(folder, "MANIFEST.json"))
}

// CollectionsIn returns the subfolders that are collections.
func CollectionsIn(folder string) (found []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && IsCollectionFolder(path) {
			found = append(found, path)
		}
	}
	return found
}
