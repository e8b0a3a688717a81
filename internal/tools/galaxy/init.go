package galaxy

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/py/re"
)

//go:embed all:skeleton
var ownSkeletons embed.FS

// A Scaffold says what new role or collection to make.
type Scaffold struct {
	Name         string
	IsCollection bool
	Parent       string // the folder to make it in
	Force        bool
	// Level is the line of ansible-core to name as the oldest, such as "2.20".
	Level string
	// Render evaluates a file of the skeleton, with the user's own variables over those given.
	Render func(text, path string, variables *value.Dict) (string, error)
}

// A scaffolded file has content, is a link, or is a folder.
type scaffolded struct {
	name, content string
	kind          fs.FileMode
}

// Init makes a role or a collection from a skeleton. It changes nothing unless the whole skeleton can be rendered.
func (t *Tool) Init(s Scaffold) error {
	kind, skeleton, ignored := "role", t.Galaxy.RoleSkeleton, t.Galaxy.RoleSkeletonIgnore
	target := sys.Join(s.Parent, s.Name)
	if s.IsCollection {
		kind, skeleton, ignored = "collection", t.Galaxy.CollectionSkeleton, t.Galaxy.CollectionSkeletonIgnore
		if target = collectionFolder(s.Parent, s.Name); !requirements.IsCollectionName(s.Name) {
			return fmt.Errorf("'%s' is not a collection's name: namespace.name, in letters, digits and underscores", s.Name)
		}
	}
	// --force empties the folder, which must not be this one or a parent of it by a slip such as an unset variable.
	if base := filepath.Base(s.Name); base == "." || base == ".." || base == "/" {
		return fmt.Errorf("'%s' is not the name of a role", s.Name)
	} else if isPresent(target) && !sys.IsDir(target) {
		return fmt.Errorf("the path %s already exists, but is a file", target)
	} else if isPresent(target) && !s.Force {
		return diag.Errorf(diag.Pos{}, "the directory %s already exists", target).WithHint("--force deletes all that is in it, and starts again.")
	}
	source := os.DirFS(skeleton)
	if skeleton == "" {
		source, _ = fs.Sub(ownSkeletons, "skeleton/"+kind)
		ignored = []string{`.*/\.git_keep$`}
	} else if !sys.IsDir(skeleton) {
		return fmt.Errorf("the skeleton path '%s' does not exist", skeleton)
	} else if sys.Within(sys.RealPath(target), sys.RealPath(skeleton)) {
		return fmt.Errorf("the skeleton %s is inside %s, which would be emptied", skeleton, target)
	}
	files, err := s.render(source, skeleton, ignored, s.variables(kind))
	if err != nil {
		return err
	}
	if err := writeScaffold(target, files); err != nil {
		return err
	}
	t.say("- %s %s was created successfully", strings.ToUpper(kind[:1])+kind[1:], s.Name)
	return nil
}

// variables are those that skeletons expect.
func (s Scaffold) variables(kind string) *value.Dict {
	const site, tracker = "http://example.com", "http://example.com/issue/tracker"
	variables := value.DictOf(
		"description", "your "+kind+" description", "min_ansible_version", s.Level,
		"ansible_plugin_list_dir", "https://docs.ansible.com/ansible-core/"+s.Level+"/plugins/plugins.html",
	)
	if namespace, name, _ := strings.Cut(s.Name, "."); s.IsCollection {
		return variables.With(value.DictOf(
			"namespace", namespace, "collection_name", name, "version", "1.0.0", "readme", "README.md", "build_ignore", value.NewList(),
			"authors", []string{"your name <example@domain.com>"}, "license", []string{"GPL-2.0-or-later"},
			"repository", site+"/repository", "documentation", "http://docs.example.com", "homepage", site, "issues", tracker,
		))
	}
	return variables.With(value.DictOf(
		"role_name", s.Name, "author", "your name", "company", "your company (optional)",
		"license", "license (GPL-2.0-or-later, MIT, etc)", "dependencies", value.NewList(),
		"repository_url", site+"/repository", "documentation_url", "http://docs.example.com", "homepage_url", site, "issue_tracker_url", tracker,
	))
}

func (s Scaffold) render(source fs.FS, folder string, ignored []string, variables *value.Dict) (files []scaffolded, err error) {
	var patterns []*re.Regexp
	for _, text := range ignored {
		pattern, err := re.Compile(text, 0)
		if err != nil {
			return nil, fmt.Errorf("the skeleton's pattern to ignore, '%s': %w", text, err)
		}
		patterns = append(patterns, pattern)
	}
	err = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		// As in Ansible, patterns see a folder by its own name, and a file by its folder's path, which may be ".".
		subject := filepath.Dir(name) + "/" + entry.Name()
		if entry.IsDir() {
			subject = entry.Name()
		}
		if isIgnored := slices.ContainsFunc(patterns, func(p *re.Regexp) bool { return p.Match(subject) != nil }); isIgnored && entry.IsDir() {
			return fs.SkipDir
		} else if isIgnored {
			return nil
		}
		file := scaffolded{name: name, kind: entry.Type()}
		stem, isTemplate := strings.CutSuffix(name, ".j2")
		switch isTemplate = isTemplate && !s.keepsTemplates(name); {
		case entry.IsDir():
		case entry.Type() == fs.ModeSymlink && !isTemplate:
			file.content, err = fs.ReadLink(source, name)
		default:
			var content []byte
			content, err = fs.ReadFile(source, name)
			if file.content, file.kind = string(content), 0; err == nil && isTemplate {
				file.name = stem
				file.content, err = s.Render(file.content, filepath.Join(folder, name), variables)
			}
		}
		files = append(files, file)
		return err
	})
	return files, err
}

// keepsTemplates reports whether a file is among the templates that tasks will use, which are copied as they are.
func (s Scaffold) keepsTemplates(name string) bool {
	folders := strings.Split(filepath.Dir(name), "/")
	if s.IsCollection {
		return (folders[0] == "playbooks" || folders[0] == "roles") && slices.Contains(folders, "templates")
	}
	return folders[0] == "templates"
}

// writeScaffold keeps the folder itself, as the user's shell may be in it.
func writeScaffold(target string, files []scaffolded) error {
	if err := os.MkdirAll(target, 0o777); err != nil {
		return err
	}
	old, err := os.ReadDir(target)
	for i := 0; i < len(old) && err == nil; i++ {
		err = os.RemoveAll(filepath.Join(target, old[i].Name()))
	}
	for i := 0; i < len(files) && err == nil; i++ {
		switch file, path := files[i], filepath.Join(target, files[i].name); file.kind {
		case fs.ModeDir:
			err = os.Mkdir(path, 0o777)
		case fs.ModeSymlink:
			err = os.Symlink(file.content, path)
		default:
			err = os.WriteFile(path, []byte(file.content), 0o666)
		}
	}
	return err
}
