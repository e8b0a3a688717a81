package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/eval/pybridge/core"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/galaxy"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// The actions of gplay galaxy that ask no server.

func (g *galaxyCall) warnOfMissing(paths []string) {
	for _, path := range paths {
		if !sys.IsDir(path) {
			g.console.Warning(&diag.Error{Msg: "- the configured path " + path + " does not exist."})
		}
	}
}

func (g *galaxyCall) listRoles() func() (int, error) {
	rolesPath := g.addRolesPath()
	return func() (int, error) {
		if g.NArg() > 1 {
			return 0, usageError("list takes one name at most")
		}
		only, roots := g.Arg(0), slices.DeleteFunc(rolesPath(), func(root string) bool { return !sys.IsDir(root) })
		for _, root := range roots {
			roles, err := galaxy.RolesIn(root, only)
			if err != nil {
				return 0, err
			} else if only != "" && len(roles) == 0 {
				continue
			}
			g.console.Println(console.Plain, "# "+root)
			for _, role := range roles {
				g.console.Println(console.Plain, "- "+role.Name+", "+cmp.Or(role.Version, "(unknown version)"))
			}
			if only != "" {
				return 0, nil
			}
		}
		if g.warnOfMissing(rolesPath()); len(roots) == 0 {
			return 0, errNoPath
		} else if only != "" {
			g.console.Warning(&diag.Error{Msg: "- the role " + only + " was not found"})
		}
		return 0, nil
	}
}

func (g *galaxyCall) removeRoles() func() (int, error) {
	rolesPath := g.addRolesPath()
	return func() (int, error) {
		if g.NArg() == 0 {
			return 0, usageError("remove needs the name of a role")
		} else if len(rolesPath()) == 0 {
			return 0, errNoPath
		}
		return 0, g.tool.RemoveRoles(rolesPath()[0], g.Args())
	}
}

func (g *galaxyCall) listCollections() func() (int, error) {
	paths, format := g.addPaths("collections-path", "look in `FOLDER` as well as in collections_path"), "human"
	g.choice(&format, "format", "print as `human|json|yaml`", "human", "json", "yaml")
	return func() (int, error) {
		if g.NArg() > 1 {
			return 0, usageError("list takes one name at most")
		} else if g.NArg() == 1 && !requirements.IsCollectionName(g.Arg(0)) {
			return 0, fmt.Errorf("'%s' is not a collection's name, which is namespace.collection", g.Arg(0))
		}
		byRoot := map[string][]*galaxy.InstalledCollection{}
		for _, root := range g.tool.CollectionRoots(paths()...) {
			if found := g.tool.CollectionsIn(root, g.Arg(0)); len(found) > 0 {
				byRoot[root] = found
			}
		}
		g.warnOfMissing(paths())
		if format == "human" {
			g.printCollections(byRoot)
			return 0, nil
		}
		listing := value.NewDict(0)
		for _, root := range slices.Sorted(maps.Keys(byRoot)) {
			listing.Set(root, value.NewDict(0))
			for _, c := range byRoot[root] {
				listing.Dict(root).Set(c.Name, value.DictOf("version", c.Version))
			}
		}
		text := value.JSON(listing, value.JSONStyle{ASCII: true})
		if format == "yaml" {
			text = strings.TrimSuffix(yaml.Dump(listing, yaml.Style{}), "\n")
		}
		g.console.Println(console.Plain, text)
		return 0, nil
	}
}

func (g *galaxyCall) printCollections(byRoot map[string][]*galaxy.InstalledCollection) {
	nameWidth, versionWidth := 0, 0
	for _, c := range slices.Concat(slices.Collect(maps.Values(byRoot))...) {
		nameWidth, versionWidth = max(nameWidth, len(c.Name), len("Collection")), max(versionWidth, len(c.Version), len("Version"))
	}
	row := func(name, version string) {
		g.console.Println(console.Plain, fmt.Sprintf("%-*s %-*s", nameWidth, name, versionWidth, version))
	}
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		g.console.Println(console.Plain, "\n# "+root)
		row("Collection", "Version")
		row(strings.Repeat("-", nameWidth), strings.Repeat("-", versionWidth))
		for _, c := range byRoot[root] {
			row(c.Name, c.Version)
		}
	}
}

func (g *galaxyCall) build() func() (int, error) {
	output := g.String("output-path", ".", "write the archive into `FOLDER`")
	force := g.BoolP("force", "f", false, "replace an archive that is there")
	return func() (int, error) {
		folders := g.Args()
		if len(folders) == 0 {
			folders = []string{"."}
		}
		for _, folder := range folders {
			if err := g.tool.Build(g.absolute(folder), g.absolute(*output), *force); err != nil {
				return 0, err
			}
		}
		return 0, nil
	}
}

func (g *galaxyCall) scaffold() func() (int, error) {
	s, skeleton := galaxy.Scaffold{IsCollection: g.kind == collectionKind}, &g.options.Galaxy.RoleSkeleton
	roleType := "default"
	if s.IsCollection {
		skeleton = &g.options.Galaxy.CollectionSkeleton
	} else {
		g.Bool("offline", false, "has no effect, as init asks no server")
		g.StringVar(&roleType, "type", roleType, "set role_type in a skeleton to `TYPE`")
	}
	g.StringVar(&s.Parent, "init-path", ".", "make it in `FOLDER`")
	g.Func(g.kind+"-skeleton", "copy `FOLDER`, and render its .j2 files", func(path string) error {
		*skeleton = g.absolute(path)
		return nil
	})
	g.BoolVarP(&s.Force, "force", "f", false, "delete what is in its folder, if that exists")
	extraVars := g.StringArrayP("extra-vars", "e", nil, "set `VARS` for the skeleton, as key=value, YAML, JSON or @FILE")
	return func() (int, error) {
		if g.NArg() != 1 {
			return 0, usageError("init takes one name")
		} else if roleType != "default" && *skeleton == "" {
			return 0, usageError("gplay has no skeleton for --type " + roleType).WithHint("Give one with --role-skeleton.")
		}
		settings := new(*g.settings)
		settings.Inventory, settings.UnparsedWarning, settings.UnparsedFails, settings.AskVaultPass = nil, false, false, false
		p, err := session.Open(session.Options{Settings: settings, ExtraVars: *extraVars, Warn: g.console.Warning})
		if err != nil {
			return 0, err
		}
		g.opened, s.Name, s.Level = p, g.Arg(0), core.Line(p.Level)
		s.Render = func(text, path string, variables *value.Dict) (string, error) {
			variables = p.Files.Combine(variables, value.DictOf("role_type", roleType))
			scope := p.Vars.Detached(p.BaseDir, "localhost", p.Files.Combine(variables, p.Vars.Extra))
			return p.Engine.RenderText(text, diag.Pos{File: path, Line: 1}, []string{filepath.Dir(path)}, nil, scope)
		}
		return 0, g.tool.Init(s)
	}
}
