package packages

import (
	"context"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

type dpkgSelectionsArgs struct {
	Name      string `arg:"name,required" doc:"The package."`
	Selection string `arg:"selection,required,choices=install|hold|deinstall|purge" doc:"What dpkg is to do with it; hold keeps its version."`
}

func dpkgSelectionsModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.dpkg_selections", Summary: "Holds or releases a Debian package, without installing or removing it.",
		Managers: aptOnly,
		Returns:  kit.WithToolKeys("before", "after"),
	}, dpkgSelections)
}

func dpkgSelections(ctx context.Context, t *kit.Task, args *dpkgSelectionsArgs) (kit.Result, error) {
	db, err := readDpkg()
	if err != nil {
		return nil, err
	}
	current, _ := db[args.Name].status()
	if current == "" {
		return nil, kit.Failf("Failed to find package '%s' to perform selection '%s'.", args.Name, args.Selection)
	}
	if current != args.Selection && !t.Check {
		if _, err := t.MustFeedTool(ctx, args.Name+" "+args.Selection+"\n", "dpkg", "--set-selections"); err != nil {
			return nil, err
		}
	}
	return kit.Result{"changed": current != args.Selection, "before": current, "after": args.Selection}, nil
}
