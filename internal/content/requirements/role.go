package requirements

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Role is a role that is asked for.
type Role struct {
	Name    string // of its folder
	Src     string // "owner.name" on a server, a repository, or the address or path of an archive
	SCM     string // "git" or "hg" for a repository
	Version string // a release, branch, tag or commit; empty for the latest
	// Recorded is Version with the type that it has in YAML, which is how Ansible notes it in the installed role.
	Recorded any
	At       diag.Pos
}

// ParseRole reads the form "src[,version[,name]]".
func ParseRole(line string, at diag.Pos) (Role, error) {
	parts := strings.Split(strings.TrimSpace(line), ",")
	if len(parts) > 3 || parts[0] == "" {
		return Role{}, diag.Errorf(at, "a role is written as name[,version[,folder]]")
	}
	parts = append(parts, "", "")
	r := Role{Src: parts[0], Version: strings.TrimSpace(parts[1]), Name: strings.TrimSpace(parts[2]), At: at}
	if r.Version != "" {
		r.Recorded = r.Version
	}
	r.Name = cmp.Or(r.Name, nameIn(r.Src))
	if match := scmPrefix().FindStringSubmatch(r.Src); match != nil {
		r.SCM, r.Src = match[1], r.Src[len(match[0]):]
	} else if strings.HasPrefix(r.Src, "git@") {
		r.SCM = "git"
	}
	return r, nil
}

var scmPrefix = lazy.Regexp(`^(git|hg|svn|bzr)\+`)

// nameIn returns the name that a role gets from its source.
func nameIn(src string) string {
	if !strings.Contains(src, "://") && !strings.Contains(src, "@") && !scmPrefix().MatchString(src) {
		return src
	}
	src, _, _ = strings.Cut(src, "?") // which may hold a token
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(strings.TrimSuffix(src, "/.git")), ".git"), ".tar.gz")
}

func (d *document) roles(list *value.List) (roles []Role, err error) {
	for i, item := range list.Items {
		if entry, _ := item.(*value.Dict); entry.Has("include") {
			included, err := d.include(entry.Text("include"), entry.Pos("include"))
			if err != nil {
				return nil, err
			}
			roles = append(roles, included...)
			continue
		}
		r, err := d.role(item, list.Pos(i))
		if err != nil {
			return nil, err
		}
		roles = append(roles, r)
	}
	return roles, nil
}

func (d *document) include(written string, at diag.Pos) ([]Role, error) {
	path := LocalPath(written, at)
	includers := append(slices.Clone(d.includers), sys.RealPath(d.path))
	if slices.Contains(includers, sys.RealPath(path)) {
		return nil, diag.Errorf(at, "'%s' includes itself", written)
	}
	included, err := open(path, d.warn)
	if err != nil {
		return nil, diag.Locate(err, at)
	}
	list, isList := included.root.(*value.List)
	if !isList {
		return nil, diag.Errorf(at, "the included file '%s' must be a list of roles", written)
	}
	included.includers = includers
	return included.roles(list)
}

func (d *document) role(item any, at diag.Pos) (Role, error) {
	if line, isText := value.Text(item); isText {
		return ParseRole(line, at)
	}
	entry, _ := item.(*value.Dict)
	if err := d.checkEntry(entry, []string{"name", "role", "src", "scm", "version"}); err != nil {
		return Role{}, err
	}
	name, src := cmp.Or(entry.Text("role"), entry.Text("name")), entry.Text("src")
	if src == "" {
		name, src = "", name
	}
	if src == "" {
		return Role{}, diag.Errorf(at, "a role needs a 'name' or a 'src'")
	}
	r, err := ParseRole(src, at)
	r.Name, r.SCM = cmp.Or(name, r.Name), cmp.Or(r.SCM, entry.Text("scm"))
	if isGitHub := strings.HasPrefix(src, "http") && strings.Contains(src, "github.com"); isGitHub && !strings.HasSuffix(r.Src, ".tar.gz") {
		r.SCM = cmp.Or(r.SCM, "git")
	}
	r.Version = cmp.Or(d.version(entry), r.Version)
	r.Recorded = r.Version
	if _, isNumber := value.Float(entry.Get("version")); isNumber && entry.Text("version") == r.Version {
		r.Recorded = entry.Get("version")
	}
	return r, err
}

var roleInCollection = lazy.Regexp(`^(\w+\.\w+)\.\w+$`)

// collectionOf returns the collection in a role's full name, or "".
func collectionOf(role string) string {
	if match := roleInCollection().FindStringSubmatch(role); match != nil {
		return match[1]
	}
	return ""
}

// MetaFile returns the file of a role's meta folder that has a name, with either extension, or "".
func MetaFile(folder, name string) string {
	for _, extension := range []string{".yml", ".yaml"} {
		if path := filepath.Join(folder, "meta", name+extension); sys.IsFile(path) {
			return path
		}
	}
	return ""
}

// OfRole returns the roles that the role in a folder needs installed, by meta/main.yml and meta/requirements.yml.
// A plain name such as "common" is one of the project's own, and is left out, as is a role of a collection.
func OfRole(folder string) (needed []Role, err error) {
	for _, source := range []struct{ file, key string }{{"main", "dependencies"}, {"requirements", "roles"}} {
		path := MetaFile(folder, source.file)
		if path == "" {
			continue
		}
		d, err := open(path, nil) // the other keys of a dependency are its variables
		if err != nil {
			return nil, err
		}
		list, isList := d.root.(*value.List)
		if root, _ := d.root.(*value.Dict); !isList {
			if list, err = listAt(root, source.key); err != nil {
				return nil, err
			}
		}
		for i, item := range list.Items {
			if entry, _ := item.(*value.Dict); entry.Has("role") && !entry.Has("src") && !strings.Contains(entry.Text("role"), ".") {
				continue // whatever its variables are
			}
			r, err := d.role(item, list.Pos(i))
			if err != nil {
				return nil, err
			}
			if r.SCM != "" || strings.Contains(r.Name+r.Src, ".") && (r.Name != r.Src || collectionOf(r.Name) == "") {
				needed = append(needed, r)
			}
		}
	}
	return needed, nil
}
