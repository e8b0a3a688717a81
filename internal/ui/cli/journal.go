package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const runsUsage = `Usage: gplay runs [--all]

Lists the unfinished runs that were started from this folder, the latest first.`

func journals() *journal.Store { return journal.UserStore(os.Environ()) }

// thisFolder has no links in it, so that it is the same by whichever way it was entered.
func thisFolder() string {
	folder, _ := os.Getwd()
	return sys.RealPath(folder)
}

var startFolder = thisFolder()

func runsHere() []journal.Entry {
	here := thisFolder()
	return slices.DeleteFunc(journals().List(), func(run journal.Entry) bool { return run.Folder != here })
}

// beginJournal returns nil for a run that keeps none.
func (l commandLine) beginJournal(p *session.Session) *journal.Journal {
	if !p.Settings.Journal || p.Check || l.isFleeting(p) {
		return nil
	}
	return journals().Begin(thisFolder(), l.journalOptions(p))
}

// isFleeting reports whether the run's playbooks or inventory will be gone when it ends: pipes are, and so are
// the files that ansible-runner and Packer make for it.
func (l commandLine) isFleeting(p *session.Session) bool {
	isWrapped := os.Getenv("AWX_ISOLATED_DATA_DIR") != "" || p.Vars.Extra.Has("packer_builder_type")
	return isWrapped || slices.ContainsFunc(slices.Concat(l.flags.Args(), p.Settings.Inventory), loader.IsPipe)
}

func (l commandLine) journalOptions(p *session.Session) journal.Options {
	o := journal.Options{Warn: func(err error) {
		l.in.console.Warning(diag.Errorf(diag.Pos{}, "This run goes on, but cannot be resumed, as its journal cannot be written: %w", err).
			WithHint("GPLAY_JOURNAL=0 runs without one."))
	}}
	o.Command.Playbooks, o.Command.Piped = l.flags.Args(), p.Piped
	o.Command.Flags = slices.Concat(l.flags.given(l.args)...)
	o.Command.Environ = slices.DeleteFunc(os.Environ(), func(pair string) bool { return !isSettingVariable(pair) })
	slices.Sort(o.Command.Environ)
	if len(p.Keyring.IDs()) > 0 {
		o.Seal = func(key []byte) ([]byte, error) { return p.Keyring.Encrypt(key, "") }
	}
	return o
}

func isSettingVariable(pair string) bool {
	return strings.HasPrefix(pair, "ANSIBLE_") || strings.HasPrefix(pair, "GPLAY_")
}

// given returns each flag among args, which are spelt in full, together with its value if that is another word.
func (f *flagSet) given(args []string) [][]string {
	words, _ := f.group(args)
	return value.Filter(words, func(arg []string) bool { return strings.HasPrefix(arg[0], "-") && arg[0] != "-" })
}

func runsCommand(in *invocation, args []string) (int, error) {
	f := newFlagSet(runsUsage)
	all := f.Bool("all", false, "list those of every folder")
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if f.NArg() > 0 {
		return 0, usageError("unrecognized argument: " + f.Arg(0))
	}
	entries := runsHere()
	if *all {
		entries = journals().List()
	}
	if len(entries) == 0 {
		in.console.Println(console.Plain, "There is no unfinished run.")
		return 0, nil
	}
	runs := value.Map(entries, func(entry journal.Entry) views.Run { return views.Run{Entry: entry, State: stateOf(entry)} })
	views.PrintRuns(in.console, runs, *all)
	return 0, nil
}

func stateOf(run journal.Entry) string {
	switch inMemory, sealed := journals().HasKey(run.ID); {
	case journals().IsBusy(run.ID):
		return "running"
	case inMemory:
		return "can be resumed"
	case sealed:
		return "needs its vault password"
	}
	return "its key is lost"
}
