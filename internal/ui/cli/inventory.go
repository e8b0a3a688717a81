package cli

import (
	"cmp"
	"io"
	"os"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const inventoryUsage = `Usage: gplay inventory [flags] --list | --host HOST | --graph [GROUP]

Shows the inventory as gplay reads it. It takes the flags of ansible-inventory.`

func inventoryCommand(in *invocation, args []string) (int, error) {
	f, s := newFlagSet(inventoryUsage), in.settings
	list := f.Bool("list", false, "show every group and host, as an inventory script would")
	host := f.String("host", "", "show the variables of `HOST`")
	graph := f.Bool("graph", false, "draw the groups and hosts as a tree")
	asYAML := f.BoolP("yaml", "y", false, "write YAML in place of JSON")
	asTOML := f.Bool("toml", false, "is not implemented, and is refused")
	withVars := f.Bool("vars", false, "add variables to the graph")
	f.BoolVar(&s.InventoryExport, "export", s.InventoryExport, "leave variables on the groups that set them")
	file := f.String("output", "", "write to `FILE`")
	showVersion := f.Bool("version", false, "show the version and the compatibility level")
	addPlaybookDir(f, s)
	var content contentFlags
	content.add(f, s)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	}
	switch {
	case *showVersion:
		return 0, printVersion(in, s.PlaybookDir)
	case *asTOML:
		return 0, &diag.Error{Kind: diag.Options, Msg: "gplay does not implement --toml", Hint: "Use --yaml, or the default JSON."}
	case f.NArg() > 1:
		return 0, usageError("unrecognized argument: " + f.Arg(1))
	case !*list && !*graph && *host == "":
		return 0, &diag.Error{Kind: diag.Options, Msg: "No action selected, at least one of --host, --graph or --list needs to be specified."}
	case *list && *graph || *host != "" && (*list || *graph):
		return 0, &diag.Error{Kind: diag.Options, Msg: "Conflicting options used, only one of --host, --graph or --list can be used at the same time."}
	}
	p, err := content.open(in, session.Options{BaseDir: cmp.Or(s.PlaybookDir, ".")})
	if err != nil {
		return 0, err
	}
	listing := &views.InventoryListing{Session: p, YAML: *asYAML}
	var text string
	switch {
	case *list:
		text, err = listing.List()
	case *graph:
		text, err = listing.Graph(cmp.Or(f.Arg(0), "all"), *withVars)
	default:
		var hosts []*inventory.Host
		if hosts, err = p.Inventory.Select(inventory.SplitPattern(*host)); err == nil && len(hosts) != 1 {
			err = &diag.Error{Kind: diag.Options, Msg: "You must pass a single valid host to --host parameter"}
		} else if err == nil {
			text, err = listing.Host(hosts[0])
		}
	}
	if err != nil {
		return 0, err
	} else if *file != "" {
		return 0, os.WriteFile(*file, []byte(text), 0o666)
	}
	_, err = io.WriteString(in.console, console.Inert(text))
	return 0, err
}
