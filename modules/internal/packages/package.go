package packages

import (
	"context"
	"slices"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/facts"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type packageArgs struct {
	Name  any    `arg:"name" doc:"The package, or a list of them, as the host's package manager spells them."`
	State string `arg:"state" doc:"present, absent, or any other state that the package manager's module knows."`
	Use   string `arg:"use,default=auto" doc:"The module that does the work, which gets all the other options. By default the variable ansible_package_use or the pkg_mgr fact decides."`
}

func packageModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.package", Summary: "Installs and removes packages with the host's own package manager.",
		Traits:    spec.Forwards | spec.InstallsPackages | spec.SelfContained | spec.Remembers,
		Imitation: spec.AsPackages,
	}, anyPackage)
}

// anyPackage runs when the controller does not know the package manager, and saves it the round trip of asking.
func anyPackage(ctx context.Context, t *kit.Task, _ *packageArgs) (kit.Result, error) {
	manager, native := "apt", Modules() // which, like any other, only remembers on a bare overlay
	if !t.Over.IsBare() {
		manager = facts.PackageManager(t)
	}
	if manager == "unknown" {
		return nil, kit.Failf("Could not detect a package manager. Try using the \"use\" option.")
	}
	i := slices.IndexFunc(native, func(m *kit.Module) bool {
		return m.Name == "ansible.builtin."+manager || m.Name == "community.general."+manager
	})
	if i < 0 {
		return kit.Result{wire.UseKey: manager}, nil // the action takes it from here
	}
	return t.Forward(ctx, native[i], t.Args.Clone().Drop("use")), nil
}
