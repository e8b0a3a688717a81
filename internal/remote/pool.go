package remote

import (
	"context"
	"errors"
	"os"

	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/wire"
	"github.com/gplay-project/gplay/modules"
)

// Options configures a Pool. Any field may be nil.
type Options struct {
	// Warn receives what the user should know although no task fails for it.
	Warn func(message string)
	// Passphrase asks the user for the passphrase of a private key. Without it, such keys are passed over.
	Passphrase func(keyFile string) (string, error)
	// Confirm asks the user whether to trust an unknown host key. Without it, the answer is no.
	Confirm func(question string) bool
	// OnRoundTrip is called whenever a task waits for an answer from across the connection.
	OnRoundTrip func()
}

// Pool is the Runner for real hosts.
type Pool struct{ options Options }

// NewPool returns a pool with no connections yet.
func NewPool(options Options) *Pool { return &Pool{options: options} }

var errLocalOnly = errors.New("only the local connection without become is implemented")

// Run implements Runner.
func (p *Pool) Run(ctx context.Context, to Target, call *wire.Call) (*value.Dict, error) {
	if !to.Local || to.Become.Method != "" {
		return nil, errLocalOnly
	}
	result := modules.Run(ctx, call)
	AddLines(result)
	return result, nil
}

// Raw implements Runner.
func (p *Pool) Raw(ctx context.Context, to Target, command string) (RawResult, error) {
	if !to.Local || to.Become.Method != "" {
		return RawResult{}, errLocalOnly
	}
	outcome, err := sys.Run(ctx, sys.Command{Argv: []string{"/bin/sh", "-c", command}, Env: os.Environ()})
	return RawResult(outcome), err
}

// Reset implements Runner.
func (p *Pool) Reset(Target) {}

// Close implements Runner.
func (p *Pool) Close() {}
