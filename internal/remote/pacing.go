package remote

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/wire"
)

// activity is a kind of task that may go on having effects after it ends, or be hurt by those of another.
type activity int

const (
	noActivity activity = iota
	runsProgram
	installsPackage
	managesService
	restartsService
)

// gaps gives the least time from the end of one activity, on any host, to the start of another.
// Ansible is too slow to leave less, so playbooks count on these without saying so.
var gaps = []struct {
	after, before activity
	length        time.Duration
}{
	// kubectl returns before a pod starts, and restarting the kubelet would cancel that start.
	{runsProgram, restartsService, time.Second},
	// A daemon counts as started before it listens, or before it finds that it must exit.
	{managesService, runsProgram, time.Second / 2},
	{installsPackage, runsProgram, time.Second / 2},
	{installsPackage, managesService, time.Second / 2},
	{installsPackage, restartsService, time.Second / 2},
}

var (
	programModules = []string{"command", "shell", "script", "expect", "uri", "helm"}
	// Other package managers start no services.
	packageModules = []string{"apt", "package"}
	serviceModules = []string{"service", "systemd", "systemd_service", "sysvinit", "service_facts"}
)

func activityOf(call *wire.Call) activity {
	switch {
	case call.Check:
		return noActivity
	case call.Foreign != nil || slices.Contains(programModules, call.Module):
		return runsProgram
	case slices.Contains(packageModules, call.Module):
		return installsPackage
	case !slices.Contains(serviceModules, call.Module):
		return noActivity
	case call.Args.Text("state") == "restarted":
		return restartsService
	}
	return managesService
}

// pacer keeps the gaps. It is safe for concurrent use.
type pacer struct {
	factor float64 // stretches every gap

	mu    sync.Mutex
	ended [restartsService + 1]time.Time
}

// await returns when an activity may start, or with the error of ctx.
func (p *pacer) await(ctx context.Context, next activity) error {
	var wait time.Duration
	p.mu.Lock()
	for _, gap := range gaps {
		if last := p.ended[gap.after]; gap.before == next && !last.IsZero() {
			wait = max(wait, time.Duration(p.factor*float64(gap.length))-time.Since(last))
		}
	}
	p.mu.Unlock()
	if wait <= 0 {
		return nil
	}
	return sys.Sleep(ctx, wait)
}

// note records the end of an activity, if it can have set something going. result may be nil.
func (p *pacer) note(done activity, result *value.Dict) {
	if done == restartsService {
		done = managesService
	}
	changed := result != nil && result.Flag("changed")
	// What a program reports is no guide, as many modules that run one never report a change.
	if done == runsProgram || changed && (done == installsPackage || done == managesService && result.Text("state") == "started") {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ended[done] = time.Now()
	}
}
