package expand

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

func (c *Context) expandAll(written []*playbook.Task) ([]*Task, error) {
	tasks := make([]*Task, 0, len(written))
	for _, source := range written {
		if task, err := c.expand(source); err == nil {
			tasks = append(tasks, task)
		} else if err = c.Play.planner.tolerate(err); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

func (c *Context) expand(source *playbook.Task) (*Task, error) {
	if source.Err != nil {
		return nil, source.Err
	}
	if source.Projections != nil && !c.Play.Level().RegisterProjections {
		return nil, diag.Syntaxf(source.Keywords.Pos("register"), "'register' must be the name of a variable").WithHint("A mapping needs level 2.21.")
	}
	inner, err := c.inherit(source.Keywords, source.Vars)
	if err != nil {
		return nil, err
	}
	t := &Task{Task: source, Context: inner, Group: source.IsBlock}
	if t.Group {
		return t, t.expandBlock()
	}
	if source.Local {
		if source.Keywords.Has("delegate_to") {
			return nil, diag.Syntaxf(source.At, "local_action and delegate_to are mutually exclusive")
		}
		t.keywords[DelegateTo] = &value.Entry{Value: "localhost", At: &source.ActionAt}
	}
	planner := c.Play.planner
	t.Deselected = !c.Handler && !selects(t.Tags, planner.Settings.Tags, planner.Settings.SkipTags)
	if value.HasTemplateSyntax(source.Action) {
		return t, nil // the executor resolves it for each host
	}
	if t.Module, err = planner.Router.Resolve(source.Action, t.Collections, source.ActionAt); err != nil {
		return nil, err
	}
	if source.HasStrayText() && !planner.Level.LateStrayText {
		return nil, StrayText(source)
	}
	if t.Module.Kind == routing.Flow {
		return t, t.expandFlow(c)
	}
	return t, nil
}

// StrayText is the error for free-form text that was given to a module which takes none.
func StrayText(t *playbook.Task) error {
	return diag.Syntaxf(t.ActionAt, "this task '%s' has extra params that are not key=value pairs", t.Action).
		WithHint("Quote a value that has blanks.")
}

func (t *Task) expandBlock() (err error) {
	if warn := t.Play.planner.Vars.Warn; t.Handler && len(t.Task.Rescue)+len(t.Task.Always) > 0 && warn != nil {
		warn(diag.Errorf(t.At, "As in Ansible, rescue and always never run among handlers"))
	}
	if t.Body, err = t.expandAll(t.Block); err != nil || t.Handler {
		return err
	}
	if t.Rescue, err = t.expandAll(t.Task.Rescue); err != nil {
		return err
	}
	t.Always, err = t.expandAll(t.Task.Always)
	return err
}

func (t *Task) expandFlow(outer *Context) error {
	switch name := t.Module.Name; {
	case t.Handler && t.Is(spec.OfRole):
		return diag.Syntaxf(t.ActionAt, "Using '%s' as a handler is not supported.", t.Action)
	case t.Is(spec.Imports) && t.LoopKey != "":
		return diag.Syntaxf(t.Keywords.Pos(t.LoopKey), "You cannot use loops on '%s' statements", name).
			WithHint("Use '" + strings.Replace(name, "import", "include", 1) + "' instead.")
	case t.Is(spec.OfPlays):
		return diag.Syntaxf(t.ActionAt, "import_playbook belongs among plays, not among tasks").WithHint("Use import_tasks for a file of tasks.")
	case !t.Is(spec.Steers | spec.PassesAll):
		if err := t.checkArgs(); err != nil {
			return err
		}
	}
	t.outer = new(*outer)
	switch {
	case t.Is(spec.Imports) && t.Is(spec.OfRole):
		return t.importRole()
	case IsImport(t.Task) && !(t.Is(spec.PassesAll) && t.Handler):
		return t.importTasks()
	}
	return nil
}

// IsImport reports whether a task is replaced by what it names. The old include is, if it can be.
func IsImport(t *playbook.Task) bool {
	traits := spec.FlowTraits(playbook.ShortName(t.Action))
	return traits.Has(spec.Imports) || traits.Has(spec.PassesAll) && t.LoopKey == "" && !HasTemplate(t.FileArg())
}

// checkArgs refuses the arguments of an include or an import in Ansible's words, which are not those for a module.
func (t *Task) checkArgs() error {
	for key, v := range t.Args.All() {
		if !t.Module.Spec.Accepts(key) {
			return diag.Syntaxf(t.Args.Pos(key), "Invalid options for %s: %s", t.Action, key).
				WithCode(diag.UnknownOption).WithHint(diag.DidYouMean(key, t.Module.Spec.OptionNames()))
		}
		if _, isText := value.Text(v); strings.HasSuffix(key, "_from") && !isText {
			return diag.Syntaxf(t.Args.Pos(key), "Expected a string for %s but got %s instead", key, value.TypeName(v))
		}
		if _, isMapping := v.(*value.Dict); key == "apply" && !isMapping {
			return diag.Syntaxf(t.Args.Pos(key), "Expected a dict for apply but got %s instead", value.TypeName(v))
		}
	}
	switch {
	case len(t.ArgsTemplates) > 0:
	case t.Is(spec.OfRole) && !t.Args.Has("name") && !t.Args.Has("role"):
		return diag.Syntaxf(t.ActionAt, "'name' is a required field for %s", t.Module.Name)
	case !t.Is(spec.OfRole) && t.FileArg() == nil:
		return diag.Syntaxf(t.At, "No file specified for %s", t.Action)
	}
	return nil
}

func (t *Task) importTasks() error {
	name, err := t.static(t.FileArg(), t.ActionAt)
	if err != nil {
		return err
	}
	inner := t.Context
	if t.Is(spec.PassesAll) {
		inner.addIncludeParams(t.Task.Vars, t.bareIncludeParams())
	}
	t.Group = true
	t.Body, err = inner.tasksFrom(t.FindTaskFile(value.Str(name)), t.step(value.Str(name)))
	return err
}

// bareIncludeParams returns the k=v pairs after the file in the old include action.
func (t *Task) bareIncludeParams() *value.Dict {
	return t.Args.Clone().Drop(spec.RawParams, "file", "apply")
}

func (t *Task) step(target string) *Step {
	return &Step{
		Outer: t.Trail, What: t.Module.Name + " " + target, At: t.At,
		Names: []any{t.FileArg(), t.Args.Get("name"), t.Args.Get("role"), t.Args.Get("tasks_from")},
	}
}

// FindTaskFile returns the file that an include or import at this task means by name. If there
// is none, it returns the likeliest place.
func (t *Task) FindTaskFile(name string) string {
	folders := []string{filepath.Dir(t.At.File)}
	for step := t.Trail; step != nil && (t.Role == nil || strings.HasPrefix(step.At.File, t.Role.Path+"/")); step = step.Outer {
		folders = append(folders, filepath.Dir(step.At.File))
	}
	if section := "tasks"; t.Role != nil && t.Is(spec.Includes) && !t.Is(spec.PassesAll) {
		// Unlike an import, an include tries the role's own folder before that of its file.
		if t.Handler {
			section = "handlers"
		}
		folders = slices.Insert(folders, 0, filepath.Join(t.Role.Path, section), filepath.Join(folders[0], section))
	}
	if t.Role != nil {
		if t.Handler {
			folders = append(folders, t.Role.Path+"/handlers")
		}
		folders = append(folders, t.Role.Path+"/tasks", t.Role.Path)
	}
	base := t.Context.Vars.Play.BaseDir
	for _, folder := range append(folders, base, base+"/tasks") {
		if path := loader.Resolve(folder, name); loader.IsLoadable(path) {
			return path
		}
	}
	return loader.Resolve(folders[0], name)
}

type taskFileKey struct {
	document *value.List
	handlers bool
}

// tasksFrom expands the tasks in a file, which step leads to.
func (c Context) tasksFrom(path string, step *Step) ([]*Task, error) {
	if c.depth++; c.depth > maxDepth {
		return nil, diag.Errorf(step.At, "includes and imports nest %w", errTooDeep).WithHint("Does a file import itself?")
	}
	c.Trail, step.Inherited = step, len(c.When)
	c.Vars.SearchPath = c.searchPath(filepath.Dir(path))
	planner := c.Play.planner
	document, err := planner.Files.Load(path)
	if err != nil {
		return nil, diag.Locate(err, step.At)
	}
	list, _ := document.(*value.List)
	key := taskFileKey{list, c.Handler}
	written, parsed := planner.taskFiles[key]
	if !parsed || list == nil {
		if written, err = playbook.ParseTasks(document, diag.Pos{File: path, Line: 1}, c.Handler); err != nil {
			return nil, err
		}
		if planner.taskFiles == nil {
			planner.taskFiles = map[taskFileKey][]*playbook.Task{}
		}
		planner.taskFiles[key] = written
	}
	return c.expandAll(written)
}

// searchPath lists the roles that lead here, innermost first, then the task's folder and the playbook's.
func (c *Context) searchPath(taskFolder string) []string {
	var folders []string
	for use := c.Role; use != nil; use = use.Parent {
		folders = append(folders, use.Path)
	}
	for _, folder := range []string{taskFolder, c.Vars.Play.BaseDir} {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
