package state

import (
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
)

// AddExtraVars lays variables over the extra vars.
type AddExtraVars struct{ Vars *value.Dict }

func (c AddExtraVars) apply(r *Run) { r.vars.AddExtra(c.Vars) }

// AddPlayVars lays variables over those of the play that is running.
type AddPlayVars struct{ Vars *value.Dict }

func (c AddPlayVars) apply(r *Run) { r.vars.AddToPlay(c.Vars) }

// AddInventoryVars lays variables over those that the inventory's sources give a host or a group.
type AddInventoryVars struct {
	Owner  string
	IsHost bool
	Vars   *value.Dict
}

func (c AddInventoryVars) apply(r *Run) {
	defer r.vars.InventoryChanged()
	r.Apply(Abort{r.inventory.Change(func(inv *inventory.Builder) error {
		if !c.IsHost {
			return inv.SetGroupVars(inv.Group(c.Owner), c.Vars)
		} else if inv.HasHost(c.Owner) {
			inv.SetHostVars(inv.Host(c.Owner), c.Vars)
		}
		return nil
	})})
}
