package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/reference"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const docUsage = `Usage: gplay doc [flags] [NAME...]

Describes modules, other plugins and roles, whether gplay's own or a collection's. It takes the flags of ansible-doc.
With no NAME and no flag, it lists the native modules.`

type docFlags struct {
	kind, entryPoint             string
	list, files, snippet, asJSON bool
	modulePaths, rolePaths       []string
}

func docCommand(in *invocation, args []string) (int, error) {
	f, d := newFlagSet(docUsage), &docFlags{kind: "module"}
	showVersion := f.Bool("version", false, "show the version and the compatibility level")
	f.CountP("verbose", "v", "has no effect here")
	f.choiceP(&d.kind, "type", "t", "look among those of `TYPE`: module, role, or a type of plugin such as lookup or filter",
		strings.Fields("become cache callback cliconf connection filter httpapi inventory lookup module netconf role shell strategy test vars")...)
	f.BoolVarP(&d.list, "list", "l", false, "list them with their summaries; a NAME is then a namespace or a collection")
	f.BoolVarP(&d.files, "list_files", "F", false, "list them with their files")
	f.BoolVarP(&d.snippet, "snippet", "s", false, "show a task, lookup or inventory source with every option, to fill in")
	f.BoolVarP(&d.asJSON, "json", "j", false, "write JSON")
	f.StringVarP(&d.entryPoint, "entry-point", "e", "", "describe only the role's entry point `NAME`")
	f.StringArrayVarP(&d.modulePaths, "module-path", "M", nil, "look for modules in `FOLDERS` first")
	f.StringArrayVarP(&d.rolePaths, "roles-path", "r", nil, "look for roles in `FOLDERS` first")
	addPlaybookDir(f, in.settings)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	}
	switch d.list = d.list || d.files; {
	case *showVersion:
		return 0, printVersion(in, in.settings.PlaybookDir)
	case f.NFlag()+f.NArg() == 0:
		views.ModuleList(in.console, reference.Families())
		return 0, nil
	case d.snippet && (d.list || d.asJSON):
		return 0, usageError("--snippet is not allowed with --list or --json")
	case d.snippet && d.kind != "module" && d.kind != "lookup" && d.kind != "inventory":
		return 0, optionsError("Snippets are only available for the following plugin types: inventory, lookup, module")
	case d.entryPoint != "" && (d.kind != "role" || d.list):
		return 0, usageError("--entry-point is only for describing a role")
	case !d.list && f.NArg() == 0:
		return 0, optionsError("Missing name(s), incorrect options passed for detailed documentation.")
	}
	library, err := d.open(in)
	if err != nil {
		return 0, err
	} else if d.list {
		d.printList(in, library, f.Args())
		return 0, nil
	}
	return 0, d.describe(in, library, f.Args())
}

func (d *docFlags) open(in *invocation) (*reference.Library, error) {
	s := in.settings
	base := loader.Resolve("", cmp.Or(s.PlaybookDir, "."))
	level, _, err := s.Level(base)
	if err != nil {
		return nil, err
	}
	s.Library = withFoldersFirst(s.Library, d.modulePaths)
	s.RolesPath = withFoldersFirst(append([]string{filepath.Join(base, "roles")}, s.RolesPath...), d.rolePaths)
	router := &routing.Router{Plugins: session.NewPlugins(s, level, base), Files: &loader.Loader{}, Level: level}
	router.Files.YAML.Level = level
	router.Plugins.AddRoot(base)
	return &reference.Library{Router: router, Settings: s, Warn: in.console.Warning}, nil
}

func (d *docFlags) printList(in *invocation, library *reference.Library, within []string) {
	listed := value.NewDict(0)
	if d.kind == "role" {
		listed = library.RoleSummaries(within)
	} else {
		for _, plugin := range library.List(d.kind, within, !d.files) {
			if listed.Set(plugin.Name, plugin.Summary); d.files {
				listed.Set(plugin.Name, cmp.Or(plugin.File, reference.BuiltIn))
			}
		}
	}
	if d.asJSON {
		views.Document(in.console, listed, "json")
	} else {
		views.PluginList(in.console, listed)
	}
}

func (d *docFlags) describe(in *invocation, library *reference.Library, names []string) error {
	document, pages := value.NewDict(len(names)), 0
	for _, name := range names {
		described, err := library.Describe(d.kind, name, d.entryPoint)
		if err != nil && diag.Of(err).Code == diag.UnknownModule && filepath.Base(in.argv[0]) == "ansible-doc" {
			in.console.Warning(&diag.Error{Msg: name + " was not found"})
			continue
		} else if err != nil {
			return err
		}
		document.Set(name, described.Data)
		for _, page := range described.Pages {
			if d.snippet {
				views.Snippet(in.console, d.kind, page)
			} else if !d.asJSON {
				views.ModulePage(in.console, page, pages > 0)
			}
			pages++
		}
	}
	if d.asJSON {
		views.Document(in.console, document, "json")
	}
	return nil
}
