package expand

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"unique"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/content/role"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// RoleID is the same for the uses of a role that count as one: once it has run on a host in a
// play, it does not run there again.
type RoleID = unique.Handle[string]

// RoleUse is one appearance of a role in a play.
type RoleUse struct {
	*role.Role
	ID              RoleID
	AllowDuplicates bool
	Parent          *RoleUse // the role that depends on this one or includes it
	IncludedBy      *RoleUse

	request        roleRequest
	defaults, vars *value.Dict
	dependencies   []*RoleUse
	leftOut        bool
	teardown       *Teardown
	// around holds the keywords in force at the include or import that names this role.
	around *[keywordCount]*value.Entry
}

type roleRequest struct {
	name                                            string
	at                                              diag.Pos
	keywords, vars, params                          *value.Dict
	item                                            *value.Dict // a loop's variables: with another item, the role is no duplicate
	tasksFrom, varsFrom, defaultsFrom, handlersFrom string
	included, validate                              bool
}

// playRoles expands the roles keyword. All of them are loaded first, since each sees the others' variables.
func (c Context) playRoles(entries []*playbook.RoleEntry) ([]*Task, error) {
	var uses []*RoleUse
	for _, entry := range entries {
		use, err := c.useEntry(entry, nil)
		if err := c.Play.planner.tolerate(err); err != nil {
			return nil, err
		} else if use == nil {
			continue
		}
		if uses = append(uses, use); !c.Play.planner.Settings.PrivateRoleVars {
			c.roster.expose(use)
		}
		c.roster.nameRole(use)
	}
	var tasks []*Task
	for _, use := range uses {
		more, handlers, err := c.roleTasks(use, &Step{What: "role " + use.FullName(), At: use.request.at})
		c.roster.addOwnHandlers(handlers...)
		if err = c.Play.planner.tolerate(err); err != nil {
			return nil, err
		}
		tasks = append(tasks, more...)
	}
	return tasks, nil
}

func (c Context) useEntry(entry *playbook.RoleEntry, parent *RoleUse) (*RoleUse, error) {
	name, err := c.static(entry.Name, entry.At)
	if err != nil {
		return nil, err
	}
	return c.useRole(roleRequest{
		name: value.Str(name), at: entry.At, keywords: entry.Keywords, vars: entry.Vars, params: entry.Params, validate: true,
	}, parent)
}

// useRole loads a role with its dependencies.
func (c Context) useRole(request roleRequest, parent *RoleUse) (*RoleUse, error) {
	r, err := c.findRole(request, parent)
	if err != nil {
		return nil, err
	}
	use := &RoleUse{Role: r, AllowDuplicates: r.AllowDuplicates, Parent: parent, request: request, ID: identify(r, request)}
	for outer := use; !outer.request.included && outer.Parent != nil; outer = outer.Parent {
		if outer.Parent.Role == r {
			return nil, diag.Errorf(request.at, "A recursion loop was detected with the roles specified: %s depends on itself", r.Name)
		}
	}
	if use.defaults, err = r.Vars("defaults", request.defaultsFrom); c.Play.planner.tolerate(diag.Locate(err, request.at)) != nil {
		return nil, err
	}
	if use.vars, err = r.Vars("vars", request.varsFrom); c.Play.planner.tolerate(diag.Locate(err, request.at)) != nil {
		return nil, err
	}
	for _, entry := range r.Dependencies {
		dependency, err := c.useEntry(entry, use)
		if err == nil {
			use.dependencies = append(use.dependencies, dependency)
		} else if err = c.Play.planner.tolerate(err); err != nil {
			return nil, err
		}
	}
	return use, nil
}

func (c *Context) roleSearch(parent *RoleUse) role.Search {
	planner := c.Play.planner
	search := role.Search{
		BaseDir: c.Vars.Play.BaseDir, RolesPath: planner.Settings.RolesPath,
		Collections: c.Collections, CollectionDir: planner.Router.Plugins.CollectionDir,
	}
	if parent != nil {
		search.Beside, search.Collections = filepath.Dir(parent.Path), slices.Concat(parent.collections(), c.Collections)
	}
	return search
}

// RoleToInclude returns the folder of the role that an include_role names outright, or "". It is ""
// for a collection's role too, which brings no plugins of its own.
func (t *Task) RoleToInclude() string {
	if !t.IncludesRole() || value.HasTemplateSyntax(RoleName(t.Args)) {
		return ""
	}
	location, err := t.Context.roleSearch(t.Role).Find(RoleName(t.Args), t.ActionAt)
	if err != nil || location.Collection != "" {
		return ""
	}
	return location.Path
}

func (c *Context) findRole(request roleRequest, parent *RoleUse) (*role.Role, error) {
	planner := c.Play.planner
	location, err := c.roleSearch(parent).Find(request.name, request.at)
	if err != nil {
		return nil, err
	}
	r, loaded := planner.roles[location]
	if loaded {
		return r, nil
	}
	if r, err = role.Load(planner.Files, location); err != nil {
		return nil, err
	}
	if planner.roles == nil {
		planner.roles = map[role.Location]*role.Role{}
	}
	if r.Collection == "" {
		if err := planner.tolerate(planner.Router.Plugins.Admit(r.Path)); err != nil {
			return nil, err
		}
	}
	planner.roles[location] = r
	return r, nil
}

func (u *RoleUse) collections() []string {
	if u.Collection == "" {
		return u.Collections
	}
	return append([]string{u.Collection}, u.Collections...)
}

func identify(r *role.Role, request roleRequest) RoleID {
	sorted := func(v any) string { return value.JSON(v, value.JSONStyle{SortKeys: true}) }
	return unique.Make(fmt.Sprintf("%q", []string{
		r.Path, r.Name, sorted(request.params), sorted(request.vars), sorted(request.item), fmt.Sprint(request.included),
		fmt.Sprint(value.Strings(request.keywords.Get("when")), value.Strings(request.keywords.Get("tags"))),
		request.tasksFrom, request.varsFrom, request.defaultsFrom, request.handlersFrom,
	}))
}

// withDependencies lists the role's dependencies, deepest first, and then the role.
func (u *RoleUse) withDependencies() []*RoleUse {
	var all []*RoleUse
	for _, dependency := range u.dependencies {
		all = append(all, dependency.withDependencies()...)
	}
	return append(all, u)
}

// inOrderOfVars is withDependencies without a direct dependency that an earlier one has already brought.
func (u *RoleUse) inOrderOfVars() []*RoleUse {
	var all []*RoleUse
	for _, dependency := range u.dependencies {
		if !slices.ContainsFunc(all, func(earlier *RoleUse) bool { return earlier.ID == dependency.ID }) {
			all = append(all, dependency.inOrderOfVars()...)
		}
	}
	return append(all, u)
}

// chain lists the roles that lead to this one, outermost first.
func (u *RoleUse) chain() []*RoleUse {
	if u.Parent == nil {
		return nil
	}
	return append(u.Parent.chain(), u.Parent)
}

// layers picks a dictionary of each role, without empty ones and keeping the last of equal ones.
func layers(uses []*RoleUse, pick func(*RoleUse) []*value.Dict) []*value.Dict {
	var picked []*value.Dict
	for _, use := range uses {
		for _, d := range pick(use) {
			if d.Len() > 0 {
				picked = append(slices.DeleteFunc(picked, func(old *value.Dict) bool { return old == d }), d)
			}
		}
	}
	return picked
}

func defaultsOf(u *RoleUse) []*value.Dict { return []*value.Dict{u.defaults} }
func varsOf(u *RoleUse) []*value.Dict     { return []*value.Dict{u.vars} }

// enter returns the context of a role's own tasks, given one that has the role's keywords.
func (c Context) enter(use *RoleUse) Context {
	all, chain, self := use.withDependencies(), use.chain(), []*RoleUse{use}
	c.Role, c.Collections = use, use.collections()
	if use.Collection == "" && c.Play.collection != "" { // a role beside a collection's playbook
		c.Collections = append([]string{c.Play.collection}, c.Collections...)
	}
	c.LeftOut = c.LeftOut || use.leftOut
	c.Teardown = cmp.Or(use.teardown, c.Teardown)
	c.Vars.RoleDefaults = layers(slices.Concat(all[:len(all)-1], chain, self), defaultsOf)
	c.Vars.RoleVars = slices.Concat(
		layers(chain, func(u *RoleUse) []*value.Dict { return []*value.Dict{u.request.vars, u.vars} }),
		layers(use.inOrderOfVars(), varsOf),
		layers(self, func(u *RoleUse) []*value.Dict { return []*value.Dict{u.request.vars} }),
	)
	c.Vars.RoleParams = layers(append(chain, use), func(u *RoleUse) []*value.Dict { return []*value.Dict{u.request.params} })
	collection := value.OrNone(use.Collection)
	magic := value.DictOf("role_name", use.Name, "role_path", use.Path, "role_uuid", fmt.Sprintf("%.16x", sha256.Sum256([]byte(use.ID.Value()))),
		"ansible_role_name", use.FullName(), "ansible_collection_name", collection)
	var names, paths []string
	for outer := use; outer != nil; outer = outer.Parent {
		if outer.IncludedBy != nil {
			names, paths = append(names, outer.IncludedBy.FullName()), append(paths, outer.IncludedBy.Path)
		}
	}
	if names != nil {
		magic.Update(value.DictOf("ansible_parent_role_names", names, "ansible_parent_role_paths", paths))
	}
	c.Vars.RoleMagic = magic
	return c
}

// roleTasks expands a role after its dependencies. Their handlers come file by file.
func (c Context) roleTasks(use *RoleUse, step *Step) (tasks []*Task, handlers [][]*Task, err error) {
	if c, err = c.inherit(use.request.keywords, nil); err != nil {
		return nil, nil, err
	}
	c.preferIncluders(use)
	step.Inherited = len(c.When)
	for _, dependency := range use.dependencies {
		more, files, err := c.roleTasks(dependency, &Step{Outer: step, What: "dependency " + dependency.FullName(), At: dependency.request.at})
		if err = c.Play.planner.tolerate(err); err != nil {
			return nil, nil, err
		}
		tasks, handlers = append(tasks, more...), append(handlers, files...)
	}
	inner := c.enter(use)
	file, err := inner.ownHandlers(use, step)
	if c.Play.planner.tolerate(diag.Locate(err, step.At)) != nil {
		return nil, nil, err
	} else if len(file) > 0 {
		handlers = append(handlers, file)
	}
	own, err := inner.ownTasks(use, step)
	if err != nil {
		return nil, handlers, err
	}
	end := &Task{
		Task: &playbook.Task{At: step.At}, Context: inner, Implicit: true,
		Module: routing.Module{Kind: routing.Flow, Traits: spec.EndsRole},
	}
	return append(append(tasks, own...), end), handlers, nil
}

// preferIncluders lets the keywords around an include or import win over a dependency's own.
func (c *Context) preferIncluders(use *RoleUse) {
	for use != nil && use.around == nil {
		use = use.Parent
	}
	if use == nil {
		return
	}
	for k, setting := range use.around {
		c.keywords[k] = cmp.Or(setting, c.keywords[k])
	}
}

func (c Context) ownTasks(use *RoleUse, step *Step) ([]*Task, error) {
	path, err := use.TaskFile("tasks", use.request.tasksFrom)
	if err != nil {
		return nil, err
	}
	var tasks []*Task
	if path != "" {
		if tasks, err = c.tasksFrom(path, step); err != nil {
			return nil, err
		}
	}
	entryPoint := cmp.Or(use.request.tasksFrom, "main")
	spec := use.ArgumentSpecs.Dict(entryPoint)
	if spec.Len() == 0 || !use.request.validate || !c.Play.planner.Level.RoleArgumentSpecs {
		return tasks, nil
	}
	name := "Validating arguments against arg spec '" + entryPoint + "'"
	if summary := spec.Text("short_description"); summary != "" {
		name += " - " + summary
	}
	c.Trail = step
	about := value.DictOf("type", "role", "name", use.Name, "argument_spec_name", entryPoint, "path", use.Path)
	validation, err := c.validation(name, spec, use.request.params, about, use.ArgumentSpecs.Pos(entryPoint))
	return append(validation, tasks...), err
}

func (c Context) ownHandlers(use *RoleUse, step *Step) ([]*Task, error) {
	path, err := use.TaskFile("handlers", use.request.handlersFrom)
	if err != nil || path == "" {
		return nil, err
	}
	c.Handler, c.LeftOut, c.Teardown = true, false, nil
	return c.tasksFrom(path, step)
}
