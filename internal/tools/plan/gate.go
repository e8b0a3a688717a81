package plan

import (
	"cmp"
	"context"
	"errors"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

var errHeldBack = errors.New("a plan runs no command")

// gate is the only way from a plan to a host. Whatever an action asks for, nothing passes it except in check mode,
// unless the task's turn has been marked as one to run for real.
type gate struct{ *Planner }

type turnKey struct{}

func (g gate) Run(ctx context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	t, _ := ctx.Value(turnKey{}).(*turn)
	if t == nil {
		return nil, errHeldBack
	} else if t.forReal {
		return g.hosts.Run(ctx, to, call)
	}
	m, err := g.machineAt(ctx, to.Login)
	if err != nil {
		return nil, err
	}
	t.calls++
	t.unaware, t.refused = !modules.Has(call, spec.Overlaid|spec.Remembers), false
	// Only a module in Python is sure to heed check mode.
	if call.Foreign != nil && call.Foreign.Style != wire.Python || modules.Has(call, spec.PollsJob) {
		t.declined = true
		return value.DictOf("changed", false, "skipped", true), nil
	}
	if call.Foreign != nil {
		checked := *call
		checked.Check, checked.Async, checked.Audit.Off = true, 0, true
		result, err := g.hosts.Run(ctx, to, &checked)
		t.declined = t.declined || result.Flag("skipped")
		return result, err
	}
	if modules.Has(call, spec.RunsScript) && len(call.Files) == 1 {
		script, _ := call.Files[0].Head(overlay.LargestKept) // one that cannot be read is not shown
		t.script = string(script)
	}
	return g.overlay(ctx, t, m, to, call)
}

// overlay runs a native module over a machine's overlay.
func (g gate) overlay(ctx context.Context, t *turn, m *machine, to remote.Target, call *wire.Call) (*value.Dict, error) {
	f := t.pass.Forecast
	var agent any = to
	if modules.Has(call, spec.Isolated) {
		agent = nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	task := overlay.Task{Name: t.title, Check: f.Check, Unsure: f.Condition, Sketchy: f.Sketchy, Tolerant: f.Tolerant}
	result, report, err := m.Run(ctx, agent, task, call, func(ctx context.Context, call *wire.Call) (*value.Dict, error) {
		return g.hosts.Run(ctx, to, call)
	})
	t.refused, t.declined = result.Has(wire.RefusalKey), t.declined || report.Declined
	t.doubt, t.guess, f.Astray = cmp.Or(t.doubt, report.Doubt), cmp.Or(t.guess, report.Guess), f.Astray || report.Foreseen
	t.foreseen = t.foreseen || report.Foreseen
	t.touches, t.effects = append(t.touches, report.Touches...), append(t.effects, report.Effects...)
	m.record(t, report)
	return result, err
}

func (g gate) Raw(ctx context.Context, to remote.Target, command string) (remote.RawResult, error) {
	if t, _ := ctx.Value(turnKey{}).(*turn); t != nil && t.forReal {
		return g.hosts.Raw(ctx, to, command)
	} else if t != nil {
		t.declined = true
	}
	return remote.RawResult{}, errHeldBack
}

// Reset keeps the connection: no login has been changed that a new one would see.
func (g gate) Reset(remote.Target) {}

func (g gate) Close() { g.hosts.Close() }

// machineAt returns the machine that a login leads to. Each login is asked once.
func (g *Planner) machineAt(ctx context.Context, login remote.Login) (*machine, error) {
	return g.logins.Try(login, func() (*machine, error) { return g.identify(ctx, login) })
}

func (g *Planner) identify(ctx context.Context, login remote.Login) (*machine, error) {
	identity, err := overlay.Identify(ctx, g.session.Level, func(ctx context.Context, call *wire.Call) (*value.Dict, error) {
		call.Audit.Off = true
		return g.hosts.Run(ctx, remote.Target{Login: login}, call)
	})
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.machines[identity] == nil {
		g.machines[identity] = newMachine()
	}
	return g.machines[identity], nil
}
