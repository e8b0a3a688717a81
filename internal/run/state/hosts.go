package state

import (
	"maps"
	"slices"

	"github.com/gplay-project/gplay/internal/run/event"
)

// Standing says how a host has fallen behind, if it has.
type Standing uint8

// The standings. A host may have several.
const (
	Failed Standing = 1 << iota // beyond rescue, by its own fault or by another host's
	Unreachable
	Unfinished // the run stopped before all its plays were done

	Lost = Failed | Unreachable
)

// Host is what a host has come to, over all plays.
type Host struct {
	name     string
	counts   event.Counts
	counted  bool // it has a line in the recap
	standing Standing
	failures []*event.Failure
}

// Is reports whether the host has any of the standings. A nil one has none.
func (h *Host) Is(standing Standing) bool { return h != nil && h.standing&standing != 0 }

// Failures returns those that have not been rescued so far.
func (h *Host) Failures() []*event.Failure { return h.failures }

// Hosts returns the hosts that have taken part, by name. The caller must not change the map.
func (r *Run) Hosts() map[string]*Host { return r.hosts }

// Losses lists a host's name each time that it was lost, and each time that it came back.
type Losses []string

// Losses returns those so far, at no cost. Later changes do not show in them.
func (r *Run) Losses() Losses { return slices.Clip(r.losses) }

// Set tells for each name whether the host is lost in the end.
func (l Losses) Set() map[string]bool {
	lost := make(map[string]bool, len(l))
	for _, name := range l {
		lost[name] = !lost[name]
	}
	return lost
}

func (r *Run) setStanding(host *Host, standing Standing) {
	wasLost := host.Is(Lost)
	if host.standing = standing; host.Is(Lost) != wasLost {
		r.losses = append(r.losses, host.name)
	}
}

// Enlist makes a host take part, if it does not yet.
type Enlist struct{ Name string }

func (c Enlist) apply(r *Run) {
	if r.hosts[c.Name] == nil {
		r.hosts[c.Name] = &Host{name: c.Name}
	}
}

// Count adds to a host's line in the recap. No figure falls below zero.
type Count struct {
	Host *Host
	event.Counts
}

func (c Count) apply(*Run) {
	n := &c.Host.counts
	n.OK, n.Changed, n.Skipped, n.Ignored = max(n.OK+c.OK, 0), n.Changed+c.Changed, n.Skipped+c.Skipped, n.Ignored+c.Ignored
	n.Failed, n.Unreachable, n.Rescued = n.Failed+c.Failed, n.Unreachable+c.Unreachable, n.Rescued+c.Rescued
	c.Host.counted = true
}

// Mark gives a host a standing, a failure to explain, or both.
type Mark struct {
	Host     *Host
	Standing Standing
	Failure  *event.Failure
}

func (c Mark) apply(r *Run) {
	if r.setStanding(c.Host, c.Host.standing|c.Standing); c.Failure != nil {
		c.Host.failures = append(c.Host.failures, c.Failure)
	}
}

// Forgive takes a standing away, and all but the first Keep of a host's failures.
type Forgive struct {
	Host     *Host
	Standing Standing
	Keep     int
}

func (c Forgive) apply(r *Run) {
	r.setStanding(c.Host, c.Host.standing&^c.Standing)
	c.Host.failures = c.Host.failures[:min(c.Keep, len(c.Host.failures))]
}

// Spare names the hosts that were written off for another's failure, and have come through a rescue to the
// end of their batch. They are failed for any batch that follows, but not if the run ends here.
type Spare struct{ Hosts []*Host }

func (c Spare) apply(r *Run) {
	for _, host := range r.spared {
		r.setStanding(host, host.standing|Failed)
	}
	for _, host := range c.Hosts {
		r.setStanding(host, host.standing&^Failed)
	}
	r.spared = c.Hosts
}

// OweHandler notes a handler that was notified on a host, and that the run will not come to.
type OweHandler struct{ Host, Name string }

func (c OweHandler) apply(r *Run) {
	i := slices.IndexFunc(r.pending, func(p event.PendingHandler) bool { return p.Name == c.Name })
	if i < 0 {
		i, r.pending = len(r.pending), append(r.pending, event.PendingHandler{Name: c.Name})
	}
	r.pending[i].Hosts = append(r.pending[i].Hosts, c.Host)
}

// With lists the hosts that have any of the standings, sorted.
func (r *Run) With(standing Standing) (names []string) {
	for name, host := range r.hosts {
		if host.Is(standing) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Recap returns the counts and the statistics so far.
func (r *Run) Recap() *event.Recap {
	recap := &event.Recap{Hosts: map[string]event.Counts{}, Custom: r.stats}
	for name, host := range r.hosts {
		if host.counted {
			recap.Hosts[name] = host.counts
		}
	}
	return recap
}

// Report says which hosts did not finish, and why.
func (r *Run) Report() *event.Report {
	report := &event.Report{Total: len(r.hosts), Stopped: r.stopped, Pending: r.pending}
	for _, handler := range report.Pending {
		slices.Sort(handler.Hosts)
	}
	for _, name := range slices.Sorted(maps.Keys(r.hosts)) {
		if host := r.hosts[name]; len(host.failures) > 0 {
			report.Losses = append(report.Losses, event.Loss{Host: name, Failures: host.failures})
		} else if host.Is(Unfinished | Failed) {
			report.Unfinished = append(report.Unfinished, name)
		}
	}
	return report
}
