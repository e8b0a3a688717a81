// Package state holds all that a run changes: variables, the inventory, statistics, and what each
// host has come to. Every change goes through Apply.
//
// Where a run is in its playbook is no state. That is the scheduler's call stack.
package state

import (
	"cmp"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
)

// Run is the state of one run. Its methods are for one goroutine at a time.
type Run struct {
	vars      *vars.Manager
	inventory *inventory.Inventory

	hosts       map[string]*Host
	losses      Losses
	spared      []*Host
	pending     []event.PendingHandler
	stats       *value.Dict
	joined      []*action.Membership // all that add_host and group_by have asked for
	added       []string
	changes     int // to the inventory
	refreshedAt int // see RefreshedAt
	stopped     string
	fault       error
}

// New returns the state of a run that has not started.
func New(variables *vars.Manager) *Run {
	return &Run{vars: variables, inventory: variables.Inventory, hosts: map[string]*Host{}, stats: value.NewDict(0)}
}

// Change is one of this package's types of change.
type Change interface{ apply(*Run) }

// Apply makes a change. One that cannot be made becomes the run's Fault.
func (r *Run) Apply(change Change) { change.apply(r) }

// Stop lets nothing more start, apart from always sections.
type Stop struct{ Reason string }

func (c Stop) apply(r *Run) { r.stopped = c.Reason }

// Stopped says why nothing more may start. It is empty while the run goes on.
func (r *Run) Stopped() string { return r.stopped }

// Abort ends the run at once for a fault in its content, unless Err is nil. The first counts.
type Abort struct{ Err error }

func (c Abort) apply(r *Run) { r.fault = cmp.Or(r.fault, c.Err) }

// Fault returns what has aborted the run, or nil.
func (r *Run) Fault() error { return r.fault }
