package expand

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Roster is the roles and handlers of a play. A dynamic include adds to it, so a run takes a copy.
type Roster struct {
	// Handlers holds the handlers file by file.
	Handlers [][]*Task

	planner     *Planner
	vars        *vars.Play // where public roles put their variables
	lastExposed RoleID
	ownHandlers int // how many of Handlers are not from imported or included roles
	// roleNames has an entry for each use of a role, and the other two have one for each name.
	roleNames          []any
	depNames, allNames []string
}

// Begin returns a copy for one batch of hosts, whose roles go into live; see vars.Manager.Enter.
func (r *Roster) Begin(live *vars.Play) *Roster {
	copied := *r
	copied.vars, copied.allNames = live, slices.Clone(r.allNames)
	copied.Handlers, copied.roleNames, copied.depNames = slices.Clip(r.Handlers), slices.Clip(r.roleNames), slices.Clip(r.depNames)
	live.HideIncludedRoles()
	copied.publishRoleNames()
	return &copied
}

// AllHandlers lists the handlers in the order of their definition.
func (r *Roster) AllHandlers() (handlers []*Task) {
	Walk(slices.Concat(r.Handlers...), func(t *Task) { handlers = append(handlers, t) })
	return handlers
}

// addOwnHandlers adds those of the roles keyword or of the play, which come before any imported role's.
func (r *Roster) addOwnHandlers(files ...[]*Task) {
	r.Handlers = slices.Insert(r.Handlers, r.ownHandlers, files...)
	r.ownHandlers += len(files)
}

// expose makes a role's variables visible throughout the play, over those of every role before it.
func (r *Roster) expose(use *RoleUse) {
	if r.lastExposed == use.ID {
		return
	}
	r.lastExposed = use.ID
	exported := layers(use.inOrderOfVars(), varsOf)
	if r.planner.Level.RoleEntryVarsLeak && use.request.vars.Len() > 0 {
		exported = append(exported, use.request.vars)
	}
	r.vars.Expose(r.planner.Files, layers(use.withDependencies(), defaultsOf), exported)
}

func (r *Roster) nameRole(use *RoleUse) {
	r.roleNames = append(r.roleNames, use.FullName())
	for _, role := range use.withDependencies() {
		name := role.FullName()
		if role != use && !slices.Contains(r.depNames, name) {
			r.depNames = append(r.depNames, name)
		}
		if i, found := slices.BinarySearch(r.allNames, name); !found {
			r.allNames = slices.Insert(r.allNames, i, name)
		}
	}
	r.publishRoleNames()
}

func (r *Roster) publishRoleNames() {
	uses := value.NewList(slices.Clip(r.roleNames)...) // no copy, as a loop may include thousands
	r.vars.SetMagic(value.DictOf(
		"ansible_play_role_names", uses, "role_names", uses,
		"ansible_dependent_role_names", r.depNames, "ansible_role_names", r.allNames,
	))
}
