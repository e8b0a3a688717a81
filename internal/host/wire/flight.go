package wire

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Flight is a series that has been sent. It belongs to one goroutine.
type Flight struct {
	client  *Client
	id      uint32
	pending *pendingCall
	finish  context.CancelCauseFunc
	left    int // how many of its calls may still be answered
}

// Call runs one call. If ctx ends first and Stops it, the call's processes are killed and ctx's error
// is returned. Any other end of ctx gives ErrLeftRunning.
func (c *Client) Call(ctx context.Context, call *Call) (*value.Dict, error) {
	flight, err := c.Send(ctx, Series{Steps: []Step{{Call: call}}})
	if err != nil {
		return nil, err
	}
	return flight.Next(call.Output)
}

// Send starts a series, on which ctx acts as in Call. Its answers must be taken until it is over.
func (c *Client) Send(ctx context.Context, series Series) (*Flight, error) {
	request := newFrame()
	request.series(series)
	if err := request.check(); err != nil {
		return nil, fmt.Errorf("cannot send the task's arguments: %w", err)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if c.alive.Err() != nil {
		return nil, ErrNotStarted
	}
	ctx, finish := context.WithCancelCause(ctx)
	pending := &pendingCall{ctx: ctx, sent: time.Now(), frames: make(chan frame, windowChunks+len(series.Steps))}
	for _, step := range series.Steps {
		pending.files = append(pending.files, step.Files...)
	}
	f := &Flight{client: c, id: c.calls.add(pending), pending: pending, finish: finish, left: len(series.Steps)}
	c.countRoundTrip()
	// Writing can block on a stuck host, and waiting must stay free to notice that.
	go f.write(series, request.buf)
	return f, nil
}

// write sends the request, and then any change of mind.
func (f *Flight) write(series Series, request []byte) {
	c, ctx := f.client, f.pending.ctx
	for _, step := range series.Steps {
		if err := c.sendSources(step.Foreign); err != nil {
			c.giveUp(err)
			return
		}
	}
	if err := c.out.write(kindCall, f.id, request); err != nil {
		c.giveUp(err)
		return
	}
	select {
	case <-series.Hold:
	case <-ctx.Done():
	}
	if len(series.Steps) > 1 && !f.pending.answered.Load() {
		c.out.signal(kindHold, f.id)
	}
	if <-ctx.Done(); !f.pending.answered.Load() && Stops(ctx) {
		c.out.signal(kindCancel, f.id)
	}
}

// IsOver reports whether no answer is to come. Until then, the next call has been started.
func (f *Flight) IsOver() bool { return f.left == 0 }

// Next waits for the next call's answer, and writes what that call streams back to output, which may be nil.
// An error ends the flight.
func (f *Flight) Next(output io.Writer) (result *value.Dict, err error) {
	answer, err := f.await(output)
	if f.left--; err == nil {
		result, err = f.decode(answer)
	}
	if err != nil || answer.kind != kindInterim {
		f.left = 0
		f.client.calls.remove(f.id)
		f.finish(nil)
	}
	return result, err
}

func (f *Flight) await(output io.Writer) (frame, error) {
	c, pending := f.client, f.pending
	ping := time.NewTicker(pingInterval)
	defer ping.Stop()
	var (
		failure   error // why the call was cancelled
		cancelled = pending.ctx.Done()
		grace     <-chan time.Time
		silent    int
		heard     uint64
	)
	for {
		select {
		case received := <-pending.frames:
			if received.kind != kindOutput {
				return received, failure
			}
			if failure == nil && output != nil {
				if _, failure = output.Write(received.payload); failure != nil {
					f.finish(ErrStop)
				}
			}
			f.acknowledge()
		case <-cancelled:
			if !Stops(pending.ctx) {
				return frame{}, ErrLeftRunning
			}
			if cancelled, grace = nil, time.After(cancelGrace); failure == nil {
				failure = pending.ctx.Err()
			}
		case <-grace:
			return frame{}, failure
		case <-ping.C:
			if silent++; c.heard.Load() != heard {
				silent, heard = 0, c.heard.Load()
			}
			if silent >= maxSilentPings {
				c.giveUp(errSilent)
			}
			go c.out.signal(kindPing, 0)
		case <-c.alive.Done():
			if len(pending.frames) == 0 {
				return frame{}, &LostError{Cause: context.Cause(c.alive)}
			}
		}
	}
}

// acknowledge lets the agent send one more chunk of output.
func (f *Flight) acknowledge() {
	if f.pending.unsentAcks.Add(1) > maxUnsentAcks {
		f.client.giveUp(errFlooded)
		return
	}
	go func() {
		f.client.out.signal(kindOutputAck, f.id)
		f.pending.unsentAcks.Add(-1)
	}()
}

func (f *Flight) decode(answer frame) (*value.Dict, error) {
	if answer.kind == kindStale {
		return nil, ErrNotStarted
	}
	d := &decoder{rest: answer.payload, ownsPayload: true}
	result := d.dict()
	err := d.finish()
	if err == nil && answer.kind == kindInterim && f.left == 0 {
		err = fmt.Errorf("%w: more answers than calls", ErrMalformed)
	}
	if err != nil {
		f.client.giveUp(err)
		return nil, &LostError{Cause: err}
	}
	return result, nil
}
