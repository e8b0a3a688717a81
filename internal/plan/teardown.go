package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/config"
	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/playbook"
	"github.com/gplay-project/gplay/internal/routing"
	"github.com/gplay-project/gplay/internal/templating"
	"github.com/gplay-project/gplay/modules"
)

// Teardown describes an entry point such as reset, which does not install the role's dependencies.
type Teardown struct {
	Role, EntryPoint string
	At               diag.Pos
	LeftOut          []*RoleUse
}

// The actions that change nothing on a host. Native modules say so themselves.
var readOnlyActions = strings.Fields("assert debug fail gather_facts group_by include_vars meta set_fact set_stats validate_argument_spec")

// IsTeardown reports whether an entry point's name is one of names, alone or followed by _ or -.
func IsTeardown(entryPoint string, names []string) bool {
	stem := strings.TrimSuffix(filepath.Base(entryPoint), filepath.Ext(entryPoint))
	return slices.ContainsFunc(names, func(name string) bool {
		rest, starts := strings.CutPrefix(stem, name)
		return starts && (rest == "" || rest[0] == '_' || rest[0] == '-')
	})
}

// scopeDependencies marks the dependencies that a teardown entry point leaves out: those that
// change a host, unless the entry point reads a variable that only they set.
func (c Context) scopeDependencies(use *RoleUse, mode string, step *Step) error {
	settings := c.Play.planner.Settings
	switch mode {
	case "":
		mode = settings.RoleDeps
	case config.RoleDepsScoped, config.RoleDepsAlways:
	default:
		return diag.Errorf(step.At, "%s must be scoped or always, not '%s'", RoleDepsVariable, mode)
	}
	if mode == config.RoleDepsAlways || len(use.dependencies) == 0 || !IsTeardown(use.request.tasksFrom, settings.TeardownNames) {
		return nil
	}
	entry, err := c.survey(use, step)
	if err != nil {
		return err
	}
	all := use.withDependencies()
	surveys := make([]*survey, len(all)-1)
	provided := entry.sets
	for i, dependency := range all[:len(all)-1] {
		if surveys[i], err = c.survey(dependency, step); err != nil {
			return err
		}
		if !surveys[i].changesHost {
			provided = append(provided, surveys[i].sets...)
		}
	}
	needed := entry.unbound(provided)
	teardown := &Teardown{Role: use.FullName(), EntryPoint: use.request.tasksFrom, At: step.At}
	// A dependency comes before what needs it, so going backwards meets each need before its source.
	for i, s := range slices.Backward(surveys) {
		if !s.changesHost {
			continue
		}
		if slices.ContainsFunc(s.sets, func(name string) bool { return slices.Contains(needed, name) }) {
			needed = append(needed, s.unbound(slices.Concat(provided, s.sets))...)
			continue
		}
		all[i].leftOut = true
		teardown.LeftOut = slices.Insert(teardown.LeftOut, 0, all[i])
	}
	if len(teardown.LeftOut) > 0 {
		use.teardown = teardown
	}
	return nil
}

// survey is what can be told of a role's tasks without running them.
type survey struct {
	context     Context
	changesHost bool
	sets, reads []string
	visited     map[string]bool
}

func (c Context) survey(use *RoleUse, step *Step) (*survey, error) {
	// Looking must leave no trace in the play, such as an imported role's handlers.
	c.Play = c.Play.scratch()
	c.Vars.Play = c.Play.Context.Vars.Play
	c.When, c.Environment = nil, nil
	s := &survey{context: c.enter(use), visited: map[string]bool{}}
	tasks, err := s.context.ownTasks(use, step)
	Walk(tasks, s.task)
	return s, err
}

// scratch returns a copy of the play that can be changed freely.
func (p *Play) scratch() *Play {
	copied := *p
	copied.Handlers, copied.ownHandlers, copied.roleNames, copied.depNames = nil, 0, nil, nil
	copied.exposed, copied.named = map[*RoleID]bool{}, map[*RoleID]bool{}
	copied.Context.Vars.Play = p.Context.Vars.Play.Copy()
	return &copied
}

func (s *survey) task(t *Task) {
	if t.Implicit {
		return
	}
	s.read(templating.References(t.Keywords))
	conditions := slices.Clone(t.When)
	for _, key := range []string{"until", "changed_when", "failed_when"} {
		conditions = append(conditions, playbook.ItemsOf(t.Keywords, key)...)
	}
	if t.Module.Name == "assert" || t.Module.Name == "debug" {
		conditions = slices.Concat(conditions, playbook.ItemsOf(t.Args, "that"), playbook.ItemsOf(t.Args, "var"))
	}
	for _, condition := range conditions {
		s.read(templating.ConditionReferences(condition.Value))
	}
	for _, layer := range t.Context.Vars.TaskVars {
		s.read(templating.References(layer))
	}
	if name := t.Keywords.Text("register"); name != "" {
		s.sets = append(s.sets, name)
	}
	switch native := modules.Find(t.Module.FullName); {
	case t.IsInclude():
		s.include(t)
	case t.Module.Name == "set_fact":
		s.sets = append(s.sets, t.Args.Names()...)
	case t.Module.Name == "include_vars":
		s.includeVars(t)
	case t.Module.Name == "template":
		s.template(t)
	case t.Module.Kind != routing.Foreign && slices.Contains(readOnlyActions, t.Module.Name), native != nil && native.ReadOnly:
	case strings.HasSuffix(t.Module.Name, "_facts"), strings.HasSuffix(t.Module.Name, "_info"):
	default:
		s.changesHost = true
	}
}

func (s *survey) read(references []templating.Reference) {
	for _, reference := range references {
		s.reads = append(s.reads, reference.Name)
		if reference.Name == "hostvars" {
			s.reads = append(s.reads, reference.Path...)
		}
	}
}

// include follows a dynamic include. One that cannot be followed may do anything.
func (s *survey) include(t *Task) {
	inclusions, complete := t.PossibleInclusions()
	s.changesHost = s.changesHost || !complete
	for _, what := range inclusions {
		key := what.Target + "\x00" + what.Args.Text("tasks_from")
		if s.visited[key] {
			continue
		}
		s.visited[key] = true
		tasks, err := t.Include(what)
		s.changesHost = s.changesHost || err != nil
		Walk(tasks, s.task)
	}
}

// includeVars takes the task to set whatever any file in the role's vars folder defines.
func (s *survey) includeVars(t *Task) {
	if name := t.Args.Text("name"); name != "" {
		s.sets = append(s.sets, name)
		return
	}
	paths, _ := filepath.Glob(filepath.Join(t.Role.Path, "vars", "*"))
	for _, path := range paths {
		defined, _ := t.Play.planner.Files.LoadVars(path)
		s.sets = append(s.sets, defined.Names()...)
	}
}

func (s *survey) template(t *Task) {
	s.changesHost = true
	path := filepath.Join(t.Role.Path, "templates", t.Args.Text("src"))
	s.read(t.Play.planner.Vars.Engine.FileReferences(path, nil))
}

// unbound lists the variables that the tasks read, directly or through others, and that neither
// the content's files nor provided define.
func (s *survey) unbound(provided []string) []string {
	scope, err := s.context.Play.planner.Vars.Scope(nil, &s.context.Vars)
	if err != nil {
		return s.reads
	}
	var names []string
	seen := map[string]bool{}
	for i := 0; i < len(s.reads); i++ {
		name := s.reads[i]
		if seen[name] {
			continue
		}
		seen[name] = true
		if binding, bound := scope.Binding(name); bound {
			s.read(templating.References(binding.Raw))
		} else if !slices.Contains(provided, name) {
			names = append(names, name)
		}
	}
	return names
}

// PossibleInclusions lists what a dynamic include can come to, as far as that can be told without
// a host. complete is false if it may come to something else.
func (t *Task) PossibleInclusions() (inclusions []Inclusion, complete bool) {
	if t.Module.Name == "include_role" {
		if HasTemplate(t.Args.Get("name")) || HasTemplate(t.Args.Get("role")) || HasTemplate(t.Args.Get("tasks_from")) {
			return nil, false
		}
		return []Inclusion{{Target: RoleName(t.Args), Args: t.Args}}, true
	}
	if name, isPlain := t.FileArg().(string); isPlain {
		return []Inclusion{{Target: t.FindTaskFile(name), Args: t.Args}}, true
	}
	return nil, false
}
