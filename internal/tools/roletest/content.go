package roletest

import (
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/content/role"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/run/session"
)

// content is the tasks of some roles and playbooks as they are written, whether or not a run reaches them.
type content struct {
	project *session.Session
	// follow takes in the roles that these depend on or may include.
	follow bool

	tasks      []writtenTask
	groups     []writtenTask // blocks and imports
	conditions []writtenCondition
	roles      []string // folders
	unreadable []error
	seen       map[string]bool // files and roles
}

type writtenTask struct {
	*playbook.Task
	role    string
	handler bool
}

type writtenCondition struct {
	playbook.Item
	role string
}

func (c *content) addConditions(keywords *value.Dict, role string) {
	for _, condition := range playbook.ItemsOf(keywords, "when") {
		c.conditions = append(c.conditions, writtenCondition{condition, role})
	}
}

func (w writtenTask) name() string {
	if name, _ := value.Text(w.Keywords.Get("name")); name != "" {
		return name
	}
	return w.Action
}

func (w writtenTask) isNamed(name string) bool {
	return name == w.name() || w.role != "" && name == w.role+" : "+w.name()
}

func newContent(p *session.Session, follow bool) *content {
	return &content{project: p, follow: follow, seen: map[string]bool{}}
}

func (c *content) isNew(path string) bool {
	seen := c.seen[path]
	c.seen[path] = true
	return !seen
}

func (c *content) addPlaybook(book *expand.Playbook) {
	for _, play := range book.Plays {
		c.addRoleEntries(play.Roles, "", "")
		c.addTasks(slices.Concat(play.PreTasks, play.Tasks, play.PostTasks), "", false)
		c.addTasks(play.Play.Handlers, "", true)
		play.Walk(func(t *expand.Task) { // the plan has found those in collections too
			if t.Role != nil {
				c.addRole(t.Role.FullName(), t.Role.Path)
			}
		})
	}
}

func (c *content) addRole(name, folder string) {
	if !c.isNew(folder) {
		return
	}
	c.roles = append(c.roles, folder)
	for _, section := range []string{"tasks", "handlers"} {
		for _, path := range loader.FilesUnder(filepath.Join(folder, section)) {
			c.addFile(path, name, section == "handlers")
		}
	}
	if loaded, err := role.Load(c.project.Files, role.Location{Name: name, Path: folder}); err == nil {
		c.addRoleEntries(loaded.Dependencies, name, filepath.Dir(folder))
	}
}

func (c *content) addRoleEntries(entries []*playbook.RoleEntry, role, beside string) {
	for _, entry := range entries {
		c.addConditions(entry.Keywords, role)
		c.addRolesNamed(entry.Name, beside)
	}
}

// candidates lists the paths in a folder that a name may stand for, whatever its expressions come to.
func candidates(folder string, name any) []string {
	text, _ := value.Text(name)
	if text == "" || folder == "" {
		return nil
	}
	paths, _ := filepath.Glob(loader.Resolve(folder, rules.Placeholder().ReplaceAllString(text, "*")))
	return paths
}

func (c *content) addRolesNamed(name any, beside string) {
	if !c.follow {
		return
	}
	for _, folder := range slices.Concat([]string{filepath.Join(c.project.BaseDir, "roles"), beside}, c.project.Settings.RolesPath) {
		for _, path := range candidates(folder, name) {
			if relative, err := filepath.Rel(folder, path); err == nil && sys.IsDir(path) {
				c.addRole(relative, path)
			}
		}
	}
}

func (c *content) addFile(path, role string, handlers bool) {
	if !c.isNew(path) {
		return
	}
	var tasks []*playbook.Task
	document, err := c.project.Files.Load(path)
	if err == nil {
		tasks, err = playbook.ParseTasks(document, diag.Pos{File: path, Line: 1}, handlers)
	}
	if err != nil {
		c.unreadable = append(c.unreadable, err)
	}
	c.addTasks(tasks, role, handlers)
}

func (c *content) addTasks(tasks []*playbook.Task, role string, handlers bool) {
	for _, t := range tasks {
		c.addConditions(t.Keywords, role)
		c.addTasks(slices.Concat(t.Block, t.Rescue, t.Always), role, handlers)
		switch traits := spec.FlowTraits(playbook.ShortName(t.Action)); {
		case traits.Has(spec.OfRole):
			c.addRolesNamed(t.Args.Get("name"), "")
			c.addRolesNamed(t.Args.Get("role"), "")
		case traits.Has(spec.Includes | spec.Imports):
			name := t.FileArg()
			// A role's own files are all read anyway, and a name that is only an expression could be any file.
			if text, _ := value.Text(name); (role == "" || c.follow) && rules.Placeholder().ReplaceAllString(text, "") != "" {
				for _, path := range candidates(filepath.Dir(t.At.File), name) {
					c.addFile(path, role, handlers)
				}
			}
		}
		if !t.IsBlock && !expand.IsImport(t) {
			c.tasks = append(c.tasks, writtenTask{t, role, handlers})
		} else {
			c.groups = append(c.groups, writtenTask{t, role, handlers})
		}
	}
}
