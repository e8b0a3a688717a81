package scheduler

import (
	"context"
	"strconv"

	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/state"
)

// A CatchUp is for an observer that works behind the run, and may steer it. It follows the start of a playbook,
// a play and a task, and a recap, with the run's lock released. It may wait, and returns what is to change.
type CatchUp func(ctx context.Context, after event.Event) []state.Change

// Exit is the fault by which an observer ends the run, with a status of its own.
type Exit int

func (e Exit) Error() string {
	return "a callback has ended the run with status " + strconv.Itoa(int(e))
}

// announce emits an event, and reports whether the run may go on.
func (r *Run) announce(ctx context.Context, e event.Event) bool {
	if r.emit(e); r.options.CatchUp == nil {
		return true
	}
	var changes []state.Change
	r.unlocked(func() { changes = r.options.CatchUp(ctx, e) })
	for _, change := range changes {
		r.apply(change)
	}
	return r.state.Fault() == nil
}
