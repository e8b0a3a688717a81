package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Version is this release of gplay.
const Version = "0.1.0"

func commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value[:min(len(setting.Value), 12)]
			}
		}
		return info.Main.Version
	}
	return "unknown"
}

const versionUsage = `Usage: gplay version

Shows the version, and the compatibility level of the project in this folder.`

func versionCommand(in *invocation, args []string) (int, error) {
	f := newFlagSet(versionUsage)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if f.NArg() > 0 {
		return 0, usageError("unrecognized argument: " + f.Arg(0))
	}
	return 0, printVersion(in, ".")
}

func printVersion(in *invocation, folder string) error {
	level, pin, err := in.settings.Level(folder)
	if err == nil {
		in.console.Println(console.Plain, versionText(in, level, pin, session.NewPlugins(in.settings, level, loader.Resolve("", folder)).Ansible))
	}
	return err
}

// printPreamble says what Ansible says first when it is verbose.
func printPreamble(in *invocation, p *session.Session) {
	s := in.settings
	if s.Verbosity > 1 {
		in.console.Println(console.Blue, versionText(in, p.Level, p.Pin, p.Router.Plugins.Ansible))
	}
	if s.Verbosity > 0 && s.File != "" {
		in.console.Println(console.Blue, "Using "+s.File+" as config file")
	} else if s.Verbosity > 0 {
		in.console.Println(console.Blue, "No config file found; using defaults")
	}
}

// versionText starts as ansible-playbook's does, since scripts look for "[core X.Y.Z]" there.
func versionText(in *invocation, level compat.Level, pin string, ansible *routing.Install) string {
	reason := "the default"
	if pin != "" {
		reason = "pinned by " + console.Relative(pin)
	} else if !level.Unpinned {
		reason = "as asked"
	}
	name := "gplay"
	if link := filepath.Base(in.argv[0]); strings.HasPrefix(link, "ansible") {
		name = link
	}
	modules, plugins := ansible.Describe()
	return fmt.Sprintf(
		"%s [core %s]\n  version = %s\n  commit = %s\n  compatibility level = %s (%s)\n  config file = %s\n"+
			"  ansible-core for modules = %s\n  ansible-core for plugins = %s\n  built with = %s %s/%s",
		name, level, Version, commit(), level, reason, cmp.Or(in.settings.File, "None"), modules, plugins, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
