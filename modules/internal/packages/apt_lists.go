package packages

import (
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// firstUseStamp says that an apt task has run on this host. Under Ansible, python3-apt being installed says so.
const firstUseStamp = "/var/lib/apt/periodic/gplay-stamp"

// aptRetries are the options that say how hard to try to refresh the package lists.
type aptRetries struct {
	Retries  int `arg:"update_cache_retries,default=5" doc:"How many times to try refreshing the package lists."`
	MaxDelay int `arg:"update_cache_retry_max_delay,default=12" doc:"The longest wait between those tries, in seconds. The wait doubles each time."`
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

// refresh fetches the package lists if the task asks for that. So does a host's first apt task: Ansible does it
// on the way to installing python3-apt, and playbooks for fresh images count on that.
func (a aptRun) refresh(ctx context.Context) (kit.Result, error) {
	first := !a.Check && a.isFirstUse()
	always := a.UpdateCache && a.CacheValidTime == 0
	if first && !always && (a.UpdateCache || !a.Given("update_cache")) {
		if err := a.updateOnce(ctx); err != nil {
			return nil, err
		}
	}
	before := aptCacheTime()
	stale := a.listsAreStale()
	if stale && !a.Check {
		if err := a.update(ctx, a.Task, a.LockTimeout); err != nil {
			return nil, err
		}
	}
	if first {
		_ = os.WriteFile(firstUseStamp, nil, 0o644) // without it the next task only refreshes again
	}
	after := aptCacheTime().Unix()
	return kit.Result{"cache_updated": stale && (a.Check || after != before.Unix()), "cache_update_time": after}, nil
}

// listsAreStale reports whether the task asks for the lists to be refreshed now.
func (a aptRun) listsAreStale() bool {
	if a.CacheValidTime == 0 {
		return a.UpdateCache
	}
	return a.CacheValidTime > 0 && time.Since(aptCacheTime()) > time.Duration(a.CacheValidTime)*time.Second
}

func hasLists() bool { return len(re.Glob("/var/lib/apt/lists/*Packages*")) > 0 }

func (a aptRun) isFirstUse() bool {
	return a.InstallModuleDeps && os.Geteuid() == 0 && !sys.Exists(firstUseStamp) && !sys.Exists("/usr/lib/python3/dist-packages/apt/__init__.py")
}

func (a aptRun) updateOnce(ctx context.Context) error {
	outcome, err := aptGet(ctx, a.Task, a.LockTimeout, "-q", "update")
	if err != nil {
		return err
	}
	return kit.ToolFailure([]string{"apt-get", "update"}, outcome)
}

// needLists fetches the package lists on a host that has none, such as a container whose image was cleaned.
func (a aptRun) needLists(ctx context.Context) error {
	if a.Check || !a.InstallModuleDeps || a.Given("update_cache") || hasLists() {
		return nil
	}
	return a.updateOnce(ctx)
}
