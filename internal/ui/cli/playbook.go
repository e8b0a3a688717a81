package cli

import (
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const playbookUsage = `Usage: gplay [flags] PLAYBOOK...

Runs Ansible playbooks. It takes the flags of ansible-playbook.

Other commands, each with its own --help:
  gplay run PATTERN    run one module, as ansible does
  gplay inventory      show the inventory, as ansible-inventory does
  gplay vault ACTION   encrypt and decrypt, as ansible-vault does
  gplay test           test roles against mock hosts
  gplay check          find mistakes without running anything
  gplay explain        say where a variable gets its value
  gplay doc            describe a module`

// playbookFlags holds the flags that are no settings. The others write straight into the settings.
type playbookFlags struct {
	runFlags
	tags, skipTags                              []string
	syntaxCheck, listHosts, listTasks, listTags bool
}

func (p *playbookFlags) add(f *flagSet, s *config.Settings) {
	p.runFlags.add(f, s)
	f.StringArrayVarP(&p.tags, "tags", "t", nil, "run only the tasks that have one of `TAGS`")
	f.StringArrayVar(&p.skipTags, "skip-tags", nil, "leave out the tasks that have one of `TAGS`")
	f.StringVar(&p.run.StartAtTask, "start-at-task", "", "start at the task called `NAME`")
	f.BoolVar(&p.run.Step, "step", false, "ask before each task")
	f.BoolVar(&s.ForceHandlers, "force-handlers", s.ForceHandlers, "run handlers even on hosts that have failed")
	f.BoolVar(&p.syntaxCheck, "syntax-check", false, "read the playbooks and run nothing")
	f.BoolVar(&p.listHosts, "list-hosts", false, "list the hosts of each play")
	f.BoolVar(&p.listTasks, "list-tasks", false, "list the tasks of each play")
	f.BoolVar(&p.listTags, "list-tags", false, "list the tags of each play")
}

func (p *playbookFlags) settle(in *invocation, f *flagSet) error {
	if err := p.runFlags.settle(in, f); err != nil {
		return err
	} else if f.NArg() == 0 {
		return usageError("the following arguments are required: playbook")
	}
	in.settings.Tags = append(in.settings.Tags, splitTags(p.tags)...)
	in.settings.SkipTags = append(in.settings.SkipTags, splitTags(p.skipTags)...)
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

func playbookCommand(in *invocation, args []string) (int, error) {
	f, flags := newFlagSet(playbookUsage), &playbookFlags{}
	flags.add(f, in.settings)
	args, err := f.parse(in.console, args)
	if err != nil {
		return 0, err
	} else if flags.version {
		return 0, printVersion(in, filepath.Dir(f.Arg(0)))
	} else if err := flags.settle(in, f); err != nil {
		return 0, err
	}
	p, err := flags.open(in, filepath.Dir(f.Arg(0)), flags.check)
	if err != nil {
		return 0, err
	}
	if flags.listTags && p.Level.NeverTagsListed && len(flags.tags)+len(flags.skipTags) == 0 {
		in.settings.Tags = []string{"never", "all"}
	}
	playbooks := make([]*expand.Playbook, f.NArg())
	for i, path := range f.Args() {
		if playbooks[i], err = p.Planner.Playbook(path); err != nil {
			return 0, err
		}
	}
	if err := p.CheckInventory(); err != nil {
		return 0, err
	}
	printPreamble(in, p)
	if flags.syntaxCheck || flags.listHosts || flags.listTasks || flags.listTags {
		return 0, flags.list(in, p, playbooks)
	}
	return flags.execute(in, p, playbooks, func(hosts []string) string { return f.rerun(in, args, hosts) })
}

func (p *playbookFlags) list(in *invocation, opened *session.Session, playbooks []*expand.Playbook) error {
	listing := views.Listing{Tasks: p.listTasks, Tags: p.listTags}
	listing.Evaluate = func(play *expand.Play, raw any) (any, error) {
		scope, err := opened.Vars.Scope(nil, play.Place())
		if err != nil {
			return nil, err
		}
		return scope.Value(raw)
	}
	if p.listHosts {
		listing.Hosts = func(play *expand.Play) ([]string, []string, error) {
			hosts, patterns, err := opened.PlayHosts(play)
			if err == nil {
				hosts, err = opened.InPlayOrder(play, hosts)
			}
			return inventory.Names(hosts), patterns, err
		}
	}
	for _, playbook := range playbooks {
		if err := listing.Print(in.console, playbook); err != nil {
			return err
		}
	}
	return nil
}
