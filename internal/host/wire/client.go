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

	probed    atomic.Pointer[time.Time]
	roundTrip atomic.Int64

	sourcesMu   sync.Mutex
	sentSources map[string]bool

	alive context.Context // ends with the stream, and has the reason as its cause
	end   context.CancelCauseFunc
}

type pendingCall struct {
	ctx        context.Context
	sent       time.Time
	files      []File
	frames     chan frame // each call's output, and then its answer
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

// Probe has RoundTrip measured, without waiting for that.
func (c *Client) Probe() {
	c.probed.Store(new(time.Now()))
	go c.out.signal(kindPing, 0)
}

// RoundTrip returns the least time in which the agent has answered, or zero if it has not yet.
func (c *Client) RoundTrip() time.Duration { return time.Duration(c.roundTrip.Load()) }

// noteRoundTrip is only for the goroutine that reads.
func (c *Client) noteRoundTrip(since time.Time) {
	if took := time.Since(since); c.RoundTrip() == 0 || took < c.RoundTrip() {
		c.roundTrip.Store(int64(took))
	}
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
	case kindResult, kindInterim, kindStale, kindOutput:
		if f.kind == kindOutput && len(f.payload) > chunkSize {
			return fmt.Errorf("%w: an oversized chunk", ErrMalformed)
		}
		pending := c.calls.get(f.id)
		if pending == nil {
			return nil
		}
		c.noteRoundTrip(pending.sent)
		if pending.answered.Swap(f.kind == kindResult || f.kind == kindStale) {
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
		if probed := c.probed.Swap(nil); probed != nil {
			c.noteRoundTrip(*probed)
		}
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
		last, err := c.sendFile(ctx, f.id, pending.files[index], file.window)
		if err != nil {
			end.buf = append(end.buf, err.Error()...)
		}
		_ = c.out.send(append(last, withHeader(kindFileEnd, f.id, end.buf)...)) // the reader reports a broken stream
	}()
	return nil
}

// sendFile leaves the last chunk's frame to go with the end, so that a small file takes one packet.
func (c *Client) sendFile(ctx context.Context, id uint32, file File, room window) (last []byte, err error) {
	if file.Open == nil {
		return nil, fmt.Errorf("%s has no content", file.Name)
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	const smallestChunk = 4 << 10 // a file in /proc has no size
	buf := make([]byte, headerSize+min(max(file.Size+1, smallestChunk), chunkSize))
	for room.take(ctx.Done()) {
		filled := headerSize
		for filled < len(buf) && err == nil {
			var n int
			n, err = content.Read(buf[filled:])
			filled += n
		}
		chunk := withHeader(kindFileData, id, buf[:filled])
		if errors.Is(err, io.EOF) {
			return chunk, nil
		} else if err != nil {
			return chunk, err
		} else if err := c.out.send(chunk); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}
