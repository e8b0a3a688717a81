package packages

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// aptRetries are the options that say how hard to try to refresh the package lists.
type aptRetries struct {
	Retries  int `arg:"update_cache_retries,default=5" doc:"How many times to try refreshing the package lists."`
	MaxDelay int `arg:"update_cache_retry_max_delay,default=12" doc:"The longest wait between those tries, in seconds. The wait doubles each time."`
}

// aptGet runs apt-get, and waits while another process holds its locks.
func aptGet(ctx context.Context, t *kit.Task, lockTimeout int, args ...string) (sys.Outcome, error) {
	t.Environ = t.Environ.With("DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical")
	deadline := time.Now().Add(time.Duration(lockTimeout) * time.Second)
	for {
		outcome, err := t.Tool(ctx, append([]string{"apt-get"}, args...)...)
		held := strings.Contains(outcome.Stderr, "Could not get lock")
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

func (r aptRetries) update(ctx context.Context, t *kit.Task, lockTimeout int) error {
	for attempt := 1; ; attempt++ {
		outcome, err := aptGet(ctx, t, lockTimeout, "-q", "update")
		// apt-get only warns of a source that it cannot reach.
		if err != nil || outcome.Status == 0 && !strings.Contains(outcome.Stderr, "Some index files failed to download") {
			return err
		}
		if attempt >= r.Retries {
			return kit.Failf("Failed to update apt cache after %d retries: %s", attempt, strings.TrimSpace(outcome.Stderr))
		}
		delay := time.Duration(min(1<<min(attempt-1, 20), r.MaxDelay))*time.Second + rand.N(time.Second)
		if err := sys.Sleep(ctx, delay); err != nil {
			return err
		}
	}
}

// aptCacheTime returns when the package lists were last refreshed.
func aptCacheTime() time.Time {
	for _, path := range []string{"/var/lib/apt/periodic/update-success-stamp", "/var/lib/apt/lists"} {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Unix(0, 0)
}

// withPolicy runs do while policy-rc.d gives a fixed answer to packages that would start services.
func withPolicy(status *int, do func() error) error {
	if status == nil {
		return do()
	}
	const policy, kept = "/usr/sbin/policy-rc.d", "/usr/sbin/policy-rc.d.gplay-kept"
	restore := func() error { return os.Remove(policy) }
	if _, err := os.Lstat(policy); err == nil {
		if err := os.Rename(policy, kept); err != nil {
			return kit.OSError(err)
		}
		restore = func() error { return os.Rename(kept, policy) }
	}
	err := os.WriteFile(policy, fmt.Appendf(nil, "#!/bin/sh\nexit %d\n", *status), 0o755)
	if err == nil {
		err = do()
	}
	return errors.Join(err, restore())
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

func aptDidNothing(output string) bool {
	return strings.Contains(output, "\n0 upgraded, 0 newly installed, 0 to remove")
}
