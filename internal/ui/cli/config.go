package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const configUsage = `Usage: gplay config ACTION [flags] [PLUGIN...]

Shows the settings. It takes the flags of ansible-config. The actions are:
  dump      each setting's value, and where that comes from
  list      each setting's type, default, keys and variables
  view      the ansible.cfg that is read
  init      an ansible.cfg that has the defaults
  validate  the keys that set nothing`

// configFormats has the formats of each action, its default first.
var configFormats = map[string][]string{
	"dump": {"display", "json", "yaml"}, "list": {"yaml", "json"}, "init": {"ini", "env", "vars"}, "validate": {"ini", "env"}, "view": {""},
}

func configCommand(in *invocation, args []string) (int, error) {
	f, kind := newFlagSet(configUsage), "base"
	showVersion := f.Bool("version", false, "show the version and the compatibility level")
	f.CountP("verbose", "v", "has no effect here")
	file := f.StringP("config", "c", "", "read `FILE` in place of the usual ansible.cfg")
	f.choiceP(&kind, "type", "t", "show the settings of `TYPE`: base, all, or a type of plugin such as connection",
		strings.Fields("all base become cache callback cliconf connection httpapi inventory lookup netconf shell vars")...)
	format := f.StringP("format", "f", "", "use `FORMAT`: display, json or yaml; for init and validate, ini, env or vars")
	onlyChanged := f.Bool("only-changed", false, "dump: leave out what has its default")
	f.alias("changed-only", "only-changed")
	disabled := f.Bool("disabled", false, "init: make every line a comment")
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if *showVersion {
		return 0, printVersion(in, ".")
	}
	action := f.Arg(0)
	formats, known := configFormats[action]
	switch {
	case !known:
		return 0, usageError("choose an action from dump, init, list, validate, view")
	case *format != "" && !slices.Contains(formats, *format):
		return 0, usageError(action + " has no format '" + *format + "'")
	case *onlyChanged && action != "dump":
		return 0, usageError(action + " does not take --only-changed")
	case *disabled && action != "init":
		return 0, usageError(action + " does not take --disabled")
	}
	*format = cmp.Or(*format, formats[0])
	entries, err := chooseSettings(kind, f.Args()[1:])
	s := in.settings
	if err == nil && *file != "" {
		s, err = config.LoadFile(loader.Resolve("", *file), os.Environ(), in.console.Warning)
	}
	if err != nil {
		return 0, err
	}
	switch action {
	case "dump":
		s.ApplyStrict()
		dump := views.SettingsDump{Settings: s, OnlyChanged: *onlyChanged, Format: *format, Typed: kind == "all"}
		if dump.Level, _, err = s.Level("."); err == nil {
			err = dump.Print(in.console, entries)
		}
	case "list":
		views.Document(in.console, views.SettingsList(entries), *format)
	case "init":
		in.console.Println(console.Plain, views.SettingsTemplate(entries, *format, *disabled))
	case "view":
		err = viewConfig(in.console, s.File)
	default:
		return validateConfig(in.console, s, *format), nil
	}
	return 0, err
}

// chooseSettings returns those of a type, and of some of its plugins if any are named.
func chooseSettings(kind string, plugins []string) ([]config.Entry, error) {
	entries := slices.DeleteFunc(config.Entries(), func(e config.Entry) bool { return kind != "all" && cmp.Or(e.PluginType, "base") != kind })
	if len(entries) == 0 {
		return nil, optionsError("gplay does not list the options of " + kind + " plugins")
	} else if len(plugins) == 0 {
		return entries, nil
	}
	var chosen []config.Entry
	for _, name := range plugins {
		own := slices.DeleteFunc(slices.Clone(entries), func(e config.Entry) bool { return e.PluginName != playbook.ShortName(name) })
		if chosen = append(chosen, own...); len(own) == 0 {
			return nil, optionsError("gplay does not list the options of a plugin '" + name + "' under --type " + kind)
		}
	}
	return chosen, nil
}

func viewConfig(c *console.Console, path string) error {
	if path == "" {
		return optionsError("Invalid or no config file was supplied")
	}
	text, err := sys.ReadInput(context.Background(), path)
	if err == nil {
		c.Println(console.Plain, strings.TrimRight(string(text), "\r\n"))
	}
	return err
}

func validateConfig(c *console.Console, s *config.Settings, format string) (status int) {
	problems := s.UnknownKeys()
	if format == "env" {
		problems = s.UnknownVariables()
	}
	for _, problem := range problems {
		c.Fatal(problem)
	}
	if len(problems) > 0 {
		return 1
	}
	c.Println(console.Plain, "All configurations seem valid!")
	return 0
}
