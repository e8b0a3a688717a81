package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
)

const (
	// How long a cancelled call is given to kill its processes and clean up.
	cancelGrace = 2 * time.Second
	// While a call waits, the agent is pinged at this interval, and given up after so many silent ones.
	pingInterval   = 15 * time.Second
	maxSilentPings = 12
	// These bound the goroutines that wait to write to an agent which has stopped reading.
	maxOpenFiles  = 256
	maxUnsentAcks = 32 * windowChunks
)

// ErrNotStarted says that a call has not run and never will, so another agent may be given it.
var ErrNotStarted = errors.New("the agent did not start the task")

// LostError says that the stream ended while a call was under way, so its outcome is unknown.
type LostError struct{ Cause error }

func (e *LostError) Error() string { return e.Cause.Error() }
func (e *LostError) Unwrap() error { return e.Cause }

// Ended reports whether the stream ended from the other side, and was not given up by the client.
func (e *LostError) Ended() bool {
	return !errors.Is(e.Cause, ErrMalformed) && !errors.Is(e.Cause, errSilent)
}

var (
	errSilent  = errors.New("gplay's agent has stopped answering")
	errFlooded = fmt.Errorf("%w: more output than was asked for", ErrMalformed)
)

// Client is the controller's end of a stream to an agent, which it does not trust.
// It is safe for concurrent use.
type Client struct {
	out         frameWriter
	hangUp      func()
	onRoundTrip func()

	calls table[pendingCall]
	files table[sendingFile]
	heard atomic.Uint64 // counts the frames received

	sourcesMu   sync.Mutex
	sentSources map[string]bool

	alive context.Context // ends with the stream, and has the reason as its cause
	end   context.CancelCauseFunc
}

type pendingCall struct {
	ctx        context.Context
	files      []File
	frames     chan frame // its output, and then its answer
	answered   atomic.Bool
	unsentAcks atomic.Int64
}

type sendingFile struct {
	window window
	stop   context.CancelFunc
}

// NewClient serves calls over r and w. It calls hangUp when it gives the stream up, which must
// make blocked reads and writes return. onRoundTrip may be nil.
func NewClient(r *bufio.Reader, w io.Writer, hangUp, onRoundTrip func()) *Client {
	c := &Client{out: frameWriter{w: w}, hangUp: hangUp, onRoundTrip: onRoundTrip, sentSources: map[string]bool{}}
	c.alive, c.end = context.WithCancelCause(context.Background())
	go func() {
		for {
			f, err := readFrame(r)
			if err == nil {
				err = c.receive(f)
			}
			if err != nil {
				c.giveUp(err)
				return
			}
		}
	}()
	return c
}

func (c *Client) giveUp(cause error) {
	c.end(cause)
	c.hangUp()
}

// Ended reports whether the stream has ended.
func (c *Client) Ended() bool { return c.alive.Err() != nil }

// Call runs one call. If ctx ends first and Stops it, the call's processes are killed and ctx's error
// is returned. Any other end of ctx gives ErrLeftRunning.
func (c *Client) Call(ctx context.Context, call *Call) (*value.Dict, error) {
	request := newFrame()
	request.call(call)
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
	defer finish(nil)
	pending := &pendingCall{ctx: ctx, files: call.Files, frames: make(chan frame, windowChunks+1)}
	id := c.calls.add(pending)
	defer c.calls.remove(id)
	c.countRoundTrip()

	// Writing can block on a stuck host, and waiting must stay free to notice that.
	go func() {
		err := c.sendSources(call.Foreign)
		if err == nil {
			err = c.out.write(kindCall, id, request.buf)
		}
		if err != nil {
			c.giveUp(err)
			return
		}
		<-ctx.Done()
		if !pending.answered.Load() && Stops(ctx) {
			c.out.signal(kindCancel, id)
		}
	}()
	return c.await(id, pending, call.Output, func() { finish(ErrStop) })
}

func (c *Client) await(id uint32, pending *pendingCall, output io.Writer, cancel func()) (*value.Dict, error) {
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
		case f := <-pending.frames:
			if f.kind != kindOutput {
				if failure != nil {
					return nil, failure
				}
				return c.answer(f)
			}
			if failure == nil && output != nil {
				if _, failure = output.Write(f.payload); failure != nil {
					cancel()
				}
			}
			c.acknowledge(id, pending)
		case <-cancelled:
			if !Stops(pending.ctx) {
				return nil, ErrLeftRunning
			}
			if cancelled, grace = nil, time.After(cancelGrace); failure == nil {
				failure = pending.ctx.Err()
			}
		case <-grace:
			return nil, failure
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
				return nil, &LostError{Cause: context.Cause(c.alive)}
			}
		}
	}
}

// acknowledge lets the agent send one more chunk of a call's output.
func (c *Client) acknowledge(id uint32, pending *pendingCall) {
	if pending.unsentAcks.Add(1) > maxUnsentAcks {
		c.giveUp(errFlooded)
		return
	}
	go func() {
		c.out.signal(kindOutputAck, id)
		pending.unsentAcks.Add(-1)
	}()
}

func (c *Client) answer(f frame) (*value.Dict, error) {
	if f.kind == kindStale {
		return nil, ErrNotStarted
	}
	d := &decoder{rest: f.payload}
	result := d.dict()
	if err := d.finish(); err != nil {
		c.giveUp(err)
		return nil, &LostError{Cause: err}
	}
	return result, nil
}

func (c *Client) countRoundTrip() {
	if c.onRoundTrip != nil {
		c.onRoundTrip()
	}
}

func (c *Client) sendSources(foreign *Foreign) error {
	if foreign == nil {
		return nil
	}
	c.sourcesMu.Lock()
	defer c.sourcesMu.Unlock()
	for _, source := range foreign.Sources {
		if c.sentSources[source.Digest] {
			continue
		}
		e := newFrame()
		e.string(source.Digest)
		e.string(source.Data)
		if err := c.out.write(kindSource, 0, e.buf); err != nil {
			return err
		}
		c.sentSources[source.Digest] = true
	}
	return nil
}

// receive never blocks. It passes over frames for calls and files that have ended.
func (c *Client) receive(f frame) error {
	if f.kind == kindHeartbeat {
		return nil
	}
	c.heard.Add(1)
	switch f.kind {
	case kindResult, kindStale, kindOutput:
		if f.kind == kindOutput && len(f.payload) > chunkSize {
			return fmt.Errorf("%w: an oversized chunk", ErrMalformed)
		}
		pending := c.calls.get(f.id)
		if pending == nil {
			return nil
		}
		if pending.answered.Swap(f.kind != kindOutput) {
			return fmt.Errorf("%w: a call went on after its result", ErrMalformed)
		}
		select {
		case pending.frames <- f:
		default:
			return errFlooded
		}
	case kindFileOpen:
		return c.openFile(f)
	case kindFileAck:
		if file := c.files.get(f.id); file != nil {
			file.window.acknowledge()
		}
	case kindFileClose:
		if file := c.files.get(f.id); file != nil {
			file.stop()
		}
	case kindPong:
	default:
		return ErrMalformed
	}
	return nil
}

func (c *Client) openFile(f frame) error {
	d := &decoder{rest: f.payload}
	pending, index := c.calls.get(uint32(d.int())), d.int()
	if pending == nil {
		return d.finish()
	}
	if d.finish() != nil || index < 0 || index >= len(pending.files) || c.files.get(f.id) != nil || c.files.len() >= maxOpenFiles+c.calls.len() {
		return fmt.Errorf("%w: a request for a file that was not offered", ErrMalformed)
	}
	c.countRoundTrip()
	ctx, stop := context.WithCancel(pending.ctx)
	file := &sendingFile{window: newWindow(), stop: stop}
	c.files.put(f.id, file)
	go func() {
		defer c.files.remove(f.id)
		defer stop()
		end := newFrame()
		if err := c.sendFile(ctx, f.id, pending.files[index], file.window); err != nil {
			end.buf = append(end.buf, err.Error()...)
		}
		_ = c.out.write(kindFileEnd, f.id, end.buf) // the reader reports a broken stream
	}()
	return nil
}

func (c *Client) sendFile(ctx context.Context, id uint32, file File, room window) error {
	if file.Open == nil {
		return fmt.Errorf("%s has no content", file.Name)
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	const smallestChunk = 4 << 10 // a file in /proc has no size
	buf := make([]byte, headerSize+min(max(file.Size, smallestChunk), chunkSize))
	for room.take(ctx.Done()) {
		n, err := content.Read(buf[headerSize:])
		if err := c.out.write(kindFileData, id, buf[:headerSize+n]); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}
