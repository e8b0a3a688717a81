package archive

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
)

// StagingPrefix starts the name of the folder in which an install is made ready. One may lie inside a collection's source.
const StagingPrefix = ".gplay-staged-"

var (
	// neverBuilt are patterns from the collection's root, and toolFolders are names at any depth.
	neverBuilt  = strings.Fields("MANIFEST.json FILES.json galaxy.yml galaxy.yaml .git *.pyc *.retry tests/output */" + StagingPrefix + "*")
	toolFolders = strings.Fields("CVS .bzr .git .hg .svn .tox __pycache__")
)

// selection lists what goes into the artifact, each folder before its content.
func (s *Source) selection() (names []string, err error) {
	ignored := value.Strings(s.settings.Get("build_ignore"))
	if s.settings.Has("manifest") && len(ignored) > 0 {
		return nil, diag.Errorf(s.settings.Pos("manifest"), "'build_ignore' and 'manifest' are mutually exclusive")
	} else if s.settings.Has("manifest") {
		names, err = s.selectByDirectives()
		return names, diag.Locate(err, s.settings.Pos("manifest"))
	}
	ignored = slices.Concat(ignored, neverBuilt, []string{FileName(s.Name, "*")})
	err = fs.WalkDir(os.DirFS(s.Folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		isIgnored := slices.ContainsFunc(ignored, func(pattern string) bool { return re.Fnmatch(name, pattern) }) ||
			slices.Contains(toolFolders, entry.Name()) && sys.IsDir(filepath.Join(s.Folder, name))
		if !isIgnored {
			names = append(names, name)
		} else if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

// usualContent gives, for the folders of a collection, the extensions that the key "manifest" takes unless told not to.
var usualContent = map[string]string{
	".reuse LICENSES tests": "*",
	"docs":                  "*.rst *.yml *.yaml *.json *.j2 *.txt *.license",
	"roles":                 "*.yml *.yaml *.json *.j2 *.license",
	"playbooks":             "*.yml *.yaml *.json *.license",
	"changelogs":            "*.yml *.yaml *.license",
	"plugins":               "*/*.py */*.license",
	"plugins/modules":       "*.ps1 *.yml *.yaml",
	"plugins/module_utils":  "*.ps1 *.psm1 *.cs",
	"plugins/become plugins/cache plugins/callback plugins/cliconf plugins/connection plugins/filter plugins/httpapi " +
		"plugins/inventory plugins/lookup plugins/netconf plugins/shell plugins/strategy plugins/test plugins/vars": "*.yml *.yaml",
}

// directives returns the lines, in the language of Python's MANIFEST.in, that select the files.
func (s *Source) directives() ([]string, error) {
	control := s.settings.Dict("manifest")
	for key := range control.All() {
		if key != "directives" && key != "omit_default_directives" {
			return nil, diag.Errorf(control.Pos(key), "'manifest' has only the keys 'directives' and 'omit_default_directives'")
		}
	}
	own := value.Strings(control.Get("directives"))
	if control == nil && s.settings.Flag("manifest") || control.Flag("omit_default_directives") && len(own) == 0 {
		return nil, fmt.Errorf("'manifest' must have a list of 'directives'")
	} else if control.Flag("omit_default_directives") {
		return own, nil
	}
	usual := []string{"include meta/*.yml COPYING LICENSE *.license *.md *.rst *.txt " + s.settings.Text("license_file")}
	for folders, patterns := range usualContent {
		for folder := range strings.FieldsSeq(folders) {
			usual = append(usual, "recursive-include "+folder+" "+patterns)
		}
	}
	return slices.Concat(usual, own, []string{
		"exclude galaxy.yml galaxy.yaml " + FileName(s.Name, "*"), "prune tests/output", "global-exclude /.* /__pycache__ *~ *.bak *.pyc *.pyo *.swp",
	}), nil
}

func (s *Source) selectByDirectives() ([]string, error) {
	directives, err := s.directives()
	if err != nil {
		return nil, err
	}
	var files []string
	err = fs.WalkDir(os.DirFS(s.Folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if name != ManifestFile && name != FilesFile && sys.IsFile(filepath.Join(s.Folder, name)) {
			files = append(files, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	isSelected := map[string]bool{}
	for _, directive := range directives {
		pattern, includes, err := parseDirective(directive)
		if err != nil {
			return nil, err
		}
		for _, name := range files {
			if pattern.MatchString("/" + name) {
				isSelected[name] = includes
			}
		}
	}
	withFolders := map[string]bool{}
	for name, selected := range isSelected {
		for ; selected && name != "."; name = path.Dir(name) {
			withFolders[name] = true
		}
	}
	return slices.Sorted(maps.Keys(withFolders)), nil
}

// parseDirective returns a pattern for the names, with a slash before them, that a directive includes or excludes.
func parseDirective(directive string) (pattern *regexp.Regexp, includes bool, err error) {
	words := strings.Fields(directive)
	if len(words) == 1 {
		words = []string{"include", words[0]}
	}
	start, globs := "", []string(nil)
	switch count := len(words); {
	case count > 1 && (words[0] == "include" || words[0] == "exclude"):
		start, globs = "^/", words[1:]
	case count > 1 && (words[0] == "global-include" || words[0] == "global-exclude"):
		globs = words[1:]
	case count > 2 && (words[0] == "recursive-include" || words[0] == "recursive-exclude"):
		start, globs = "^/"+globPattern(path.Clean(words[1]))+"/.*", words[2:]
	case count == 2 && (words[0] == "graft" || words[0] == "prune"):
		start, globs = "^/"+globPattern(path.Clean(words[1]))+"/.*", []string{"*"}
	default:
		return nil, false, fmt.Errorf("'%s' is not a manifest directive", directive)
	}
	pattern, err = regexp.Compile(start + "(?:" + strings.Join(value.Map(globs, globPattern), "|") + ")$")
	return pattern, words[0] == "graft" || strings.HasSuffix(words[0], "include"), err
}

// globPattern translates a glob whose wildcards stay within one name.
func globPattern(glob string) string {
	return strings.NewReplacer(`\*`, `[^/]*`, `\?`, `[^/]`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`).Replace(regexp.QuoteMeta(strings.TrimPrefix(glob, "./")))
}
