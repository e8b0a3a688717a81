package cli

import (
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/check"
	"github.com/gplay-project/gplay/internal/ui/callback"
	"github.com/gplay-project/gplay/internal/ui/views"
)

func playbookUsage() string {
	return `Usage: gplay [flags] PLAYBOOK...

Runs Ansible playbooks. It takes the flags of ansible-playbook.

Other commands, each with its own --help:` + commandList()
}

// playbookFlags holds the flags that are no settings. The others write straight into the settings.
type playbookFlags struct {
	runFlags
	tags, skipTags []string
	syntaxCheck    bool
	listing        views.Listing
}

func (p *playbookFlags) add(f *flagSet, s *config.Settings) {
	p.runFlags.add(f, s)
	f.StringArrayVarP(&p.tags, "tags", "t", nil, "run only the tasks that have one of `TAGS`")
	f.StringArrayVar(&p.skipTags, "skip-tags", nil, "leave out the tasks that have one of `TAGS`")
	f.StringVar(&p.run.StartAtTask, "start-at-task", "", "start at the task called `NAME`")
	f.BoolVar(&p.run.Step, "step", false, "ask before each task")
	f.BoolVar(&s.ForceHandlers, "force-handlers", s.ForceHandlers, "run handlers even on hosts that have failed")
	f.BoolVar(&p.syntaxCheck, "syntax-check", false, "read the playbooks and run nothing")
	f.BoolVar(&p.listing.Hosts, "list-hosts", false, "list the hosts of each play")
	f.BoolVar(&p.listing.Tasks, "list-tasks", false, "list the tasks of each play")
	f.BoolVar(&p.listing.Tags, "list-tags", false, "list the tags of each play")
}

func (p *playbookFlags) settle(in *invocation, f *flagSet) error {
	if err := p.runFlags.settle(in, f); err != nil {
		return err
	} else if f.NArg() == 0 {
		return usageError("the following arguments are required: playbook")
	}
	in.settings.Tags = append(in.settings.Tags, splitTags(p.tags)...)
	in.settings.SkipTags = append(in.settings.SkipTags, splitTags(p.skipTags)...)
	if p.listing.Tags && len(p.tags)+len(p.skipTags) == 0 {
		// A level that cannot be found is reported when the session opens.
		if level, _, err := in.settings.Level(filepath.Dir(f.Arg(0))); err == nil && level.NeverTagsListed {
			in.settings.Tags = []string{"never", "all"}
		}
	}
	return nil
}

func splitTags(arguments []string) (tags []string) {
	for _, argument := range arguments {
		for tag := range strings.SplitSeq(argument, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
	}
	return tags
}

func playbookCommand(in *invocation, args []string) (status int, err error) {
	f, flags := newFlagSet(playbookUsage()), &playbookFlags{}
	flags.add(f, in.settings)
	args, err = f.parse(in.console, args)
	if err != nil {
		return 0, err
	} else if flags.version {
		return 0, printVersion(in, filepath.Dir(f.Arg(0)))
	} else if err := flags.settle(in, f); err != nil {
		return 0, err
	}
	runs := !flags.syntaxCheck && flags.listing == views.Listing{}
	defer func() {
		if runs && err != nil && flags.reportFile != "" && !flags.hasPage { // an earlier run's page must not pass for this one's
			_ = callback.WriteFaultPage(flags.reportFile, in.console, f.Args(), err) // the run's own error is the one to show
		}
	}()
	p, err := flags.open(in, session.Options{BaseDir: filepath.Dir(f.Arg(0)), Check: flags.check, Connects: runs, Piped: map[int][]byte{}})
	if err != nil {
		return 0, err
	}
	if !runs {
		return 0, flags.list(in, f.Args())
	}
	line := commandLine{in, f, args}
	return flags.play(in, line, line.beginJournal(p))
}

// play runs the playbooks of a command line in the session that is open. The journal may be nil.
func (p *playbookFlags) play(in *invocation, line commandLine, j *journal.Journal) (status int, err error) {
	succeeded := false
	defer func() { j.Close(succeeded) }()
	if p.run.Journal = j; j != nil {
		in.opened.Vars.Inputs = j
	}
	playbooks, err := in.opened.Load(line.flags.Args())
	if err != nil {
		return 0, err
	}
	printPreamble(in, in.opened)
	if err := check.Admit(in.opened, playbooks, p.run.StartAtTask == "" && !p.run.Step); err != nil {
		return 0, err
	}
	status, err = p.execute(in, in.opened, playbooks, line)
	succeeded = status == 0 && err == nil
	return status, err
}

func (p *playbookFlags) list(in *invocation, paths []string) error {
	playbooks, err := in.opened.Load(paths)
	if err != nil {
		return err
	}
	printPreamble(in, in.opened)
	for _, playbook := range playbooks {
		plays, err := in.opened.Outline(playbook, p.listing.Hosts)
		if err != nil {
			return err
		}
		p.listing.Print(in.console, playbook.Path, plays)
	}
	return nil
}
