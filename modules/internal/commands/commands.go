// Package commands holds the modules that run programs.
package commands

import "github.com/gplay-project/gplay/modules/internal/kit"

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{commandModule(), shellModule(), pingModule(), scriptModule(), asyncStatusModule()}
}
