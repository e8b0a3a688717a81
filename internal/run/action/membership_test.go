package action

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
)

type emptyInventory struct{ Controller }

func (emptyInventory) Environment() *Environment {
	return &Environment{Inventory: &inventory.Inventory{}}
}

func TestAddHostRanksTheSpellingsOfGroups(t *testing.T) {
	for want, args := range map[string]*value.Dict{
		"a": value.DictOf("name", "h", "groupname", "a", "groups", "b", "group", "c"),
		"b": value.DictOf("name", "h", "groups", "b", "group", "c"),
		"c": value.DictOf("name", "h", "group", "c"),
	} {
		task := &Task{Args: args, Controller: emptyInventory{}, Effects: &Effects{}}
		_, err := addHostAction().Run(t.Context(), task)
		require.NoError(t, err)
		assert.Equal(t, []string{want}, task.Effects.Membership.Groups)
	}
}
