package agent

import (
	"context"
	"time"

	"github.com/gplay-project/gplay/internal/base/daemons"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/agent/foreign"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

// Host runs calls as this process's account. The zero value is ready, and must be closed. It is safe for concurrent use.
type Host struct {
	foreign  foreign.Runner
	replicas overlay.Replicas
}

// Close ends the interpreters that were kept warm.
func (h *Host) Close() { h.foreign.Close() }

// Run executes a call, in a child process if it needs one.
func (h *Host) Run(ctx context.Context, call *wire.Call) *value.Dict {
	started := time.Now()
	var before daemons.Mark
	if call.NotesDaemons && !modules.Has(call, spec.ReadOnly) {
		before = daemons.Now()
	}
	result := h.run(ctx, call)
	if !result.Has(wire.DaemonKey) && before.Started() {
		result.Set(wire.DaemonKey, true)
	}
	if call.Identifies {
		result.Set(wire.MachineKey, machineIdentity())
	}
	if call.Timed {
		result.Set(wire.ElapsedKey, int(time.Since(started).Microseconds()))
	}
	return result
}

func (h *Host) run(ctx context.Context, call *wire.Call) *value.Dict {
	if call.Dir != "" && !usableDir(call.Dir) {
		elsewhere := *call
		elsewhere.Dir = ""
		call = &elsewhere
	}
	mode := childFlag
	if call.Async > 0 {
		mode = jobFlag
	} else if !modules.Has(call, spec.Isolated) {
		return h.runHere(ctx, call)
	}
	result, err := runInChild(ctx, mode, call)
	if err != nil {
		return childFailure(call, err)
	}
	return result
}

func (h *Host) runHere(ctx context.Context, call *wire.Call) *value.Dict {
	if call.Foreign == nil && call.Overlay != nil {
		return h.replicas.Serve(call, func(view *overlay.View) *value.Dict { return modules.RunOver(ctx, view, call) })
	} else if call.Foreign == nil {
		return modules.Run(ctx, call)
	}
	result, err := h.foreign.Run(ctx, call)
	if err != nil {
		return failure(err)
	}
	return result
}

func failure(err error) *value.Dict {
	return value.DictOf("changed", false, "failed", true, "msg", err.Error())
}
