package cli

import (
	"github.com/gplay-project/gplay/internal/tools/reference"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const docUsage = `Usage: gplay doc [MODULE...]

Describes native modules, or lists them all.`

func docCommand(in *invocation, args []string) (int, error) {
	f := newFlagSet(docUsage)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	}
	if f.NArg() == 0 {
		views.ModuleList(in.console, reference.Families())
	}
	for i, name := range f.Args() {
		module, err := reference.Find(name)
		if err != nil {
			return 0, err
		}
		views.ModulePage(in.console, module, i > 0)
	}
	return 0, nil
}
