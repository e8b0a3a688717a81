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

// noteRest says in the result if the service is at rest.
func (s start) noteRest(ctx context.Context, result kit.Result) {
	if s.mark.AwaitRest(ctx) {
		result[wire.DaemonKey] = false
	}
}
