package remote

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// maxHandovers limits how often a call that has not started is offered to a new agent.
const maxHandovers = 4

// SeriesRunner is a Runner that can also send calls ahead of their turn.
type SeriesRunner interface {
	// Distance returns the round-trip time to a host, or zero if that is not known yet.
	// It reports false if the host takes no series.
	Distance(to Target) (roundTrip time.Duration, takesSeries bool)
	// Fly prepares a series, which is sent when its first answer is asked for.
	Fly(ctx context.Context, to Target, series wire.Series) Flight
}

// Flight gives the answers to a series in turn, as Runner.Run would. They must be taken until it is over.
type Flight interface {
	// Next waits for an answer. output stands for the call's own Output.
	Next(output io.Writer) (*value.Dict, error)
	// IsOver reports whether no answer is to come. If one is, its call has been started.
	IsOver() bool
}

// Distance implements SeriesRunner.
func (p *Pool) Distance(to Target) (roundTrip time.Duration, takesSeries bool) {
	if to.Container.Limit > 0 || to.Container.Kind.IsFolder() { // each call has a time limit, or the agent must be free to leave
		return 0, false
	}
	h := p.host(to.normalized().Login)
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.roundTrip, true
}

// Fly implements SeriesRunner.
func (p *Pool) Fly(ctx context.Context, to Target, series wire.Series) Flight {
	p.leaveFolders(to.Login)
	return finishedFlight{p.newFlight(ctx, to.normalized(), series)}
}

// finishedFlight gives its answers the form of Run's.
type finishedFlight struct{ *flight }

func (f finishedFlight) Next(output io.Writer) (*value.Dict, error) {
	return finished(f.flight.Next(output))
}

// flight is a series on its way through one of a host's agents.
type flight struct {
	ctx     context.Context
	host    *host
	become  Become
	series  wire.Series
	session *session
	sent    *wire.Flight
}

func (p *Pool) newFlight(ctx context.Context, to Target, series wire.Series) *flight {
	if to.Become.Dir != "" { // the agent's own directory is the one that was asked for
		series.Steps = slices.Clone(series.Steps)
		for i, step := range series.Steps {
			moved := *step.Call
			moved.Dir, series.Steps[i].Call = "", &moved
		}
	}
	return &flight{ctx: ctx, host: p.host(to.Login), become: to.Become, series: series}
}

func (f *flight) IsOver() bool { return f.sent == nil || f.sent.IsOver() }

func (f *flight) Next(output io.Writer) (*value.Dict, error) {
	if f.sent != nil {
		result, err := f.sent.Next(output)
		if errors.Is(err, wire.ErrNotStarted) { // the agent has said that it had
			err = &wire.LostError{Cause: wire.ErrMalformed}
		}
		return result, f.settle(err)
	}
	for range maxHandovers {
		var err error
		if f.session, err = f.host.acquire(f.ctx, f.become); err != nil {
			return nil, explainStop(err, stoppedBeforeTask)
		}
		var result *value.Dict
		if f.sent, err = f.session.client.Send(f.ctx, f.series); err == nil {
			result, err = f.sent.Next(output)
		}
		if err = f.settle(err); !errors.Is(err, wire.ErrNotStarted) {
			return result, err
		}
	}
	return nil, &UnreachableError{errors.New("gplay's agent kept ending before it could start the task")}
}

// settle gives the session back after the last answer, and words an error.
func (f *flight) settle(err error) error {
	if !f.IsOver() {
		return err
	}
	lost, isLost := errors.AsType[*wire.LostError](err)
	if isLost {
		err = f.session.explain(lost)
	}
	if errors.Is(err, wire.ErrLeftRunning) {
		f.session.leftRunning.Store(true)
	}
	f.host.release(f.session, isLost || errors.Is(err, wire.ErrNotStarted))
	return err
}
