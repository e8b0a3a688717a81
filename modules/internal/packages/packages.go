// Package packages holds the modules that manage packages and their repositories.
package packages

import "github.com/gplay-project/gplay/modules/internal/kit"

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{}
}
