package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/launch"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/callback"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// runFlags are the flags of the commands that connect to hosts.
type runFlags struct {
	contentFlags
	run                     launch.Options
	choseForks              bool
	check, version          bool
	eventsFile, profileFile string
	reportFile              string

	hasPage bool // the run has come far enough to write that of --report
}

func (p *runFlags) add(f *flagSet, s *config.Settings) {
	f.BoolVar(&p.version, "version", false, "show the version and the compatibility level")
	p.contentFlags.add(f, s)
	f.StringVar(&s.HaltWhen, "halt-when", s.HaltWhen, "stop the run when `EXPR` holds after a task, such as 'failed > 2'")
	f.BoolVar(&s.FailFast, "fail-fast", s.FailFast, "stop the run when any host is lost")
	f.BoolVar(&s.Stream, "stream", s.Stream, "show what commands print as it comes")
	f.StringVar(&p.eventsFile, "events", "", "write the run's events to `FILE`, as lines of JSON")
	f.StringVar(&p.profileFile, "profile", "", "write a trace for Perfetto to `FILE`, and list the slowest tasks")

	f.StringVar(&p.reportFile, "report", "", "write a page of the outcome, the timeline and the changes to `FILE`, as HTML")
	f.BoolVarP(&p.check, "check", "C", false, "change nothing; say what would change")
	f.BoolVarP(&s.Diff, "diff", "D", s.Diff, "show how files change")
	f.IntVarP(&s.Forks, "forks", "f", s.Forks, "work on `N` hosts at a time")
	f.BoolVar(&p.run.FlushCache, "flush-cache", false, "forget the cached facts of every host first")

	f.StringVarP(&s.Connection, "connection", "c", s.Connection, "connect by `NAME`: ssh, local, docker, podman, buildah, kubectl, chroot, incus or lxd")
	f.StringVarP(&s.RemoteUser, "user", "u", s.RemoteUser, "log in as `USER`")
	f.StringVar(&s.PrivateKeyFile, "private-key", s.PrivateKeyFile, "log in with the key in `FILE`")
	f.alias("key-file", "private-key")
	f.BoolVarP(&s.AskPass, "ask-pass", "k", s.AskPass, "ask for the login password")
	f.StringVar(&s.PasswordFile, "connection-password-file", s.PasswordFile, "get the login password from `FILE`")
	f.alias("conn-pass-file", "connection-password-file")
	f.IntVarP(&s.Timeout, "timeout", "T", s.Timeout, "give up connecting after `SECONDS`")
	f.StringVar(&s.SSHCommonArgs, "ssh-common-args", s.SSHCommonArgs, "pass `ARGS` to SSH, such as a ProxyCommand")
	f.StringVar(&s.SSHExtraArgs, "ssh-extra-args", s.SSHExtraArgs, "pass further `ARGS` to SSH")
	f.String("sftp-extra-args", "", "accept `ARGS` with a warning, as gplay uses no sftp")
	f.String("scp-extra-args", "", "accept `ARGS` with a warning, as gplay uses no scp")

	f.BoolVarP(&s.Become, "become", "b", s.Become, "run tasks as another user")
	f.StringVar(&s.BecomeMethod, "become-method", s.BecomeMethod, "become another user by `sudo|su|doas`")
	f.StringVar(&s.BecomeUser, "become-user", s.BecomeUser, "the `USER` to become")
	f.BoolVarP(&s.AskBecomePass, "ask-become-pass", "K", s.AskBecomePass, "ask for the become password")
	f.StringVar(&s.BecomePasswordFile, "become-password-file", s.BecomePasswordFile, "get the become password from `FILE`")
	f.alias("become-pass-file", "become-password-file")
}

func (p *runFlags) settle(in *invocation, f *flagSet) error {
	if err := cmp.Or(f.refuseTogether("ask-pass", "connection-password-file"), f.refuseTogether("ask-become-pass", "become-password-file"),
		f.refuseTogether("ask-vault-password", "vault-password-file")); err != nil {
		return err
	}
	for _, unused := range []string{"sftp-extra-args", "scp-extra-args"} {
		if f.Changed(unused) {
			in.console.Warning(&diag.Error{Msg: "--" + unused + " has no effect, as gplay runs neither sftp nor scp"})
		}
	}
	in.settings.YieldToFlags(f.Changed)
	_, origin, _ := in.settings.Lookup(config.Query{Name: "DEFAULT_FORKS"})
	p.choseForks = f.Changed("forks") || origin != "default"
	if in.settings.Forks < 1 {
		return usageError("The number of processes (--forks) must be >= 1")
	}
	return nil
}

// execute runs playbooks under the view that the flags and settings ask for.
func (p *runFlags) execute(in *invocation, opened *session.Session, playbooks []*expand.Playbook, rerun callback.Rerun) (status int, err error) {
	view := callback.NewView(in.console, opened.Settings, rerun)
	defer func() {
		view.Aborted(err)
		err = errors.Join(err, view.Close())
	}()
	p.run.CatchUp = view.Bridge(opened, p.callbackArguments(opened, playbooks), rerun != nil || opened.Settings.AdHocCallbacks)
	if p.eventsFile != "" {
		if err := view.WriteEvents(p.eventsFile); err != nil {
			return 0, err
		}
	}
	if p.profileFile != "" {
		if err := view.Profile(p.profileFile); err != nil {
			return 0, err
		}
	}
	if p.hasPage = p.reportFile != ""; p.hasPage {
		if err := view.WritePage(p.reportFile, opened.Settings, p.run.Journal.Replays()); err != nil {
			return 0, err
		}
	}
	if !p.choseForks {
		view.AdviseOnForks(opened.Settings.Forks)
	}
	if in.settings.Stream {
		view.Stream()
	}
	if in.settings.LiveStatus {
		view.ShowStatus()
	}
	p.run.Observer, p.run.Watch, p.run.ReadCommand = view, view.Needs(), in.readCommand
	p.run.Trace = func(line string) { in.console.Errorln(console.Plain, line) }
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	run := launch.New(ctx, opened, p.run)
	in.console.OnClosed(run.Interrupt)
	defer watchSignals(in.console, run.Interrupt, cancel)()
	return run.Playbooks(ctx, playbooks)
}

// watchSignals winds the run down at a first Ctrl-C, and kills its tasks at a second. SIGTERM and
// SIGHUP end the run at once, and leave the tasks to finish on their hosts.
func watchSignals(c *console.Console, windDown func(), end context.CancelCauseFunc) (done func()) {
	signals := make(chan os.Signal, 2)
	// Asking for SIGPIPE makes a closed pipe an error from Write, so that the agents are still ended.
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		interrupted := false
		for received := range signals {
			if received == syscall.SIGPIPE {
				continue
			}
			switch windDown(); {
			case received != os.Interrupt:
				end(nil)
			case interrupted:
				end(wire.ErrStop)
			default:
				interrupted = true
				c.Errorln(console.Yellow, "\nInterrupted: waiting for the running tasks to end. Press Ctrl-C again to kill them, which may leave their work half done.")
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
