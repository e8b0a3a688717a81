package cli

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/run/launch"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const resumeUsage = `Usage: gplay resume [flags] [ID]

Carries on the latest unfinished run that was started from this folder, or the one
that 'gplay runs' lists under ID. Nothing that succeeded is done again. The flags
are added to those that the run had.`

// fixedFlags would make it another run.
var fixedFlags = strings.Fields("inventory limit tags skip-tags check step flush-cache syntax-check list-hosts list-tasks list-tags version")

// resumption is one use of gplay resume.
type resumption struct {
	in      *invocation
	yes     bool
	startAt string
	added   []string // the flags for the run itself
	run     journal.Entry
	stored  *journal.Stored
}

func resumeCommand(in *invocation, args []string) (int, error) {
	r := &resumption{in: in}
	if err := r.open(args); err != nil {
		return 0, err
	}
	defer r.stored.Close()
	if err := r.restoreSettings(); err != nil {
		return 0, err
	}
	f, flags := newFlagSet(playbookUsage()), &playbookFlags{}
	flags.add(f, in.settings)
	args, err := f.parse(in.console, slices.Concat(r.stored.Flags, r.added, separated(r.stored.Playbooks)))
	if err != nil {
		return 0, err
	} else if err := flags.settle(in, f); err != nil {
		return 0, err
	}
	line := commandLine{in, f, args}
	rehearsal, err := r.rehearse(flags, f.Args())
	if err != nil {
		return 0, err
	} else if err := r.confirm(rehearsal); err != nil {
		return 0, err
	}
	p, err := in.opened.Reopen(in.console.Warning)
	if err != nil {
		return 0, err
	}
	in.opened.Close()
	in.adopt(p)
	j, err := rehearsal.Continue(line.journalOptions(p))
	if err != nil {
		return 0, r.cannot(err)
	}
	defer func() { r.warnOfStrays(j.Strays()) }()
	return flags.play(in, line, j)
}

// separated keeps names from being read as flags.
func separated(names []string) []string {
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "-") }) {
		return append([]string{"--"}, names...)
	}
	return names
}

// open reads the command's own arguments, and locks the journal that they name.
func (r *resumption) open(args []string) error {
	f, flags, settings := newFlagSet(resumeUsage), &playbookFlags{}, *r.in.settings
	f.BoolVar(&r.yes, "yes", false, "go on even if something may be done twice, as when an edit takes a host back")
	flags.add(f, &settings)
	f.Lookup("start-at-task").Usage = "take the unfinished hosts back to the task called `NAME`"
	for _, name := range fixedFlags {
		f.Lookup(name).Hidden = true
	}
	args, err := f.parse(r.in.console, args)
	if err != nil {
		return err
	}
	if f.NArg() > 1 {
		return usageError("expected at most one ID")
	} else if i := slices.IndexFunc(fixedFlags, f.Changed); i >= 0 {
		return usageError("--" + fixedFlags[i] + " cannot be added to a run that has begun")
	}
	r.startAt = flags.run.StartAtTask
	for _, flag := range f.given(args) {
		if name, _, _ := strings.Cut(flag[0], "="); name != "--yes" && name != "--start-at-task" {
			r.added = append(r.added, flag...)
		}
	}
	if r.run, err = chooseRun(f.Arg(0)); err != nil {
		return err
	}
	r.stored, err = journals().Open(r.run, func(sealed []byte) ([]byte, error) {
		sources := session.VaultSources(&settings, flags.ids())
		keyring, err := session.OpenKeyring(&settings, sources, session.VaultPrompt(context.Background(), r.in), r.in.console.Warning)
		if err != nil {
			return nil, err
		}
		return keyring.Decrypt(sealed)
	})
	return r.cannot(err)
}

func chooseRun(id string) (journal.Entry, error) {
	here := thisFolder()
	for _, run := range journals().List() {
		if run.Folder == here && (id == "" || run.ID == id) {
			return run, nil
		} else if run.ID == id {
			return run, diag.Errorf(diag.Pos{}, "the run %s was started from %s", id, run.Folder).WithHint("Resume it from there.")
		}
	}
	if id != "" {
		return journal.Entry{}, diag.Errorf(diag.Pos{}, "there is no unfinished run with the ID %s", id).WithHint("'gplay runs' lists them.")
	}
	return journal.Entry{}, diag.Errorf(diag.Pos{}, "there is nothing to resume: no unfinished run was started from this folder").
		WithHint("'gplay runs --all' lists those of other folders.")
}

func (r *resumption) cannot(err error) error {
	if err == nil {
		return nil
	}
	problem := diag.Errorf(diag.Pos{}, "the run %s cannot be resumed: %w", r.run.ID, err)
	if _, sealed := journals().HasKey(r.run.ID); sealed && errors.Is(err, journal.ErrKeyLost) {
		problem.Hint = "Give that password, as with --vault-password-file or --ask-vault-password."
	}
	return problem
}

// restoreSettings brings back the settings that the run had from its environment, unless this one has them too.
// Another shell may lack the very variable that chose the inventory.
func (r *resumption) restoreSettings() error {
	restored := false
	for _, pair := range r.stored.Environ {
		name, text, _ := strings.Cut(pair, "=")
		if _, isSet := os.LookupEnv(name); !isSet {
			restored = os.Setenv(name, text) == nil || restored
		}
	}
	if !restored {
		return nil
	}
	settings, err := config.Load(os.Environ(), r.in.console.Warning)
	if err == nil {
		r.in.settings, r.in.console = settings, console.New(os.Stdout, os.Stderr, settings)
	}
	return err
}

// rehearse leaves a session open that has the passwords, and is otherwise used up.
func (r *resumption) rehearse(flags *playbookFlags, paths []string) (*journal.Rehearsal, error) {
	piped := map[int][]byte{}
	maps.Copy(piped, r.stored.Piped)
	// The second session repeats the warnings that matter.
	p, err := flags.open(r.in, session.Options{BaseDir: filepath.Dir(paths[0]), Connects: true, Piped: piped, Warn: func(*diag.Error) {}})
	if err != nil {
		return nil, err
	}
	rehearsal := r.stored.Rehearse(func(title string) bool { return r.startAt != "" && isTaskCalled(title, r.startAt) })
	p.Vars.Inputs = rehearsal.Journal
	playbooks, err := p.Load(paths)
	if err != nil {
		return nil, err
	}
	return rehearsal, launch.Rehearse(context.Background(), p, flags.run, playbooks, rehearsal)
}

// isTaskCalled takes a name or a pattern, with or without the role's.
func isTaskCalled(title, name string) bool {
	_, own, _ := strings.Cut(title, " : ")
	return title == name || own == name || re.Fnmatch(title, name) || own != "" && re.Fnmatch(own, name)
}

// confirm shows where each host will carry on, and asks if anything may be done twice.
func (r *resumption) confirm(rehearsal *journal.Rehearsal) error {
	places, finished := rehearsal.Places()
	views.PrintPlaces(r.in.console, r.run, places, finished)
	has := func(reason journal.Reason) bool {
		return slices.ContainsFunc(places, func(p journal.Place) bool { return p.Reason == reason })
	}
	if r.startAt != "" && !has(journal.Asked) {
		return diag.Errorf(diag.Pos{}, "no unfinished host has come to a task called '%s'", r.startAt).WithHint("--start-at-task can only take a host back.")
	}
	if has(journal.Missing) && !slices.ContainsFunc(places, func(p journal.Place) bool { return p.Reason != journal.Missing }) && len(finished) == 0 {
		return diag.Errorf(diag.Pos{}, "none of the run's hosts is in the inventory now, so nothing was done").WithHint("Look at it with 'gplay inventory --list'.")
	}
	var risk string
	switch {
	case has(journal.Edited):
		risk = "An edit takes a host back, so tasks that had succeeded will run again"
	case slices.ContainsFunc(places, func(p journal.Place) bool { return p.Uncertain }):
		risk = "A task was in flight with an unknown outcome, and will run again"
	case len(r.stored.Overtaken) > 0:
		risk = "Another run of the playbook has since succeeded on " + console.NameHosts(r.stored.Overtaken) + ", and what it did would be done again"
	case r.stored.MayLackRecords:
		risk = "This machine went down during the run, so its last tasks may be missing from the journal, and would run again"
	}
	if risk == "" || r.yes {
		return nil
	}
	answer, answered, err := r.in.Ask(context.Background(), risk+". Go on? [y/N] ", true)
	switch answer = strings.ToLower(strings.TrimSpace(answer)); {
	case err != nil || answer == "y" || answer == "yes":
		return err
	case answered:
		return &diag.Error{Msg: "Nothing was done, and the run can still be resumed"}
	}
	return &diag.Error{Msg: risk + ". Nothing was done", Hint: "Add --yes to go on."}
}

func (r *resumption) warnOfStrays(strays []*journal.Stray) {
	for _, stray := range strays {
		r.in.console.Warning(diag.Errorf(stray.At, "'%s' would now do something else on %s, which the resume has left as it was",
			r.in.console.Hide(stray.Title), console.NameHosts(stray.Hosts)).WithHint("Run the playbook again to bring that up to date."))
	}
}
