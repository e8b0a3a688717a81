package journal

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// A playbook may itself give a host a new identity, so that is asked for with each call that can change
// the host, and with others after this long.
const identityLasts = 200 * time.Millisecond

// machine is what is known of the machine behind a host's name.
type machine struct {
	mu       sync.Mutex
	identity string
	asked    time.Time
	// isDoubted is set if it could not be asked before the resume began.
	isDoubted bool
}

func (j *Journal) machine(host string) *machine {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.machines[host] == nil {
		j.machines[host] = &machine{identity: j.past.machines[host]}
	}
	return j.machines[host]
}

// identify returns nothing if the host does not answer.
func identify(ctx context.Context, runner remote.Runner, to remote.Target, level compat.Level) string {
	result, _ := runner.Run(ctx, to, &wire.Call{Module: "ping", Args: value.NewDict(0), Level: level, Identifies: true, Audit: wire.Audit{Off: true}})
	return result.Text(wire.MachineKey)
}

// Run sends a call, and keeps track of which machine answers for a host.
func (p *Page) Run(ctx context.Context, runner remote.Runner, host string, to remote.Target, call *wire.Call) (*value.Dict, error) {
	if to.Local {
		return runner.Run(ctx, to, call)
	}
	m := p.journal.machine(host)
	if err := m.settleDoubt(ctx, runner, host, to, call.Level); err != nil {
		return nil, err
	}
	m.mu.Lock()
	if call.Identifies = !p.sent.Call.ReadOnly || time.Since(m.asked) > identityLasts; call.Identifies {
		m.asked = time.Now()
	}
	m.mu.Unlock()
	result, err := runner.Run(ctx, to, call)
	if identity := result.Text(wire.MachineKey); identity != "" {
		result.Delete(wire.MachineKey)
		m.mu.Lock()
		defer m.mu.Unlock()
		if identity != m.identity {
			m.identity = identity
			p.journal.log.add(&record{Kind: kindMachine, Host: host, Name: identity})
		}
	}
	return result, err
}

func (m *machine) settleDoubt(ctx context.Context, runner remote.Runner, host string, to remote.Target, level compat.Level) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.isDoubted {
		return nil
	}
	identity := identify(ctx, runner, to, level)
	if identity != "" && identity != m.identity {
		return fmt.Errorf("%s has been reinstalled or replaced, and could not be asked when this resume began. Resume again to start it from the top.", host)
	}
	m.isDoubted = identity == ""
	return nil
}
