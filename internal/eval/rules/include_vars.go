package rules

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/py/re"
)

// VarsSelection is the arguments of include_vars.
type VarsSelection struct {
	FreeForm      string   `arg:"_raw_params,source=vars" doc:"The same as file."`
	File          string   `arg:"file,source=vars" doc:"The file to load. A relative name is looked for in the role's vars folder first."`
	Dir           string   `arg:"dir" doc:"A folder whose files are all loaded, in the order of their names. It excludes file."`
	Name          string   `arg:"name" doc:"Put what is loaded into one dictionary of this name."`
	Depth         int      `arg:"depth,default=0" doc:"How many levels of dir to read; 0 means all."`
	FilesMatching string   `arg:"files_matching" doc:"Load only the files of dir whose names match this regular expression."`
	IgnoreFiles   any      `arg:"ignore_files" type:"list" doc:"Leave out the files of dir whose names end in a match of one of these regular expressions."`
	Extensions    []string `arg:"extensions,default=yaml,yml,json" doc:"The extensions that the files of dir may have."`
	IgnoreUnknown bool     `arg:"ignore_unknown_extensions,lax,default=false" doc:"Pass over a file with another extension instead of failing."`
	HashBehaviour string   `arg:"hash_behaviour" doc:"With merge, a dictionary is merged into the variable of its name instead of replacing it."`
}

// Load returns the variables that a task at a place sets, and the files that it read. After a failure it
// still has the variables of the folders that were read to their end, which are set if failed_when forgives it.
func (s *VarsSelection) Load(files *loader.Loader, scope *vars.Scope, at diag.Pos) (loaded *value.Dict, read []string, err error) {
	loaded, read = value.NewDict(0), []string{}
	paths, err := s.paths(scope, at)
	if err == nil {
		read, err = s.readInto(loaded, files, paths)
	}
	loaded = s.Named(loaded)
	for _, e := range loaded.Entries() {
		update, isDict := e.Value.(*value.Dict)
		if s.HashBehaviour != "merge" || err != nil || !isDict {
			continue
		}
		if existing, _, _ := scope.Var(value.Str(e.Key)); existing != nil {
			base, _ := existing.(*value.Dict)
			loaded.Put(value.Entry{Key: e.Key, Value: value.Merge(base, update), At: e.At})
		}
	}
	return loaded, read, err
}

// Named puts variables under the name option, if that is given.
func (s *VarsSelection) Named(loaded *value.Dict) *value.Dict {
	if s.Name == "" {
		return loaded
	}
	scoped, entry := value.NewDict(1), value.Entry{Key: s.Name, Value: loaded}
	if loaded.Len() > 0 {
		entry.At = loaded.Entries()[0].At
	}
	scoped.Put(entry)
	return scoped
}

func (s *VarsSelection) readInto(loaded *value.Dict, files *loader.Loader, paths []string) (read []string, err error) {
	read, ofFolder := []string{}, value.NewDict(0)
	for i, path := range paths {
		if s.Dir != "" && !s.hasExtension(path) {
			return read, fmt.Errorf("%s does not have a valid extension: %s", path, strings.Join(s.Extensions, ", "))
		}
		more, err := files.LoadVars(path)
		if err != nil {
			return read, err
		}
		read = append(read, path)
		ofFolder.Update(more) // hash_behaviour does not apply among a folder's files
		if i == len(paths)-1 || filepath.Dir(paths[i+1]) != filepath.Dir(path) {
			loaded.Update(ofFolder)
			ofFolder = value.NewDict(0)
		}
	}
	return read, nil
}

func (s *VarsSelection) paths(scope *vars.Scope, at diag.Pos) ([]string, error) {
	if file := strings.TrimRight(cmp.Or(s.File, s.FreeForm), "\n"); file != "" {
		path, err := FindFile(scope, "vars", file)
		return []string{path}, err
	} else if s.Dir == "" {
		return nil, errors.New("Could not find file on the Ansible Controller: include_vars needs a file or a dir")
	}
	folder := varsFolder(s.Dir, scope, at)
	if err := scope.AwaitedSource(folder); err != nil {
		return nil, err
	} else if _, err := os.Stat(folder); err != nil {
		return nil, fmt.Errorf("%s directory does not exist", folder)
	} else if !sys.IsDir(folder) {
		return nil, fmt.Errorf("%s is not a directory", folder)
	}
	paths, err := s.filesUnder(filepath.Clean(folder), s.Depth)
	// Folders go in the order of their paths as text, so "a-b" comes before "a/b".
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	return paths, err
}

// varsFolder finds dir, which is not searched for as a file is: it lies in the role's vars, or
// beside the task's own file.
func varsFolder(dir string, scope *vars.Scope, at diag.Pos) string {
	role, inRole, _ := scope.Var("role_path")
	switch first, _, _ := strings.Cut(dir, "/"); {
	case filepath.IsAbs(dir):
		return dir
	case !inRole:
		return filepath.Join(filepath.Dir(at.File), dir)
	case first != "vars":
		return filepath.Join(value.Str(role), "vars", dir)
	}
	if path := filepath.Join(value.Str(role), dir); sys.IsDir(path) {
		return path
	}
	return dir
}

// filesUnder lists a folder's own files and those below it. Depth 0 has no limit.
func (s *VarsSelection) filesUnder(folder string, depth int) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !sys.IsDir(path) {
			selected, err := s.selects(path)
			if err != nil {
				return nil, err
			} else if selected {
				paths = append(paths, path)
			}
		} else if depth != 1 {
			more, err := s.filesUnder(path, depth-1)
			if err != nil {
				return nil, err
			}
			paths = append(paths, more...)
		}
	}
	return paths, nil
}

func (s *VarsSelection) selects(path string) (bool, error) {
	patterns := value.Strings(s.IgnoreFiles)
	if text, isText := s.IgnoreFiles.(string); isText {
		patterns = strings.Fields(text)
	}
	for i, pattern := range append([]string{s.FilesMatching}, patterns...) {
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
	return s.hasExtension(path) || !s.IgnoreUnknown, nil
}

func (s *VarsSelection) hasExtension(path string) bool {
	return slices.Contains(s.Extensions, strings.TrimPrefix(filepath.Ext(path), "."))
}
