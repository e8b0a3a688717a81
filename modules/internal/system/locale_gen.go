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
	missing, err := missingLocales(ctx, t, args.Name)
	if err != nil {
		return nil, err
	}
	supported, _ := kit.ReadConfig("/usr/share/i18n/SUPPORTED")
	known := kit.Lines(supported + config)
	if unknown := slices.DeleteFunc(slices.Clone(missing), func(name string) bool { return slices.ContainsFunc(known, isLocaleEntry(name)) }); len(unknown) > 0 {
		return nil, kit.Failf("The following locales you have entered are not available on your system: %s", strings.Join(unknown, ", "))
	}
	// As in Ansible, a list counts as present only as a whole.
	present, wasPresent := args.State == "present", len(missing) == 0
	result := kit.Result{"changed": present != wasPresent, "name": args.Name, "mechanism": "glibc", "ubuntu_mode": false}
	if present == wasPresent || t.Check {
		return result, nil
	}
	config = switchLocales(config, args.Name, present)
	for _, name := range missing {
		if isEntry := isLocaleEntry(name); !slices.ContainsFunc(kit.Lines(config), isEntry) {
			config = kit.JoinLines(append(kit.Lines(config), known[slices.IndexFunc(known, isEntry)]))
		}
	}
	if err := t.WriteConfig(ctx, path, config); err != nil {
		return nil, err
	}
	if _, err := t.MustTool(ctx, "locale-gen"); err != nil {
		return nil, err
	}
	missing, err = missingLocales(ctx, t, args.Name)
	result["changed"] = present || len(missing) > 0 // C.UTF-8 cannot be removed
	return result, err
}

func missingLocales(ctx context.Context, t *kit.Task, names []string) ([]string, error) {
	listing, err := t.MustTool(ctx, "locale", "-a")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(kit.Lines(listing), plainLocale(name)) }), err
}

// isLocaleEntry returns the test for a locale's line, which may be commented out.
func isLocaleEntry(name string) func(line string) bool {
	return func(line string) bool {
		words := strings.Fields(strings.TrimLeft(line, "#"))
		return len(words) == 2 && words[0] == name
	}
}

// switchLocales comments the locales' lines in or out.
func switchLocales(config string, names []string, on bool) string {
	lines := strings.Split(unixText(config), "\n")
	for i, line := range lines {
		if slices.ContainsFunc(names, func(name string) bool { return isLocaleEntry(name)(line) }) {
			lines[i] = kit.Pick(on, "", "# ") + strings.TrimLeft(line, "# ")
		}
	}
	return strings.Join(lines, "\n")
}
