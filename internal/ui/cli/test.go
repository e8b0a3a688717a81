package cli

import (
	"context"
	"fmt"
	"os"
	"regexp"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/roletest"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const testUsage = `Usage: gplay test [flags] [PATH...]

Runs the *_test.yml files in each PATH, or in the current folder. Tests touch no host.`

const statusTestsFailed = 1

func testCommand(in *invocation, args []string) (int, error) {
	f, o := newFlagSet(testUsage), roletest.Options{Environ: os.Environ()}
	f.Func("run", "run only the tests whose name matches the regular expression `PATTERN`", func(pattern string) (err error) {
		o.Run, err = regexp.Compile(pattern)
		return err
	})
	verbosity := f.CountP("verbose", "v", "list every test, with the tasks that it ran")
	f.BoolVar(&o.Cover, "cover", false, "list the tasks, and the sides of each when, that no test reached")
	f.BoolVar(&o.Mutate, "mutate", false, "plant faults in what is tested, and list those that no test catches")
	f.BoolVar(&o.Update, "update", false, "write the golden files and snapshots")
	starter := f.String("init", "", "write a first test for `ROLE`, which is a name or a folder")
	junit := f.String("junit", "", "also write the results to `FILE` as JUnit XML")
	f.StringVar(&o.Project, "project", "", "take ansible.cfg, roles and playbooks from `FOLDER`")
	schema := f.Bool("schema", false, "print the JSON Schema of a test file")
	// Each test has its own project's settings, so these flags are collected apart from ours.
	var chosen config.Settings
	addBehaviourFlags(f, &chosen)
	var vaults vaultFlags
	vaults.add(f, in.settings)
	addTrustFlag(f, in.settings)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if *schema {
		in.console.Println(console.Plain, roletest.Schema())
		return 0, nil
	}
	o.Settings = roletest.Settings{Compat: chosen.Compat, Undefined: chosen.Undefined, RoleDeps: chosen.RoleDeps, EmptyArgs: chosen.EmptyArgs}
	if f.Changed("strict") {
		o.Settings.Strict = &chosen.Strict
	}
	if o.Paths, o.Trace = f.Args(), *verbosity > 0; f.NArg() == 0 {
		o.Paths = []string{"."}
	}
	if o.TrustProject = in.settings.TrustProject; !o.TrustProject {
		var withheld []*diag.Error
		in.settings, withheld = in.settings.WithoutProjectsPrograms()
		for _, warning := range withheld {
			in.console.Warning(warning)
		}
	}
	ctx, sources := context.Background(), session.VaultSources(in.settings, vaults.ids())
	var err error
	if o.Keyring, err = session.OpenKeyring(in.settings, sources, session.VaultPrompt(ctx, in), in.console.Warning); err != nil {
		return 0, err
	}
	if f.Changed("init") {
		if f.NArg() > 0 || o.Cover || o.Mutate || o.Run != nil || o.Project+*junit != "" {
			return 0, &diag.Error{Kind: diag.Options, Msg: "--init takes no PATH, and none of --cover, --mutate, --run, --project and --junit"}
		}
		first, err := roletest.Init(ctx, o, *starter)
		if err == nil {
			views.PrintFirstTest(in.console, first)
		}
		return 0, err
	}
	report, err := roletest.Run(ctx, o)
	if err != nil {
		return 0, err
	}
	views.PrintTests(in.console, report, o.Trace)
	if o.Mutate && report.Mutation == nil {
		in.console.Warning(&diag.Error{Msg: "no fault was planted, as the tests must pass first"})
	}
	if *junit != "" {
		if err := views.WriteJUnit(*junit, report); err != nil {
			return 0, fmt.Errorf("cannot write the JUnit report: %w", err)
		}
	}
	if _, failed := report.Counts(); failed > 0 {
		return statusTestsFailed, nil
	}
	return 0, nil
}
