package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const adHocUsage = `Usage: gplay run [flags] PATTERN

Runs one module on the hosts that match PATTERN. It takes the flags of ansible.`

// adHocSource stands for a file's name in the position of an ad hoc task.
const adHocSource = "<command line>"

type adHocFlags struct {
	runFlags
	background         int
	treeDir            string
	oneLine, listHosts bool
}

func (a *adHocFlags) add(f *flagSet, s *config.Settings) {
	f.StringVarP(&s.AdHocModule, "module-name", "m", s.AdHocModule, "the `MODULE` to run")
	f.StringVarP(&s.AdHocArgs, "args", "a", s.AdHocArgs, "its `ARGUMENTS`, as key=value or JSON")
	f.IntVarP(&a.background, "background", "B", 0, "run in the background, for at most `SECONDS`")
	f.IntVarP(&s.PollInterval, "poll", "P", s.PollInterval, "ask about that every `SECONDS`; 0 does not wait")
	f.IntVar(&s.TaskTimeout, "task-timeout", s.TaskTimeout, "end the task after `SECONDS`")
	f.BoolVarP(&a.oneLine, "one-line", "o", false, "print each result on one line")
	f.StringVarP(&a.treeDir, "tree", "t", "", "save each host's result in `FOLDER`")
	f.BoolVar(&a.listHosts, "list-hosts", false, "list the hosts, and run nothing")
	addPlaybookDir(f, s)
	a.runFlags.add(f, s)
}

func addPlaybookDir(f *flagSet, s *config.Settings) {
	f.StringVar(&s.PlaybookDir, "playbook-dir", s.PlaybookDir, "look for group_vars, roles and files as a playbook in `FOLDER` would")
}

func adHocCommand(in *invocation, args []string) (int, error) {
	f, flags, s := newFlagSet(adHocUsage), &adHocFlags{}, in.settings
	flags.add(f, s)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if flags.version {
		return 0, printVersion(in, s.PlaybookDir)
	} else if err := flags.settle(in, f); err != nil {
		return 0, err
	} else if f.NArg() != 1 {
		return 0, usageError("expected one host pattern").WithHint("Quote the module's arguments after -a.")
	}
	flags.adjust(s)
	p, err := flags.open(in, session.Options{BaseDir: cmp.Or(s.PlaybookDir, "."), Check: flags.check, Connects: !flags.listHosts})
	if err != nil {
		return 0, err
	} else if err := p.CheckInventory(); err != nil {
		return 0, err
	}
	printPreamble(in, p)
	hosts, err := p.Hosts(inventory.SplitPattern(f.Arg(0)))
	if err != nil {
		return 0, err
	} else if len(hosts) == 0 && p.Limit != "" {
		return 0, &diag.Error{Msg: "Specified inventory, host pattern and/or --limit leaves us with no hosts to target"}
	} else if len(hosts) == 0 && len(p.Inventory.Hosts()) > 0 {
		p.Warn(&diag.Error{Msg: "No hosts matched, nothing to do"})
	}
	if flags.listHosts {
		in.console.Println(console.Plain, strings.Join(append([]string{fmt.Sprintf("  hosts (%d):", len(hosts))}, inventory.Names(hosts)...), "\n    "))
		return 0, nil
	}
	plays, err := flags.plan(p, f.Arg(0))
	if err != nil {
		return 0, err
	}
	return flags.execute(in, p, []*expand.Playbook{{Path: "__adhoc_playbook__", Plays: plays}}, nil)
}

// adjust drops the settings that are for playbooks, and chooses the callbacks.
func (a *adHocFlags) adjust(s *config.Settings) {
	s.Tags, s.SkipTags, s.RetryFiles = nil, nil, false
	if !s.AdHocCallbacks {
		s.StdoutCallback, s.Callbacks = "minimal", nil
	}
	if a.oneLine {
		s.StdoutCallback = "oneline"
	}
	if a.treeDir != "" {
		s.TreeDir, s.Callbacks = a.treeDir, append(s.Callbacks, "tree")
	}
}

// plan makes a play of one task.
func (a *adHocFlags) plan(p *session.Session, pattern string) ([]*expand.Play, error) {
	s, at := p.Settings, diag.Pos{File: adHocSource}
	if s.AdHocArgs == "" && spec.IsFreeForm(playbook.ShortName(s.AdHocModule)) {
		problem := &diag.Error{Kind: diag.Options, Msg: "No argument passed to " + s.AdHocModule + " module"}
		if strings.HasSuffix(pattern, ".yml") {
			problem.Hint = "To run a playbook, use: gplay " + pattern
		}
		return nil, problem
	}
	arguments := value.Trusted(s.AdHocArgs, at)
	if _, err := value.ParseJSON(s.AdHocArgs); err == nil && strings.HasPrefix(strings.TrimSpace(s.AdHocArgs), "{") {
		if arguments, err = p.Files.YAML.Load([]byte(s.AdHocArgs), adHocSource); err != nil {
			return nil, err
		}
	}
	task := value.DictAt(at, s.AdHocModule, arguments)
	if a.background > 0 {
		task.Update(value.DictAt(at, "async", a.background, "poll", s.PollInterval))
	}
	play := value.DictAt(at, "name", "Ansible Ad-Hoc", "hosts", pattern, "gather_facts", false, "tasks", value.NewList(task))
	return p.Planner.Plays(value.NewList(play), filepath.Join(p.BaseDir, adHocSource), "", nil)
}
