// Package system holds the modules that configure the kernel and the operating system.
package system

import "github.com/gplay-project/gplay/modules/internal/kit"

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{}
}
