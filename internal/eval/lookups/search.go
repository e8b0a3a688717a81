package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

// FindFile looks for name in each folder of searchPath, which should end with the playbook's: first
// in its subfolder ("files", "templates" or "vars") and then in the folder itself.
// It returns "" if nothing has that name, with the paths that it tried.
func FindFile(searchPath []string, subfolder, name string) (path string, tried []string) {
	if name == "" {
		return "", nil
	}
	if name[0] == '/' || name[0] == '~' {
		tried = []string{filepath.Clean(sys.Environ(os.Environ()).ExpandPath(name))}
		searchPath = nil
	}
	first, _, _ := strings.Cut(name, "/")
	for _, folder := range searchPath {
		// A folder inside a role's tasks/ also stands for the role.
		if parent := filepath.Dir(folder); filepath.Base(parent) == "tasks" {
			tried = append(tried, sys.Join(filepath.Join(parent, "..", subfolder), name), sys.Join(parent, name))
		}
		if first != subfolder && subfolder != "" {
			tried = append(tried, sys.Join(filepath.Join(folder, subfolder), name))
		}
		tried = append(tried, sys.Join(folder, name))
	}
	if i := slices.IndexFunc(tried, sys.Exists); i >= 0 {
		return tried[i], tried[:i+1]
	}
	return "", tried
}

// ErrNoFile is in the chain of a *MissingFile.
var ErrNoFile = errors.New("No such file or directory")

// MissingFile is the error of a lookup for a file that it cannot find.
type MissingFile struct {
	Name  string
	Tried []string
}

func (e *MissingFile) Error() string {
	return fmt.Sprintf("could not locate file '%s': %s; searched in %s", e.Name, ErrNoFile, strings.Join(e.Tried, ", "))
}

func (e *MissingFile) Unwrap() error { return ErrNoFile }

func (c *call) find(subfolder, name string) (string, error) {
	c.sought = append(c.sought, name)
	path, tried := FindFile(c.env.SearchPath(), subfolder, name)
	if path == "" {
		return "", &MissingFile{name, tried}
	}
	return path, nil
}

func fileglob(c *call) ([]any, error) {
	return c.each(func(term string) ([]any, error) {
		folder, glob := filepath.Split(term)
		var folders []string
		if folder == "" {
			for _, root := range c.env.SearchPath() {
				folders = append(folders, sys.Join(root, "files"), root)
			}
		} else if found, _ := FindFile(c.env.SearchPath(), "files", cmp.Or(strings.TrimRight(folder, "/"), "/")); found != "" {
			folders = []string{found}
		}
		for _, folder := range folders {
			if paths := slices.DeleteFunc(re.Glob(sys.Join(folder, glob)), func(p string) bool { return !sys.IsFile(p) }); len(paths) > 0 {
				return texts(paths), nil
			}
		}
		return nil, nil
	})
}

// A search is what first_found has been asked to look for.
type search struct {
	names []string
	skip  bool
}

// noFiles stands among the names for a mapping that has neither files nor paths.
const noFiles = ""

func firstFound(c *call) ([]any, error) {
	terms := c.terms
	if len(terms) == 0 {
		terms = []any{c.options.Clone()}
	}
	var s search
	if err := errors.Join(readOptions(c.options, "skip", &s.skip), s.add(terms, c.options)); err != nil {
		return nil, err
	}
	subfolder := c.options.Text(SubfolderOption)
	if subfolder == "" && c.config.Level.FirstFoundInFiles {
		subfolder = "files"
	}
	for _, name := range s.names {
		if name == noFiles && c.config.Level.EmptySearchFails && !s.skip {
			return nil, errors.New("No file was found when using first_found: one of its terms names none")
		}
		c.sought = append(c.sought, name)
		if path, _ := FindFile(c.env.SearchPath(), subfolder, name); path != "" {
			return []any{filepath.Clean(path)}, nil
		}
	}
	if s.skip {
		return nil, nil
	}
	return nil, fmt.Errorf("No file was found when using first_found. It looked for: %s", strings.Join(s.names, ", "))
}

func (s *search) add(terms []any, options *value.Dict) error {
	for _, term := range filters.Flatten(terms, math.MaxInt, false) {
		files, paths := term, options.Get("paths")
		switch term := term.(type) {
		case *value.Dict:
			if err := readOptions(term, "skip", &s.skip); err != nil {
				return err
			}
			files, paths = term.Get("files"), term.Get("paths")
		case string, *jinja.Undefined:
		default:
			return fmt.Errorf("a term must be a string, a list or a dictionary, not %s", value.TypeName(term))
		}
		folders, errFolders := splitNames(paths, ",:;")
		names, errNames := splitNames(files, ",;")
		if err := cmp.Or(errFolders, errNames); err != nil {
			return err
		}
		if jinja.IsMapping(term) && !value.Truthy(paths) && !value.Truthy(files) {
			s.names = append(s.names, noFiles)
		}
		if !value.Truthy(paths) {
			folders = []string{""}
		}
		for _, folder := range folders {
			for _, name := range names {
				s.names = append(s.names, sys.Join(folder, name))
			}
		}
	}
	return nil
}

// splitNames reads a string or a list of them, and leaves out those that depend on an undefined variable.
func splitNames(v any, separators string) (names []string, err error) {
	for _, item := range filters.Flatten([]any{v}, math.MaxInt, false) {
		if missing, ok := item.(*jinja.Undefined); ok && missing.Fatal {
			return nil, missing
		} else if !ok && item != nil {
			names = append(names, strings.FieldsFunc(value.Str(item), func(r rune) bool { return strings.ContainsRune(separators, r) })...)
		}
	}
	return names, nil
}
