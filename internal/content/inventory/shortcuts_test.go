package inventory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShortcutsLeadEachHostToItsOwn(t *testing.T) {
	var shortcuts Shortcuts[string]
	searches := 0
	find := func(name string) *string {
		searches++
		return &name
	}
	far, near, ofAnotherInventory := &Host{Name: "far", number: 90}, &Host{Name: "near", number: 1}, &Host{Name: "other", number: 1}
	for range 3 {
		for _, host := range []*Host{far, near, ofAnotherInventory} {
			assert.Equal(t, host.Name, *shortcuts.Get(host, find))
		}
	}
	assert.Equal(t, 1+1+3, searches)
}
