package roletest

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// discover lists the test files and the roles at or below some paths.
func discover(paths []string) (files, roles []string, err error) {
	for _, given := range paths {
		root := loader.Resolve("", given)
		if loader.IsLoadable(root) {
			files = append(files, root)
			continue
		} else if !sys.IsDir(root) {
			return nil, nil, diag.Errorf(diag.Pos{}, "there is no file or folder '%s'", given).WithHint(loader.SuggestFile(root))
		}
		// The slash makes the walk follow a link that the user named.
		err := filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
			switch name := filepath.Base(path); {
			case err != nil:
				return err
			case !entry.IsDir():
				if strings.HasSuffix(name, "_test.yml") || strings.HasSuffix(name, "_test.yaml") {
					files = append(files, filepath.Clean(path))
				}
			case path == root+"/":
			case name[0] == '.' || holdsContent(path):
				if name == "tasks" && isRole(filepath.Dir(path)) {
					roles = append(roles, filepath.Dir(path))
				}
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	slices.Sort(files)
	return slices.Compact(files), roles, nil
}

// holdsContent reports whether a folder is one of Ansible's own, whose files' names may well end in _test.yml.
func holdsContent(folder string) bool {
	switch filepath.Base(folder) {
	case "group_vars", "host_vars", "ansible_collections":
		return true
	case "tasks", "handlers", "defaults", "vars", "meta", "files", "templates":
		parent := filepath.Base(filepath.Dir(folder))
		return parent != "roles" && parent != "tests" && !sys.IsDir(filepath.Join(folder, "tests")) // else it only has such a name
	}
	return false
}

func isRole(folder string) bool {
	parent := filepath.Dir(folder)
	return sys.IsDir(filepath.Join(folder, "tasks")) && !sys.IsDir(filepath.Join(folder, "roles")) &&
		(slices.Contains(strings.Split(parent, "/"), "roles") || sys.IsDir(filepath.Join(folder, "defaults")) || sys.IsDir(filepath.Join(folder, "meta")))
}

func parseFile(path string) (*testFile, error) {
	data, err := sys.ReadInput(context.Background(), path)
	if err != nil {
		return nil, diag.Locate(err, diag.Pos{File: path})
	}
	return parseTests(data, path)
}

func parseTests(data []byte, path string) (*testFile, error) {
	file := &testFile{}
	if err := parseInto(file, data, path); err != nil {
		return nil, err
	}
	err := file.includeShared(&file.placed)
	for _, t := range file.Tests {
		for _, c := range append([]*testCase{&t.testCase}, t.Cases...) {
			err = cmp.Or(err, c.includeShared(&c.placed))
		}
	}
	return file, err
}

// includeShared lays a setup over the files that it includes, of which the later wins.
func (s *setup) includeShared(in *placed) error {
	for _, name := range slices.Backward(s.Include) {
		path, shared := loader.Resolve(filepath.Dir(in.at.File), name), &sharedFile{}
		data, err := sys.ReadInput(context.Background(), path)
		if err != nil {
			return diag.Errorf(in.pos("include"), "cannot read %s: %s", name, sys.Strerror(err)).WithHint(loader.SuggestFile(path))
		} else if err := parseInto(shared, data, path); err != nil {
			return err
		}
		for _, m := range shared.Mocks {
			m.shared = true
		}
		*s = s.within(shared.setup)
	}
	return nil
}

// parseInto fills a struct of the format from a file's content.
func parseInto(file any, data []byte, path string) error {
	var duplicate error // a key that is given twice would hide expectations
	raw, err := yaml.Loader{Level: compat.Default(), Warn: func(w *diag.Error) { duplicate = cmp.Or(duplicate, error(w)) }}.Load(data, path)
	if err = cmp.Or(err, duplicate); err != nil {
		return err
	}
	start := diag.Pos{File: path, Line: 1}
	document, _ := raw.(*value.Dict)
	// The version comes first: a later one may have keys that this gplay does not know.
	if !document.Has("version") {
		return diag.Syntaxf(start, "this is not a test file, as it has no 'version'").WithHint("Start it with 'version: 1'.")
	} else if version := document.Get("version"); version != formatVersion {
		return diag.Syntaxf(document.Pos("version"), "this gplay reads version %d of the test format, not %s", formatVersion, value.Repr(inert(version)))
	}
	return field{key: "the file"}.decode(reflect.ValueOf(file).Elem(), document, start)
}

// scenario is a test, or one case of it, with all that it inherits.
type scenario struct {
	setup
	file   *testFile
	name   string
	at     diag.Pos
	expect []*expectation
	// origins are the case, test and file, in that order, to find where a key was written.
	origins []*placed
}

func (f *testFile) scenarios() (all []*scenario) {
	for _, t := range f.Tests {
		whole := &scenario{t.within(f.setup), f, t.Name, t.at, t.Expect, []*placed{&t.placed, &f.placed}}
		if t.Cases == nil {
			all = append(all, whole)
		}
		for _, c := range t.Cases {
			origins := append([]*placed{&c.placed}, whole.origins...)
			all = append(all, &scenario{c.within(whole.setup), f, t.Name + "/" + c.Name, c.at, slices.Concat(t.Expect, c.Expect), origins})
		}
	}
	return all
}

func (s *scenario) pos(key string) diag.Pos {
	for _, origin := range s.origins {
		if origin.written.Has(key) {
			return origin.pos(key)
		}
	}
	return s.at
}

func (s *scenario) folder() string { return filepath.Dir(s.at.File) }
