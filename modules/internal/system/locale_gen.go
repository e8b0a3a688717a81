package system

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type localeGenArgs struct {
	Name  []string `arg:"name,required" doc:"Locales with their encodings, such as en_GB.UTF-8."`
	State string   `arg:"state,choices=absent|present,default=present" doc:"Whether they are compiled."`
}

func localeGenModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "community.general.locale_gen", Summary: "Compiles or removes locales, through /etc/locale.gen.",
		Returns: kit.WithToolKeys("name", "mechanism", "ubuntu_mode"),
	}, localeGen)
}

// plainLocale spells a locale as locale -a does: en_GB.UTF-8 is en_GB.utf8.
func plainLocale(name string) string {
	language, encoding, found := strings.Cut(name, ".")
	if !found {
		return name
	}
	return language + "." + strings.ToLower(strings.ReplaceAll(encoding, "-", ""))
}

func localeGen(ctx context.Context, t *kit.Task, args *localeGenArgs) (kit.Result, error) {
	const path = "/etc/locale.gen"
	config, err := t.ReadToEdit(ctx, path)
	if err != nil || !sys.Exists(path) {
		return nil, kit.Failf("%s cannot be read. Is the package \"locales\" installed?", path)
	}
	listing, err := t.MustTool(ctx, "locale", "-a")
	if err != nil {
		return nil, err
	}
	supported, _ := kit.ReadConfig("/usr/share/i18n/SUPPORTED")
	lines, present, changed := kit.Lines(config), args.State == "present", false
	var unknown []string
	for _, name := range args.Name {
		isEntry := func(line string) bool {
			words := strings.Fields(strings.TrimLeft(line, "#"))
			return len(words) == 2 && words[0] == name
		}
		compiled := slices.Contains(kit.Lines(listing), plainLocale(name))
		changed = changed || compiled != present
		if at := slices.IndexFunc(kit.Lines(supported), isEntry); at >= 0 && !slices.ContainsFunc(lines, isEntry) {
			lines = append(lines, kit.Lines(supported)[at])
		}
		unknown = kit.Argv(unknown).If(!compiled && !slices.ContainsFunc(lines, isEntry), name)
		for i, line := range lines {
			if isEntry(line) {
				lines[i] = kit.Pick(present, "", "# ") + strings.TrimLeft(line, "# ")
			}
		}
	}
	if len(unknown) > 0 {
		return nil, kit.Failf("The following locales you have entered are not available on your system: %s", strings.Join(unknown, ", "))
	}
	if changed && !t.Check {
		if err = t.WriteConfig(ctx, path, kit.JoinLines(lines)); err == nil {
			_, err = t.MustTool(ctx, "locale-gen")
		}
	}
	return kit.Result{"changed": changed, "name": args.Name, "mechanism": "glibc", "ubuntu_mode": false}, err
}
