// Package services holds the modules that manage services.
package services

import "github.com/gplay-project/gplay/modules/internal/kit"

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{}
}
