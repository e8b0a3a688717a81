// Package modules is the catalogue of the modules that gplay runs natively on a host.
//
// Only Names is meant for other programs. The rest takes gplay's internal types and may change.
package modules

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/accounts"
	"github.com/gplay-project/gplay/modules/internal/commands"
	"github.com/gplay-project/gplay/modules/internal/facts"
	"github.com/gplay-project/gplay/modules/internal/files"
	"github.com/gplay-project/gplay/modules/internal/kit"
	"github.com/gplay-project/gplay/modules/internal/network"
	"github.com/gplay-project/gplay/modules/internal/packages"
	"github.com/gplay-project/gplay/modules/internal/services"
	"github.com/gplay-project/gplay/modules/internal/system"
)

var families = sync.OnceValue(func() map[string][]*kit.Module {
	return map[string][]*kit.Module{
		"accounts": accounts.Modules(),
		"commands": commands.Modules(),
		"facts":    facts.Modules(),
		"files":    files.Modules(),
		"network":  network.Modules(),
		"packages": packages.Modules(),
		"services": services.Modules(),
		"system":   system.Modules(),
	}
})

var catalogue = sync.OnceValue(func() map[string]*kit.Module {
	byName := map[string]*kit.Module{}
	for _, module := range slices.Concat(slices.Collect(maps.Values(families()))...) {
		for _, name := range append([]string{module.Name}, module.Aliases...) {
			byName[name] = module
			byName[spec.ShortName(name)] = module
		}
	}
	return byName
})

// Names returns the fully qualified name of every native module, sorted.
func Names() []string {
	var names []string
	for name, module := range catalogue() {
		if name == module.Name {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Families returns the descriptions of the modules, by the family that the reference lists them under.
func Families() map[string][]*spec.Spec {
	specs := map[string][]*spec.Spec{}
	for family, members := range families() {
		for _, module := range members {
			specs[family] = append(specs[family], module.Spec)
		}
	}
	return specs
}

// Find returns the description of the module with a short or fully qualified name, or nil.
func Find(name string) *spec.Spec {
	if module := catalogue()[name]; module != nil {
		return module.Spec
	}
	return nil
}

// Has reports whether a call is of a native module with any of the traits.
func Has(call *wire.Call, traits spec.Trait) bool {
	module := catalogue()[call.Module]
	return call.Foreign == nil && module != nil && module.Traits.Has(traits)
}

// Run executes a call of a native module in this process.
func Run(ctx context.Context, call *wire.Call) *value.Dict { return RunOver(ctx, nil, call) }

// RunOver is Run in a view of an overlay, where the module changes nothing but that. See spec.Overlaid.
func RunOver(ctx context.Context, view *overlay.View, call *wire.Call) *value.Dict {
	module := catalogue()[call.Module]
	if module == nil {
		return value.DictOf("failed", true, "msg", "gplay has no native module named "+call.Module)
	}
	return module.Run(ctx, kit.NewTaskOver(view, call))
}
