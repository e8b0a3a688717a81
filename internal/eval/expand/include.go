package expand

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Inclusion is what a dynamic include came to for one host and one item.
type Inclusion struct {
	Target string      // the file's path, or the role's name
	Args   *value.Dict // evaluated
	Loop   vars.Layer  // the loop's variables
	// RoleDeps is the value of gplay_role_deps there, if it is set.
	RoleDeps string
	Apply    *value.Dict // the argument apply, if it has been evaluated
}

// Include expands a dynamic include. A role's handlers and public variables join the roster.
func (t *Task) Include(what Inclusion, roster *Roster) ([]*Task, error) {
	inner := *t.outer
	if t.Is(spec.PassesAll) { // passes everything on, as an import does
		inner = t.Context
		inner.addIncludeParams(t.bareIncludeParams())
	} else if t.Task.Vars.Len() > 0 {
		inner.Vars.TaskVars = append(slices.Clip(inner.Vars.TaskVars), t.Task.Vars)
	}
	inner.roster = roster
	inner.addIncludeParams(t.Task.Vars)
	if what.Loop.Vars.Len() > 0 {
		inner.Vars.IncludeParams = append(slices.Clip(inner.Vars.IncludeParams), what.Loop)
	}
	if apply := cmp.Or(what.Apply, t.Args.Dict("apply")); apply != nil {
		block := apply.Clone()
		block.Set("block", value.NewList())
		parsed, err := playbook.ParseTask(block, t.Args.Pos("apply"), false)
		if err != nil {
			return nil, err
		}
		if inner, err = inner.inherit(parsed.Keywords, parsed.Vars); err != nil {
			return nil, err
		}
	}
	step := t.step(filepath.Base(what.Target))
	if t.Is(spec.OfRole) {
		step = t.step(what.Target)
	}
	step.Conditions = playbook.ItemsOf(t.Keywords, "when")
	if !t.Is(spec.OfRole) {
		return inner.tasksFrom(what.Target, step)
	}
	tasks, err := inner.includeRole(t, what, step)
	return tasks, diag.Locate(err, t.ActionAt)
}

func (c *Context) addIncludeParams(layers ...*value.Dict) {
	for _, params := range layers {
		if params.Len() > 0 {
			c.Vars.IncludeParams = append(slices.Clip(c.Vars.IncludeParams), vars.Layer{Vars: params})
		}
	}
}

// RoleDepsVariable overrides the role_deps setting for one include or import.
const RoleDepsVariable = "gplay_role_deps"

func (t *Task) importRole() error {
	args, err := t.static(t.Args, t.ActionAt)
	if err != nil {
		return err
	}
	mode, err := t.static(value.Trusted("{{ "+RoleDepsVariable+" | default('') }}", t.At), t.At)
	if err != nil {
		return err
	}
	evaluated := args.(*value.Dict)
	t.Group = true
	t.Body, err = t.includeRole(t, Inclusion{Args: evaluated, RoleDeps: value.Str(mode)}, t.step(RoleName(evaluated)))
	return diag.Locate(err, t.ActionAt)
}

// RoleName returns the role that the arguments of include_role or import_role name.
func RoleName(args *value.Dict) string {
	if args.Has("name") {
		return args.Text("name")
	}
	return args.Text("role")
}

func (c Context) includeRole(t *Task, what Inclusion, step *Step) ([]*Task, error) {
	args := what.Args

	isImport := t.Is(spec.Imports)
	request := roleRequest{
		name: RoleName(args), at: t.ActionAt, vars: t.Task.Vars, included: true, validate: args.Switch("rolespec_validate", true),
		tasksFrom: args.Text("tasks_from"), varsFrom: args.Text("vars_from"),
		defaultsFrom: args.Text("defaults_from"), handlersFrom: args.Text("handlers_from"),
	}
	if !args.Switch("allow_duplicates", true) {
		request.item = what.Loop.Vars
	}
	use, err := c.useRole(request, c.Role)
	if err != nil {
		return nil, err
	}
	use.AllowDuplicates, use.IncludedBy = args.Switch("allow_duplicates", true), c.Role
	use.around = &c.keywords
	if c.Role != nil { // they win even over the include's own vars
		c.addIncludeParams(c.Role.request.params)
	}
	settings := c.Play.planner.Settings
	followsSetting := isImport || settings.RolePrivacyText != "" && c.Play.Level().IncludesFollowPrivacy
	if err := c.scopeDependencies(use, what.RoleDeps, isImport, step); err != nil {
		return nil, err
	}
	tasks, handlers, err := c.roleTasks(use, step)
	// Only now, so that its handlers and variables win over those of the roles that it imports.
	c.roster.Handlers = append(c.roster.Handlers, handlers...)
	if args.Switch("public", followsSetting && !settings.PrivateRoleVars) {
		c.roster.expose(use)
	}
	c.roster.nameRole(use)
	return tasks, err
}

// PossibleInclusions lists what a dynamic include can come to, as far as that can be told without
// a host. complete is false if it may come to something else.
func (t *Task) PossibleInclusions() (inclusions []Inclusion, complete bool) {
	if t.Is(spec.OfRole) {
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

// Foresee is Walk that also enters what inclusionsOf gives for each dynamic include, with its handlers.
// It leaves no trace of those in the play.
func Foresee(tasks []*Task, inclusionsOf func(*Task) []Inclusion, visit func(*Task)) {
	entered := map[diag.Pos]bool{}
	var enter func(*Task)
	enter = func(t *Task) {
		if visit(t); !t.Is(spec.Includes) || entered[t.At] {
			return
		}
		entered[t.At] = true
		for _, what := range inclusionsOf(t) {
			roster := t.Context.scratch().roster
			included, _ := t.Include(what, roster) // reported when the include is reached
			Walk(slices.Concat(included, roster.AllHandlers()), enter)
		}
	}
	Walk(tasks, enter)
}
