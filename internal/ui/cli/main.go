// Package cli reads the command line and wires the other packages together.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const statusInternalError = 250

// invocation is one use of the program.
type invocation struct {
	argv     []string // as typed, the program's name first
	settings *config.Settings
	console  *console.Console
	opened   *session.Session // nil until a command opens one
}

// Main runs the program and returns its exit status.
func Main(argv []string) (status int) {
	tuneCollector()
	defer profileCPU()()
	in := &invocation{argv: argv}
	var warnings []*diag.Error
	settings, err := config.Load(os.Environ(), func(w *diag.Error) { warnings = append(warnings, w) })
	if in.settings = settings; err != nil {
		in.settings = config.Defaults()
	}
	in.console = console.New(os.Stdout, os.Stderr, consoleSettings(argv, in.settings))
	defer func() { in.console.Flush() }() // a resume may replace it
	defer func() {
		if in.opened != nil {
			in.opened.Close()
		}
	}()
	defer func() {
		if fault := recover(); fault != nil {
			status = in.internalError(fault)
		}
	}()
	for _, warning := range warnings {
		in.console.Warning(warning)
	}
	if err == nil {
		run, args := choose(argv)
		status, err = run(in, args)
	}
	if err == nil || errors.As(err, new(helpShown)) {
		if err = in.console.Finish(); err != nil {
			in.console.Fatal(err)
			return cmp.Or(status, diag.ExitStatus(err))
		}
		return status
	}
	in.console.AnsiblePlaces = in.settings.Strict
	in.console.Fatal(err)
	return diag.ExitStatus(err)
}

func (in *invocation) internalError(fault any) int {
	text := fmt.Sprintf("ERROR! gplay has a bug: %v\nRun it again with -vvv for the details to report.", fault)
	if in.settings.Verbosity >= 3 {
		text += "\n" + string(debug.Stack())
	}
	in.console.Errorln(console.Red, in.console.Hide(text))
	return statusInternalError
}
