package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/gplay-project/gplay/internal/output"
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

// printVersion starts as ansible-playbook's does, since scripts look for "[core X.Y.Z]" there.
func printVersion(in *invocation, folder string) error {
	level, pin, err := in.settings.Level(folder)
	if err != nil {
		return err
	}
	reason := "the default"
	if pin != "" {
		reason = "pinned by " + output.Relative(pin)
	} else if !level.Unpinned {
		reason = "as asked"
	}
	in.console.Println(output.Plain, fmt.Sprintf(
		"gplay [core %s]\n  version = %s\n  commit = %s\n  compatibility level = %s (%s)\n  config file = %s\n  built with = %s %s/%s",
		level, Version, commit(), level, reason, cmp.Or(in.settings.File, "None"), runtime.Version(), runtime.GOOS, runtime.GOARCH))
	return nil
}
