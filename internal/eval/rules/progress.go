package rules

import (
	"slices"

	"github.com/gplay-project/gplay/internal/eval/expand"
)

// Progress is how far one host is in a play: the roles that have run, and the handlers that it is owed.
type Progress struct {
	notifications []string
	notified      map[*expand.Task]bool
	ran, done     map[expand.RoleID]bool
	leaving       *expand.RoleUse // by meta: end_role
}

func mark[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}

// Passes reports whether the host passes a task by, as its role has run already or has been ended.
func (p *Progress) Passes(t *expand.Task) bool {
	return !t.Handler && t.Role != nil && (p.leaving != nil || p.Repeats(t.Role))
}

// Repeats reports whether a role would run a second time, and is not allowed to.
func (p *Progress) Repeats(role *expand.RoleUse) bool {
	return !role.AllowDuplicates && p.done[role.ID]
}

// Ran records a task that was not skipped. A role all of whose tasks were skipped has not run.
func (p *Progress) Ran(t *expand.Task) {
	if t.Role != nil && !t.LeftOut {
		mark(&p.ran, t.Role.ID)
	}
}

// Leave passes by the rest of a role.
func (p *Progress) Leave(role *expand.RoleUse) { p.leaving = role }

// Finish records the end of a role.
func (p *Progress) Finish(role *expand.RoleUse) {
	if p.leaving == role {
		p.leaving = nil
	}
	if p.ran[role.ID] {
		mark(&p.done, role.ID)
	}
}

// Notify saves a notification for the next flush, and reports whether it is new.
func (p *Progress) Notify(notification string) bool {
	if slices.Contains(p.notifications, notification) {
		return false
	}
	p.notifications = append(p.notifications, notification)
	return true
}

// OwesHandlers reports whether a flush would run any.
func (p *Progress) OwesHandlers() bool { return len(p.notifications)+len(p.notified) > 0 }
