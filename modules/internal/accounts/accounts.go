// Package accounts holds the modules that manage users, groups and their keys.
package accounts

import (
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{authorizedKeyModule(), groupModule(), userModule()}
}
