package services

import (
	"context"

	"github.com/gplay-project/gplay/internal/base/daemons"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// start watches what a verb starts, so that later tasks need not wait for a service that has nothing left to do.
type start struct{ mark daemons.Mark }

// watchStart is called before the verb is run. A reload is not watched, as it sets old processes to work.
func watchStart(t *kit.Task, verb string) start {
	if !t.NotesDaemons || t.Async > 0 || verb != "start" && verb != "restart" {
		return start{}
	}
	return start{daemons.Now()}
}

// noteRest says in the result if the service is at rest. One that should leave a process and has left none is not: it
// has died and may be started again, or runs out of sight.
func (s start) noteRest(ctx context.Context, result kit.Result, leavesProcess bool) {
	if atRest, anyLeft := s.mark.AwaitRest(ctx); atRest && (anyLeft || !leavesProcess) {
		result[wire.DaemonKey] = false
	}
}
