package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
)

const (
	// To a nearer host, a round trip costs less than the doubt about what has run if the link is lost.
	distant = 2 * time.Millisecond
	// A series lasts for this many round trips, so that waiting for the next adds a tenth at most.
	roundTripsPerSeries           = 10
	shortestSeries, longestSeries = 100 * time.Millisecond, time.Second
	// A host's next series has twice as many calls as its last got through, within these bounds.
	fewestCalls, firstCalls, mostCalls = 4, 64, 512
)

var errStrayed = errors.New("internal error in gplay: the host has run something else than this, which was sent ahead of its turn. " +
	"Please report that, and set send_ahead to never meanwhile")

// flight is the calls that a host has been sent before their turn. Each still has its turn: the task runs as
// usual, and finds its call answered. A flight exists only while its next call has been started, or may have been.
type flight struct {
	answers remote.Flight
	to      remote.Target
	calls   []scouted // those whose turn is still to come
	sent    int
	lost    error // why it is not known what became of them

	hold    context.CancelFunc
	expires time.Time     // by then the last call that can start has had its turn
	over    chan struct{} // closed when it is removed
}

// flights holds them by host. It is safe for concurrent use.
type flights struct {
	mu     sync.Mutex
	byHost map[string]*flight
	sizes  map[string]int
	paused int
}

func (fs *flights) of(host string) *flight {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.byHost[host]
}

// open adds a flight that has no calls yet, and returns how many it may have.
func (fs *flights) open(host string, f *flight) (most int) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.paused > 0 {
		return 0
	}
	if fs.byHost == nil {
		fs.byHost, fs.sizes = map[string]*flight{}, map[string]int{}
	}
	if fs.byHost[host] = f; fs.sizes[host] == 0 {
		return firstCalls
	}
	return fs.sizes[host]
}

func (fs *flights) close(host string, f *flight) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if taken := f.sent - len(f.calls); len(f.calls) > 0 {
		fs.sizes[host] = min(max(2*taken, fewestCalls), mostCalls)
	} else {
		fs.sizes[host] = min(max(2*taken, cmp.Or(fs.sizes[host], firstCalls)), mostCalls)
	}
	delete(fs.byHost, host)
	f.hold()
	close(f.over)
}

func (fs *flights) holdAll() []*flight {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	open := slices.Collect(maps.Values(fs.byHost))
	for _, f := range open {
		f.hold()
	}
	return open
}

// IsAhead is for a run that is stopping. It reports whether a host has started a call whose turn is still
// to come, and so must be taken that far. The host then starts no more.
func (x *Executor) IsAhead(host string) bool {
	f := x.flights.of(host)
	if f != nil {
		f.hold()
	}
	return f != nil
}

// HoldAll has the hosts start no more of the calls that they have been sent ahead.
func (x *Executor) HoldAll() { x.flights.holdAll() }

// KeepToTurns has no call sent ahead until end is called, and waits until those that were have had their turn.
func (x *Executor) KeepToTurns() (end func()) {
	fs := &x.flights
	fs.mu.Lock()
	fs.paused++
	fs.mu.Unlock()
	open := fs.holdAll()
	for _, f := range open {
		select {
		case <-f.over:
		case <-time.After(time.Until(f.expires)): // its last call takes long
		}
	}
	return func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		fs.paused--
	}
}

// Abandon gives up a host's calls whose turn has not come, if there are any, and says which they are.
func (x *Executor) Abandon(host string) {
	f := x.flights.of(host)
	if f == nil {
		return
	}
	for f.hold(); !f.answers.IsOver(); {
		_, _ = f.answers.Next(nil)
	}
	if len(f.calls) > 0 {
		last := f.calls[len(f.calls)-1].task
		x.Vars.Warn(diag.Errorf(last.At, "The tasks and items up to this one had been sent to %s ahead of their turn (%d), and may have run", host, len(f.calls)).
			WithHint(fmt.Sprintf("GPLAY_SEND_AHEAD=%s sends each at its turn.", config.SendAheadNever)))
	}
	x.flights.close(host, f)
}

// dropLostCalls ends a flight that was lost during this job.
func (j *job) dropLostCalls() {
	if f := j.x.flights.of(j.host.Name); f != nil && f.lost != nil {
		j.x.Abandon(j.host.Name)
	}
}

// aheadRunner is the Runner of a job that may send ahead.
type aheadRunner struct {
	remote.Runner
	job *job
}

func (r aheadRunner) Run(ctx context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	j := r.job
	f := j.x.flights.of(j.host.Name)
	switch {
	case f == nil:
		if f = j.takeOff(ctx, to, call); f == nil {
			return r.Runner.Run(ctx, to, call)
		}
	case f.lost != nil && len(f.calls) > 0 && f.calls[0].task == j.task: // a later item of the loop, which must not run twice
		f.calls = f.calls[1:]
		return nil, f.lost
	case f.lost != nil:
		j.x.Abandon(j.host.Name)
		return r.Runner.Run(ctx, to, call)
	case to != f.to || call.Fingerprint() != f.calls[0].fingerprint:
		sources := f.calls[0].Sources
		if j.x.Abandon(j.host.Name); len(sources) > 0 {
			return nil, fmt.Errorf("%s changed on the controller after this task had been sent ahead of its turn, so the host got what it held before. "+
				"If the playbook itself changes it, set send_ahead to never", sources[len(sources)-1])
		}
		return nil, errStrayed
	}
	result, err := f.answers.Next(call.Output)
	f.calls = f.calls[1:]
	if remote.LeavesOutcomeUnknown(err) && len(f.calls) > 0 {
		f.lost = err
	} else if f.answers.IsOver() {
		if j.x.flights.close(j.host.Name, f); j.page != nil {
			j.page.CaughtUp()
		}
	}
	return result, err
}

// takeOff returns a flight that starts with the job's call, or nil if that is to go alone.
func (j *job) takeOff(ctx context.Context, to remote.Target, call *wire.Call) *flight {
	x := j.x
	runner, canFly := x.Runner.(remote.SeriesRunner)
	if !canFly || j.looping == nil && j.ahead.Tasks == nil {
		return nil
	}
	roundTrip, takesSeries := runner.Distance(to)
	isWorthIt := roundTrip >= distant && !to.Local || x.Settings.SendAhead == config.SendAheadAlways
	if !takesSeries || !isWorthIt || !x.pacer.isSettled(j.pace, j.start.Lockstep, x.Settings.Pacing) {
		return nil
	}
	lasts := min(max(roundTripsPerSeries*roundTrip, shortestSeries), longestSeries)
	wanted, hold := context.WithCancel(x.Uninterrupted)
	f := &flight{to: to, hold: hold, expires: time.Now().Add(lasts + 2*roundTrip + longestSeries), over: make(chan struct{})}
	most := x.flights.open(j.host.Name, f)
	if most == 0 {
		hold()
		return nil
	}
	defer func() {
		if f.answers == nil {
			x.flights.close(j.host.Name, f)
		}
	}()
	found := scoutFrom(ctx, j, to, most)
	if len(found.calls) < 2 || found.calls[0].fingerprint != call.Fingerprint() || wanted.Err() != nil {
		return nil
	}
	series := wire.Series{Lasts: lasts, Hold: wanted.Done()}
	for _, found := range found.calls {
		found.Identifies = j.page != nil && !to.Local
		series.Steps = append(series.Steps, found.Step)
	}
	series.Steps[0].Call, series.Steps[0].Sources = call, nil
	if j.page != nil {
		j.page.SentAhead(found.jobs)
	}
	f.answers, f.calls, f.sent = runner.Fly(ctx, to, series), found.calls, len(found.calls)
	return f
}
