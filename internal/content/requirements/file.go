// Package requirements reads requirements.yml, which lists the roles and collections that a project needs.
package requirements

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// File is what a requirements file asks for.
type File struct {
	Path        string // empty for names on the command line
	Roles       []Role
	Collections []Collection
	// IsList says that the file has the older form, a bare list of roles.
	IsList bool
}

// A document is a YAML file that is being read.
type document struct {
	path  string
	lines []string
	root  any
	warn  func(*diag.Error)
	// includers are the files whose includes led here.
	includers []string
}

func open(path string, warn func(*diag.Error)) (*document, error) {
	data, err := sys.ReadInput(context.Background(), path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(diag.Pos{}, "the requirements file '%s' does not exist", path).WithHint(loader.SuggestFile(path))
	} else if err != nil {
		return nil, err
	}
	if data, err = textfile.Decode(data, path); err != nil {
		return nil, err
	}
	root, err := yaml.Loader{Warn: warn}.Load(data, path)
	if problem, isOurs := errors.AsType[*diag.Error](err); isOurs {
		problem.Kind = diag.General // ansible-galaxy has no status of its own for syntax
	}
	return &document{path: path, lines: textfile.Lines(string(data)), root: root, warn: warn}, err
}

// Read parses a requirements file and those that it includes.
func Read(path string, warn func(*diag.Error)) (*File, error) {
	d, err := open(path, warn)
	if err != nil {
		return nil, err
	}
	file := &File{Path: path}
	switch root := d.root.(type) {
	case nil:
		return nil, diag.Errorf(diag.Pos{File: path}, "No requirements found in the file").WithHint("List them under 'roles:' or 'collections:'.")
	case *value.List:
		file.IsList = true
		file.Roles, err = d.roles(root)
		return file, err
	case *value.Dict:
		return file, d.sections(root, file)
	}
	return nil, diag.Errorf(diag.Pos{File: path}, "a requirements file must be a list of roles, or have the keys 'roles' and 'collections'")
}

func (d *document) sections(root *value.Dict, file *File) (err error) {
	known := []string{"roles", "collections"}
	for key := range root.All() {
		if !slices.Contains(known, key) {
			return diag.Errorf(root.Pos(key), "a requirements file has only the keys 'roles' and 'collections', not '%s'", key).WithHint(diag.DidYouMean(key, known))
		}
	}
	roles, err := listAt(root, "roles")
	if err != nil {
		return err
	}
	if file.Roles, err = d.roles(roles); err != nil {
		return err
	}
	collections, err := listAt(root, "collections")
	if err != nil {
		return err
	}
	for i, entry := range collections.Items {
		collection, err := d.collection(entry, collections.Pos(i))
		if err != nil {
			return err
		}
		file.Collections = append(file.Collections, collection)
	}
	return nil
}

// listAt returns the list under a key, which may be absent or empty.
func listAt(owner *value.Dict, key string) (*value.List, error) {
	if list, isList := owner.Get(key).(*value.List); isList {
		return list, nil
	} else if owner.Flag(key) {
		return nil, diag.Errorf(owner.Pos(key), "'%s' must be a list", key).WithHint("Start each entry with '- '.")
	}
	return value.NewList(), nil
}

// checkEntry refuses a list or mapping where text belongs, and warns of keys that mean nothing.
func (d *document) checkEntry(entry *value.Dict, texts []string, others ...string) error {
	known := slices.Concat(texts, others)
	for key, v := range entry.All() {
		_, isList := v.(*value.List)
		_, isDict := v.(*value.Dict)
		if slices.Contains(texts, key) && (isList || isDict) {
			return diag.Errorf(entry.Pos(key), "'%s' must be text", key)
		} else if !slices.Contains(known, key) && d.warn != nil {
			d.warn(diag.Errorf(entry.Pos(key), "the key '%s' means nothing here", key).WithHint(diag.DidYouMean(key, known)))
		}
	}
	return nil
}

var bareVersion = lazy.Regexp(`^["']?version["']?\s*:\s*([\w.+-]+)`)

// version returns an entry's version as it was typed. YAML would read 1.10 as 1.1, and some commits as octal numbers.
func (d *document) version(entry *value.Dict) string {
	_, isNumber := value.Float(entry.Get("version"))
	if at := entry.Pos("version"); isNumber && at.Line > 0 && at.Line <= len(d.lines) {
		line := []rune(d.lines[at.Line-1])
		if match := bareVersion().FindStringSubmatch(string(line[min(max(at.Column-1, 0), len(line)):])); match != nil {
			return match[1]
		}
	}
	return strings.TrimSpace(entry.Text("version"))
}

// LocalPath returns where a path that was written at a place leads. As in Ansible it starts from the current
// folder; if nothing is there, it starts from the folder of the file that has it.
func LocalPath(written string, at diag.Pos) string {
	path := loader.Resolve("", written)
	if beside := loader.Resolve(loader.Resolve("", filepath.Dir(at.File)), written); !sys.Exists(path) && sys.Exists(beside) {
		return beside
	}
	return path
}
