package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/config"
	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/inventory"
	"github.com/gplay-project/gplay/internal/loader"
	"github.com/gplay-project/gplay/internal/output"
	"github.com/gplay-project/gplay/internal/plan"
	"github.com/gplay-project/gplay/internal/project"
	"github.com/gplay-project/gplay/internal/remote"
	"github.com/gplay-project/gplay/internal/scheduler"
)

const playbookUsage = `Usage: gplay [flags] PLAYBOOK...

Runs Ansible playbooks. It takes the flags of ansible-playbook.`

// playbookFlags holds the flags that are no settings. The others write straight into the settings.
type playbookFlags struct {
	contentFlags
	run                                         scheduler.Options
	tags, skipTags                              []string
	check, version                              bool
	syntaxCheck, listHosts, listTasks, listTags bool
}

func (p *playbookFlags) add(f *flagSet, s *config.Settings) {
	f.BoolVar(&p.version, "version", false, "show the version and the compatibility level")
	p.contentFlags.add(f, s)
	f.StringVar(&s.HaltWhen, "halt-when", s.HaltWhen, "stop the run when `EXPR` holds after a task, such as 'failed > 2'")
	f.BoolVar(&s.FailFast, "fail-fast", s.FailFast, "stop the run when any host is lost")

	f.StringArrayVarP(&p.tags, "tags", "t", nil, "run only the tasks that have one of `TAGS`")
	f.StringArrayVar(&p.skipTags, "skip-tags", nil, "leave out the tasks that have one of `TAGS`")
	f.StringVar(&p.run.StartAtTask, "start-at-task", "", "start at the task called `NAME`")
	f.BoolVar(&p.run.Step, "step", false, "ask before each task")
	f.BoolVarP(&p.check, "check", "C", false, "change nothing; say what would change")
	f.BoolVarP(&s.Diff, "diff", "D", s.Diff, "show how files change")
	f.IntVarP(&s.Forks, "forks", "f", s.Forks, "work on `N` hosts at a time")
	f.BoolVar(&s.ForceHandlers, "force-handlers", s.ForceHandlers, "run handlers even on hosts that have failed")
	f.BoolVar(&p.run.FlushCache, "flush-cache", false, "forget the cached facts of every host first")
	f.BoolVar(&p.syntaxCheck, "syntax-check", false, "read the playbooks and run nothing")
	f.BoolVar(&p.listHosts, "list-hosts", false, "list the hosts of each play")
	f.BoolVar(&p.listTasks, "list-tasks", false, "list the tasks of each play")
	f.BoolVar(&p.listTags, "list-tags", false, "list the tags of each play")

	f.StringVarP(&s.Connection, "connection", "c", s.Connection, "connect by `ssh|local`")
	f.StringVarP(&s.RemoteUser, "user", "u", s.RemoteUser, "log in as `USER`")
	f.StringVar(&s.PrivateKeyFile, "private-key", s.PrivateKeyFile, "log in with the key in `FILE`")
	f.alias("key-file", "private-key")
	f.BoolVarP(&s.AskPass, "ask-pass", "k", s.AskPass, "ask for the login password")
	f.StringVar(&s.PasswordFile, "connection-password-file", s.PasswordFile, "get the login password from `FILE`")
	f.alias("conn-pass-file", "connection-password-file")
	f.IntVarP(&s.Timeout, "timeout", "T", s.Timeout, "give up connecting after `SECONDS`")
	f.StringVar(&s.SSHCommonArgs, "ssh-common-args", s.SSHCommonArgs, "pass `ARGS` to SSH, such as a ProxyCommand")
	f.StringVar(&s.SSHExtraArgs, "ssh-extra-args", s.SSHExtraArgs, "pass further `ARGS` to SSH")
	f.String("sftp-extra-args", "", "has no effect, and says so: files travel over the agent's connection")
	f.String("scp-extra-args", "", "likewise")

	f.BoolVarP(&s.Become, "become", "b", s.Become, "run tasks as another user")
	f.StringVar(&s.BecomeMethod, "become-method", s.BecomeMethod, "become that user by `sudo|su|doas`")
	f.StringVar(&s.BecomeUser, "become-user", s.BecomeUser, "the `USER` to become")
	f.BoolVarP(&s.AskBecomePass, "ask-become-pass", "K", s.AskBecomePass, "ask for the password for that")
	f.StringVar(&s.BecomePasswordFile, "become-password-file", s.BecomePasswordFile, "get that password from `FILE`")
	f.alias("become-pass-file", "become-password-file")
}

func (p *playbookFlags) settle(in *invocation, f *flagSet) error {
	for _, pair := range [][2]string{
		{"ask-pass", "connection-password-file"}, {"ask-become-pass", "become-password-file"}, {"ask-vault-password", "vault-password-file"},
	} {
		if f.Changed(pair[0]) && f.Changed(pair[1]) {
			return usageError("--" + pair[0] + " is not allowed with --" + pair[1])
		}
	}
	for _, unused := range []string{"sftp-extra-args", "scp-extra-args"} {
		if f.Changed(unused) {
			in.console.Warning(&diag.Error{Msg: "--" + unused + " has no effect, as gplay runs neither sftp nor scp"})
		}
	}
	if in.settings.Forks < 1 {
		return usageError("The number of processes (--forks) must be >= 1")
	}
	if f.NArg() == 0 {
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
	playbooks := make([]*plan.Playbook, f.NArg())
	for i, path := range f.Args() {
		if playbooks[i], err = p.Planner.Playbook(path); err != nil {
			return 0, err
		}
	}
	if err := p.CheckInventory(); err != nil {
		return 0, err
	}
	if in.settings.Verbosity > 0 && in.settings.File != "" {
		in.console.Println(output.Blue, "Using "+in.settings.File+" as config file")
	} else if in.settings.Verbosity > 0 {
		in.console.Println(output.Blue, "No config file found; using defaults")
	}
	if flags.syntaxCheck || flags.listHosts || flags.listTasks || flags.listTags {
		return 0, flags.list(in, p, playbooks)
	}
	view, err := output.NewView(in.console, in.settings, func(hosts []string) string { return f.rerun(in, args, hosts) })
	if err != nil {
		return 0, err
	}
	flags.run.Observer = view
	return runPlaybooks(in, p, flags.run, playbooks)
}

func (p *playbookFlags) list(in *invocation, opened *project.Project, playbooks []*plan.Playbook) error {
	listing := output.Listing{Tasks: p.listTasks, Tags: p.listTags}
	if p.listHosts {
		listing.Hosts = func(play *plan.Play) ([]string, []string, error) {
			hosts, patterns, err := opened.PlayHosts(play)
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

func runPlaybooks(in *invocation, p *project.Project, o scheduler.Options, playbooks []*plan.Playbook) (status int, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	s := in.settings
	if o.Password, err = in.password(ctx, s.AskPass, "SSH password: ", s.PasswordFile); err != nil {
		return 0, err
	}
	prompt := "BECOME password: "
	if s.AskPass {
		prompt = "BECOME password[defaults to SSH password]: "
	}
	becomePassword, err := in.password(ctx, s.AskBecomePass, prompt, s.BecomePasswordFile)
	if err != nil {
		return 0, err
	} else if s.AskBecomePass && s.AskPass {
		becomePassword = cmp.Or(becomePassword, o.Password)
	}
	s.BecomePassword = cmp.Or(becomePassword, s.BecomePassword)
	in.secrets.Add(o.Password + "\n" + s.BecomePassword)
	if s.PrivateKeyFile != "" {
		s.PrivateKeyFile = loader.Resolve("", s.PrivateKeyFile)
	}
	// The first interrupt ends a wait for the user, but lets running tasks end.
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	pool := newPool(waiting, in, p)
	defer pool.Close()
	o.Runner = pool
	o.Ask = func(_ context.Context, prompt string, echo bool) (string, bool, error) {
		return in.ask(waiting, prompt, echo)
	}
	run := scheduler.New(p, o)
	in.console.OnClosed = run.Interrupt
	defer watchSignals(in.console, func() { run.Interrupt(); stopWaiting() }, cancel)()
	return run.Playbooks(ctx, playbooks)
}

func newPool(ctx context.Context, in *invocation, p *project.Project) *remote.Pool {
	return remote.NewPool(remote.Options{
		Warn: func(message string) { p.Warn(&diag.Error{Msg: message}) },
		Passphrase: func(keyFile string) (string, error) {
			return in.askPassword(ctx, "Enter passphrase for key '"+keyFile+"': ")
		},
		Confirm: func(question string) bool {
			answer, _, _ := in.ask(ctx, question, true)
			return strings.EqualFold(strings.TrimSpace(answer), "yes")
		},
	})
}

// watchSignals winds the run down at a first Ctrl-C, and stops its tasks at a second or at SIGTERM.
func watchSignals(console *output.Console, windDown, stop func()) (done func()) {
	signals := make(chan os.Signal, 2)
	// Asking for SIGPIPE makes a closed pipe an error from Write, so that the agents are still ended.
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		interrupted := false
		for received := range signals {
			if received == syscall.SIGPIPE {
				continue
			}
			if windDown(); received == os.Interrupt && !interrupted {
				interrupted = true
				console.Errorln(output.Yellow, "\nInterrupted: waiting for the running tasks to end. Press Ctrl-C again to stop them.")
			} else {
				stop()
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
