package remote

import (
	"context"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/agent"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Options configures a Pool. Any field may be nil.
type Options struct {
	// Environ is the environment of local tasks and of the SSH client, if it is not the process's.
	Environ sys.Environ
	// Warn receives what the user should know although no task fails for it.
	Warn func(message string)
	// Passphrase asks the user for the passphrase of a private key. Without it, such keys are passed over.
	Passphrase func(keyFile string) (string, error)
	// Confirm asks the user whether to trust an unknown host key. Without it, the answer is no.
	Confirm func(question string) bool
	// Trace receives the steps of each login that is Traced.
	Trace func(address, message string)
	// OnRoundTrip is called whenever a task waits for an answer from across the connection.
	OnRoundTrip func()
}

// Pool is the Runner for real hosts. The program must call agent.RunIfInvoked as it starts.
type Pool struct {
	options Options
	dialer  *transport.Dialer
	here    agent.Local

	mu      sync.Mutex
	hosts   map[Login]*host
	folders []*host // those whose kind of container IsFolder
	leaving sync.Mutex
}

// NewPool returns a pool with no connections yet.
func NewPool(options Options) *Pool {
	return &Pool{
		options: options,
		dialer:  &transport.Dialer{Warn: options.Warn, Passphrase: options.Passphrase, Confirm: options.Confirm},
		here:    agent.Local{Environ: options.Environ},
		hosts:   map[Login]*host{},
	}
}

// normalized makes targets that mean the same equal.
func (t Target) normalized() Target {
	if t.Local {
		t.Login = Login{Local: true, Timeout: t.Timeout}
	}
	if t.Become.User == "" {
		t.Become.User = "root"
	}
	if t.Become.Method == "" {
		t.Become = Become{}
	}
	return t
}

func (p *Pool) host(login Login) *host {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hosts[login] == nil {
		p.hosts[login] = newHost(p, login)
		if login.Container.Kind.IsFolder() {
			p.folders = append(p.folders, p.hosts[login])
		}
	}
	return p.hosts[login]
}

// Run implements Runner.
func (p *Pool) Run(ctx context.Context, to Target, call *wire.Call) (result *value.Dict, err error) {
	p.leaveFolders(to.Login)
	if to = to.normalized(); to.Local && to.Become.Method == "" {
		result, err = p.here.Run(ctx, call)
	} else {
		result, err = withinLimit(ctx, to.Login, func(ctx context.Context) (*value.Dict, error) {
			return p.newFlight(ctx, to, wire.Series{Steps: []wire.Step{{Call: call}}}).Next(call.Output)
		})
	}
	return finished(result, err)
}

// finished makes a call's answer ready for the engine.
func finished(result *value.Dict, err error) (*value.Dict, error) {
	if err != nil {
		return nil, explainStop(err, stoppedDuringTask)
	}
	stdout, _ := result.Get("stdout").(string)
	stderr, _ := result.Get("stderr").(string)
	if err := checkLines(stdout, stderr); err != nil {
		return nil, err
	}
	AddLines(result)
	return result, nil
}

// Reset implements Runner.
func (p *Pool) Reset(to Target) {
	p.host(to.normalized().Login).reset()
	if !to.Local && to.Container.Kind == "" {
		p.dialer.StopSharing(transport.Endpoint{Login: to.Login, Environ: p.options.Environ})
	}
}

// Close implements Runner.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var closing sync.WaitGroup
	for _, h := range p.hosts {
		closing.Go(h.close)
	}
	closing.Wait()
	clear(p.hosts)
	p.folders = nil
	p.dialer.Close()
	p.here.Close()
}
