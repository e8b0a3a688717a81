package packages

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// invoke runs a subcommand. The tools cannot limit their own wait for a lock, so under lock_timeout
// they are told to give up at once, and are tried again until the time is over.
func (d *dnfRun) invoke(ctx context.Context, subcommand kit.Argv) (sys.Outcome, error) {
	if err := d.dropUnknownRepositories(ctx); err != nil {
		return sys.Outcome{}, err
	}
	if d.LockTimeout == nil {
		return d.Tool(ctx, d.command().With(subcommand...)...)
	}
	argv := d.command().If(d.flavour != dnf5, "--setopt=exit_on_lock=1").With(subcommand...)
	deadline := time.Now().Add(time.Duration(*d.LockTimeout) * time.Second)
	for {
		outcome, err := d.Tool(ctx, argv...)
		if err != nil || !lockedOut(outcome) {
			return outcome, err
		}
		if !time.Now().Before(deadline) {
			return outcome, kit.ToolFailf(outcome, "%s lockfile is held by another process", kit.Pick(d.flavour == yum3, "yum", "dnf"))
		}
		if err := sys.Sleep(ctx, min(time.Second, time.Until(deadline))); err != nil {
			return outcome, err
		}
	}
}

// mustInvoke is invoke for a subcommand that has to succeed. It returns the standard output.
func (d *dnfRun) mustInvoke(ctx context.Context, subcommand kit.Argv) (string, error) {
	outcome, err := d.invoke(ctx, subcommand)
	if err == nil {
		err = kit.ToolFailure(d.command().With(subcommand...), outcome)
	}
	return outcome.Stdout, err
}

// lockedOut knows the words of dnf 4, yum 3 and dnf5, in that order.
func lockedOut(outcome sys.Outcome) bool {
	return outcome.Status != 0 && slices.ContainsFunc(
		[]string{"already locked by", "holding the yum lock", "Failed to obtain rpm transaction lock"},
		func(words string) bool { return strings.Contains(outcome.Stdout+outcome.Stderr, words) })
}
