package state

import (
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/run/action"
)

// Join carries out add_host and group_by, in one change to the inventory.
type Join struct {
	Memberships []*action.Membership
	At          diag.Pos
}

func (c Join) apply(r *Run) {
	for _, m := range c.Memberships {
		r.vars.TaintInventory(m.Host, m.Vars.Names(), m.Taint)
	}
	r.joined = append(r.joined, c.Memberships...)
	r.added = append(r.added, r.enrol(c.Memberships, c.At)...)
}

// Added lists the hosts that add_host has made, in order.
func (r *Run) Added() []string { return r.added }

// InventoryChanges counts the times that the inventory has been changed or read again.
func (r *Run) InventoryChanges() int { return r.changes }

// RefreshedAt is what InventoryChanges was once the inventory had last been read again, or zero.
func (r *Run) RefreshedAt() int { return r.refreshedAt }

// Refresh reads the inventory again. What add_host and group_by did outlasts that.
type Refresh struct{ At diag.Pos }

func (c Refresh) apply(r *Run) {
	r.Apply(Abort{r.inventory.Reload()})
	r.enrol(r.joined, c.At)
	r.refreshedAt = r.changes
}

func (r *Run) enrol(memberships []*action.Membership, at diag.Pos) (added []string) {
	r.changes++
	defer r.vars.InventoryChanged()
	r.Apply(Abort{r.inventory.Change(func(inv *inventory.Builder) error {
		for _, m := range memberships {
			host, isNew := inv.Implicit(m.Host), !inv.HasHost(m.Host)
			if host == nil && m.Parents != nil && isNew {
				continue // a refresh has removed it
			}
			if host == nil || m.Parents == nil { // add_host lists a host; group_by only places one
				if host = inv.Host(m.Host); isNew {
					added = append(added, m.Host)
					inv.Join(inv.Group("all"), host) // directly, so it is listed before the hosts of the groups below
				}
			}
			inv.SetHostVars(host, m.Vars)
			for _, name := range m.Groups {
				inv.Join(inv.Group(name), host)
				for _, parent := range m.Parents {
					if err := inv.Nest(inv.Group(parent), inv.Group(name), at); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})})
	return added
}
