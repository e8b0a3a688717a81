// Package facts holds the modules that describe a host.
package facts

import (
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{setupModule(), getentModule(), mountFactsModule()}
}
