package packages

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func aptGet(ctx context.Context, t *kit.Task, lockTimeout int, args ...string) (sys.Outcome, error) {
	return runUnlocked(ctx, t, lockTimeout, kit.Argv{"apt-get"}.With(args...))
}

// runUnlocked runs apt-get or dpkg, and waits while another process holds their locks.
func runUnlocked(ctx context.Context, t *kit.Task, lockTimeout int, argv kit.Argv) (sys.Outcome, error) {
	t.Environ = t.Environ.With("DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical")
	deadline := time.Now().Add(time.Duration(lockTimeout) * time.Second)
	for {
		outcome, err := t.Tool(ctx, argv...)
		held := strings.Contains(outcome.Stderr, "Could not get lock") || argv[0] == "dpkg" && strings.Contains(outcome.Stderr, "locked by another process")
		switch {
		case err != nil || outcome.Status == 0 || !held && !strings.Contains(outcome.Stderr, "Could not open lock file"):
			return outcome, err
		case !held || time.Now().After(deadline):
			return outcome, kit.ToolFailf(outcome, "Failed to lock apt for exclusive operation: %s", strings.TrimSpace(outcome.Stderr))
		}
		if err := sys.Sleep(ctx, time.Second); err != nil {
			return outcome, err
		}
	}
}

// dpkg runs a dpkg command that changes packages, or simulates it in check mode.
func (a aptRun) dpkg(ctx context.Context, args ...string) (outcome sys.Outcome, err error) {
	argv := kit.Argv{"dpkg"}.If(a.Check, "--simulate")
	for option := range strings.SplitSeq(a.DpkgOptions, ",") {
		argv = argv.If(option != "", "--"+option)
	}
	argv = argv.With(args...)
	err = a.withPolicy(func() (err error) {
		outcome, err = runUnlocked(ctx, a.Task, a.LockTimeout, argv)
		return err
	})
	if err == nil && outcome.Status != 0 {
		err = kit.ToolFailf(outcome, "%s failed", strings.Join(argv, " "))
	}
	return outcome, err
}

// withPolicy runs do while policy-rc.d gives the task's answer to packages that would start services.
func (a aptRun) withPolicy(do func() error) error {
	if a.PolicyRCD == nil || a.Check {
		return do()
	}
	return withPolicyAt("/usr/sbin/policy-rc.d", *a.PolicyRCD, do)
}

func withPolicyAt(policy string, status int, do func() error) error {
	const mark = "# Written by gplay for the length of one task.\n"
	kept := policy + ".gplay-kept"
	// A task that was killed has left its own script there, and the host's, if any, under the other name.
	if current, _ := os.ReadFile(policy); !strings.Contains(string(current), mark) {
		if err := os.Rename(policy, kept); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return kit.OSError(err)
		}
	}
	err := os.WriteFile(policy, fmt.Appendf(nil, "#!/bin/sh\n%sexit %d\n", mark, status), 0o755)
	if err == nil {
		err = do()
	}
	restored := os.Rename(kept, policy)
	if errors.Is(restored, fs.ErrNotExist) {
		restored = os.Remove(policy)
	}
	return errors.Join(err, restored)
}

// aptSummary returns the part of apt-get's output that says what it does, for a diff.
func aptSummary(output string) string {
	if _, rest, found := strings.Cut(output, "Reading state information...\n"); found {
		output = rest
	}
	if at := strings.Index(output, " not upgraded."); at >= 0 {
		output = output[:at+len(" not upgraded.")]
	}
	return output
}

// aptDidNothing reads apt-get's counts, which leave out the packages whose set-up it only finishes.
func aptDidNothing(output string) bool {
	return strings.Contains(output, "\n0 upgraded, 0 newly installed, 0 to remove") && !strings.Contains(output, " not fully installed or removed.")
}
