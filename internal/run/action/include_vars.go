package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/py/re"
)

func runIncludeVars(_ context.Context, t *Task) (*value.Dict, error) {
	loaded, paths, failure := t.loadVarsFiles()
	merges := t.Args.Text("hash_behaviour") == "merge" && failure == nil
	if name := t.Args.Text("name"); name != "" {
		scoped := value.NewDict(1)
		entry := value.Entry{Key: name, Value: loaded}
		if loaded.Len() > 0 {
			entry.At = loaded.Entries()[0].At
		}
		scoped.Put(entry)
		loaded = scoped
	}
	for _, e := range loaded.Entries() {
		update, isDict := e.Value.(*value.Dict)
		if !merges || !isDict {
			continue
		}
		if existing, _, _ := t.Var(value.Str(e.Key)); existing != nil {
			base, _ := existing.(*value.Dict)
			loaded.Put(value.Entry{Key: e.Key, Value: value.Merge(base, update), At: e.At})
		}
	}
	t.Effects.IncludedVars = loaded
	asText := value.MapLeaves(loaded, func(leaf any) any {
		switch leaf := leaf.(type) {
		case *value.Template:
			return t.Environment().Files.YAML.MarkLatent(leaf)
		case *value.Vaulted:
			return value.DictOf("__ansible_vault", leaf.Ciphertext)
		}
		return leaf
	})
	t.Effects.Censored = slices.ContainsFunc(paths, t.Environment().Files.IsVaulted)
	result := value.DictOf("ansible_facts", asText, "ansible_included_var_files", paths)
	if failure != nil {
		result.Set("message", failure.Error())
	}
	return result, failure
}

// loadVarsFiles loads the task's files. After a failure it still has the variables of the folders
// that were read to their end, which are set if failed_when forgives it.
func (t *Task) loadVarsFiles() (loaded *value.Dict, read []string, err error) {
	loaded, read = value.NewDict(0), []string{}
	paths, err := t.varsFiles()
	if err != nil {
		return loaded, read, err
	}
	ofFolder := value.NewDict(0)
	for i, path := range paths {
		if t.Args.Has("dir") && !t.hasVarsExtension(path) {
			return loaded, read, fmt.Errorf("%s does not have a valid extension: %s", path, strings.Join(t.varsExtensions(), ", "))
		}
		more, err := t.Environment().Files.LoadVars(path)
		if err != nil {
			return loaded, read, err
		}
		read = append(read, path)
		ofFolder.Update(more) // hash_behaviour does not apply among a folder's files
		if i == len(paths)-1 || filepath.Dir(paths[i+1]) != filepath.Dir(path) {
			loaded.Update(ofFolder)
			ofFolder = value.NewDict(0)
		}
	}
	return loaded, read, nil
}

// varsFiles lists the files that the task's options select.
func (t *Task) varsFiles() ([]string, error) {
	file := strings.TrimRight(cmp.Or(t.Args.Text("file"), t.Args.Text(playbook.RawParams)), "\n")
	forFolder := []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}
	switch {
	case file != "" && slices.ContainsFunc(forFolder, t.Args.Has):
		return nil, errors.New("You are mixing file only and dir only arguments, these are incompatible")
	case file != "":
		path, err := t.FindFile("vars", file)
		return []string{path}, err
	case t.Args.Text("dir") == "":
		return nil, errors.New("Could not find file on the Ansible Controller: include_vars needs a file or a dir")
	}
	folder := t.varsFolder(t.Args.Text("dir"))
	if _, err := os.Stat(folder); err != nil {
		return nil, fmt.Errorf("%s directory does not exist", folder)
	} else if !sys.IsDir(folder) {
		return nil, fmt.Errorf("%s is not a directory", folder)
	}
	depth, err := t.integer("depth")
	if err != nil {
		return nil, err
	}
	paths, err := t.varsFilesUnder(filepath.Clean(folder), depth)
	// Folders go in the order of their paths as text, so "a-b" comes before "a/b".
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	return paths, err
}

// varsFolder finds dir, which is not searched for as a file is: it lies in the role's vars, or
// beside the task's own file.
func (t *Task) varsFolder(dir string) string {
	role, inRole, _ := t.Var("role_path")
	switch first, _, _ := strings.Cut(dir, "/"); {
	case filepath.IsAbs(dir):
		return dir
	case !inRole:
		return filepath.Join(filepath.Dir(t.At.File), dir)
	case first != "vars":
		return filepath.Join(value.Str(role), "vars", dir)
	}
	if path := filepath.Join(value.Str(role), dir); sys.IsDir(path) {
		return path
	}
	return dir
}

// varsFilesUnder lists a folder's own files and those below it. Depth 0 has no limit.
func (t *Task) varsFilesUnder(folder string, depth int) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !sys.IsDir(path) {
			selected, err := t.selectsVarsFile(path)
			if err != nil {
				return nil, err
			} else if selected {
				paths = append(paths, path)
			}
		} else if depth != 1 {
			more, err := t.varsFilesUnder(path, depth-1)
			if err != nil {
				return nil, err
			}
			paths = append(paths, more...)
		}
	}
	return paths, nil
}

func (t *Task) selectsVarsFile(path string) (bool, error) {
	patterns := value.Strings(t.Args.Get("ignore_files"))
	if text, isText := t.Args.Get("ignore_files").(string); isText {
		patterns = strings.Fields(text)
	}
	for i, pattern := range append([]string{t.Args.Text("files_matching")}, patterns...) {
		ignores := i > 0
		if ignores {
			pattern += "$"
		}
		expr, err := re.Compile(pattern, 0)
		if err != nil {
			return false, fmt.Errorf("Invalid regular expression: %s: %w", pattern, err)
		}
		if matches := expr.Search(filepath.Base(path)) != nil; matches == ignores {
			return false, nil
		}
	}
	return t.hasVarsExtension(path) || !t.switchOr("ignore_unknown_extensions", false), nil
}

func (t *Task) varsExtensions() []string {
	if t.Args.Has("extensions") {
		return value.Strings(t.Args.Get("extensions"))
	}
	return []string{"yaml", "yml", "json"}
}

func (t *Task) hasVarsExtension(path string) bool {
	return slices.Contains(t.varsExtensions(), strings.TrimPrefix(filepath.Ext(path), "."))
}
