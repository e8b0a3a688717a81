// Package network holds the modules that talk to other machines.
package network

import "github.com/gplay-project/gplay/modules/internal/kit"

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{getURLModule(), gitModule(), knownHostsModule(), uriModule(), waitForModule()}
}
