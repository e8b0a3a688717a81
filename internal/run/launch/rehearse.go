package launch

import (
	"context"
	"time"

	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/run/session"
)

// To ask a host who it is costs it nothing, so that need not wait for a fork.
const hostsAskedAtOnce = 50

// Rehearse replays a journal on the present files, and then asks the hosts whether they are the same machines.
// The session is used up by that. Its error is a fault in the content.
func Rehearse(ctx context.Context, s *session.Session, o Options, playbooks []*expand.Playbook, rehearsal *journal.Rehearsal) error {
	s.Vars.FactCache = s.Vars.FactCache.ReadOnly()
	o.Journal, o.Observer, o.Watch = rehearsal.Journal, event.ObserverFunc(func(event.Event) {}), event.Watch{}
	o.Sleep = func(context.Context, time.Duration) error { return nil }
	run := New(ctx, s, o)
	defer run.stopWaiting()
	defer run.pool.Close()
	if _, err := run.scheduler.Playbooks(ctx, playbooks); err != nil && !rehearsal.HasEnded() {
		return err
	}
	rehearsal.Knows = func(host string) bool { return s.Inventory.Host(host) != nil }
	rehearsal.CheckMachines(ctx, run.pool, s.Level, max(s.Settings.Forks, hostsAskedAtOnce))
	return nil
}
