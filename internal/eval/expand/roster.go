package expand

import (
	"maps"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Roster is the roles and handlers of a play. A dynamic include adds to it, so a run takes a copy.
type Roster struct {
	// Handlers holds the handlers file by file.
	Handlers [][]*Task

	planner             *Planner
	vars                *vars.Play // where public roles put their variables
	exposed, named      map[RoleID]bool
	ownHandlers         int // how many of Handlers are not from imported or included roles
	roleNames, depNames []string
}

// Begin returns a copy for one batch of hosts, whose roles go into live; see vars.Manager.Enter.
func (r *Roster) Begin(live *vars.Play) *Roster {
	copied := *r
	copied.vars, copied.exposed, copied.named = live, maps.Clone(r.exposed), maps.Clone(r.named)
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
func (r *Roster) addOwnHandlers(handlers []*Task) {
	r.Handlers = slices.Insert(r.Handlers, r.ownHandlers, handlers)
	r.ownHandlers++
}

// expose makes a role's variables visible throughout the play.
func (r *Roster) expose(use *RoleUse) {
	if r.exposed[use.ID] {
		return
	}
	r.exposed[use.ID] = true
	all := use.withDependencies()
	exported := layers(all, varsOf)
	if r.planner.Level.RoleEntryVarsLeak && use.request.vars.Len() > 0 {
		exported = append(exported, use.request.vars)
	}
	r.vars.Expose(r.planner.Files, layers(all, defaultsOf), exported)
}

func (r *Roster) nameRole(use *RoleUse) {
	if r.named[use.ID] {
		return
	}
	r.named[use.ID], r.roleNames = true, append(r.roleNames, use.FullName())
	all := use.withDependencies()
	for _, dependency := range all[:len(all)-1] {
		if !slices.Contains(r.depNames, dependency.FullName()) {
			r.depNames = append(r.depNames, dependency.FullName())
		}
	}
	r.publishRoleNames()
}

func (r *Roster) publishRoleNames() {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.roleNames, r.depNames))))
	r.vars.SetMagic(value.DictOf(
		"ansible_play_role_names", r.roleNames, "role_names", r.roleNames,
		"ansible_dependent_role_names", r.depNames, "ansible_role_names", all,
	))
}
