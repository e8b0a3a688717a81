package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
)

const (
	// How long a call that was told to stop can keep the agent from exiting.
	shutdownGrace = 5 * time.Second
	// sshd notices that a peer is gone only when it has something to send, or else after hours.
	heartbeatInterval = 15 * time.Second
)

// Server is the agent's end of a stream.
type Server struct {
	Handle Handler
	// Stale, if set, is asked before each call. True makes the controller replace the agent.
	Stale func() bool
	// Watch, if set, returns a function that reports whether any of the paths has changed since.
	Watch func(paths []string) (changed func() bool)

	out     frameWriter
	calls   table[runningCall]
	files   table[remoteFile]
	sources map[string]string

	admitting sync.Mutex // keeps a call from starting as Serve returns
	running   sync.WaitGroup
}

type runningCall struct {
	stop   func()
	output window
	isHeld atomic.Bool
}

// Serve runs calls concurrently until r or ctx ends. Those under way are then left to finish, with
// nobody to answer: only the controller's word stops a call.
func (s *Server) Serve(ctx context.Context, r io.Reader, w io.Writer) error {
	s.out.w, s.sources = w, map[string]string{}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go s.beat(ctx)
	go func() {
		in := bufio.NewReaderSize(r, 16<<10)
		for {
			f, err := readFrame(in)
			if err == nil {
				err = s.receive(ctx, f)
			}
			if err != nil {
				end(err)
				return
			}
		}
	}()
	<-ctx.Done()
	s.admitting.Lock()
	s.admitting.Unlock() //nolint:staticcheck // only waits for a call that is being admitted
	s.running.Wait()
	if err := context.Cause(ctx); errors.Is(err, ErrMalformed) {
		return err
	}
	return nil
}

// beat keeps a trickle going to the controller, so that TCP ends the stream if that has vanished.
// A time limit of our own would also end the agent of a controller that Ctrl-Z has stopped.
func (s *Server) beat(ctx context.Context) {
	tick := time.NewTicker(heartbeatInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			s.out.signal(kindHeartbeat, 0)
		}
	}
}

func (s *Server) receive(ctx context.Context, f frame) error {
	switch f.kind {
	case kindCall:
		return s.start(ctx, f)
	case kindSource:
		d := &decoder{rest: f.payload}
		digest := d.string()
		s.sources[digest] = d.string()
		return d.finish()
	case kindCancel:
		if call := s.calls.get(f.id); call != nil {
			call.stop()
		}
	case kindHold:
		if call := s.calls.get(f.id); call != nil {
			call.isHeld.Store(true)
		}
	case kindOutputAck:
		if call := s.calls.get(f.id); call != nil {
			call.output.acknowledge()
		}
	case kindFileData, kindFileEnd:
		if file := s.files.get(f.id); file != nil {
			select {
			case file.frames <- f:
			default:
				return ErrMalformed
			}
		}
	case kindPing:
		go s.out.signal(kindPong, 0)
	default:
		return ErrMalformed
	}
	return nil
}

func (s *Server) start(serving context.Context, f frame) error {
	series, err := decodeSeries(f.payload, s.sources)
	if err != nil {
		return err
	}
	s.admitting.Lock()
	defer s.admitting.Unlock()
	if serving.Err() != nil {
		go s.out.signal(kindStale, f.id)
		return nil
	}
	s.running.Add(1)
	done := sync.OnceFunc(s.running.Done)
	ctx, kill := context.WithCancelCause(context.Background())
	// Files and output need the controller, so they end with the stream even though the call goes on.
	transfers, endTransfers := context.WithCancel(serving)
	running := &runningCall{output: newWindow(), stop: func() {
		kill(ErrStop)
		endTransfers()
		time.AfterFunc(shutdownGrace, done) // it may be stuck in a system call
	}}
	s.calls.put(f.id, running)
	files := 0 // are numbered through the series
	for _, step := range series.Steps {
		if step.Output != nil {
			step.Output = &remoteOutput{ctx: transfers, out: &s.out, id: f.id, room: running.output}
		}
		for i := range step.Files {
			if index := files + i; step.Files[i].Open == nil {
				step.Files[i].Open = func() (io.ReadCloser, error) {
					running.isHeld.Store(true) // a hold, or the end of the stream, would come only behind the whole file
					return s.open(transfers, f.id, index)
				}
			}
		}
		files += len(step.Files)
	}
	go func() {
		defer done()
		defer s.calls.remove(f.id)
		defer kill(nil)
		defer endTransfers()
		s.run(ctx, serving, f.id, series, &running.isHeld)
	}()
	return nil
}

// run answers the calls of a series, as far as it goes.
func (s *Server) run(ctx, serving context.Context, id uint32, series Series, isHeld *atomic.Bool) {
	arrived := time.Now()
	isStale := func() bool { return s.Stale != nil && s.Stale() }
	if isStale() {
		s.out.signal(kindStale, id)
		return
	}
	sourcesChanged := make([]func() bool, len(series.Steps))
	for i, step := range series.Steps {
		if sourcesChanged[i] = func() bool { return false }; s.Watch != nil && len(step.Sources) > 0 {
			sourcesChanged[i] = s.Watch(step.Sources)
		}
	}
	mayStart := func(i int) bool {
		isWanted := i < len(series.Steps) && !isHeld.Load() && ctx.Err() == nil
		return isWanted && time.Since(arrived) < series.Lasts && !sourcesChanged[i]() && !isStale()
	}
	for i, step := range series.Steps {
		result := s.Handle(ctx, step.Call)
		if serving.Err() != nil {
			return // a shutdown may have cut the call short, so the controller must take the host for lost
		}
		reply := newFrame()
		reply.buf = Reserve(reply.buf, min(LikelySize(result), maxFrame))
		reply.value(result, 0)
		if err := reply.check(); err != nil {
			result = value.DictOf("failed", true, "msg", "cannot return the task's result: "+err.Error())
			reply = newFrame()
			reply.value(result, 0)
		}
		answer := kindResult
		if len(reply.buf) <= largestPlainResult && step.isPlain(result) && mayStart(i+1) {
			answer = kindInterim
		}
		if err := s.out.write(answer, id, reply.buf); err != nil || answer == kindResult {
			return // the reader notices a broken stream
		}
	}
}

func (s *Server) open(ctx context.Context, callID uint32, index int) (io.ReadCloser, error) {
	file := &remoteFile{ctx: ctx, server: s, frames: make(chan frame, windowChunks+1)}
	file.id = s.files.add(file)
	request := newFrame()
	request.int(int(callID))
	request.int(index)
	return file, s.out.write(kindFileOpen, file.id, request.buf)
}

// remoteFile reads a file that the controller streams.
type remoteFile struct {
	ctx    context.Context
	server *Server
	id     uint32
	frames chan frame
	unread []byte
	err    error

	hasBegun bool
}

func (r *remoteFile) Read(p []byte) (int, error) {
	for len(r.unread) == 0 && r.err == nil {
		select {
		case <-r.ctx.Done():
			return 0, r.ctx.Err()
		case f := <-r.frames:
			switch {
			case f.kind == kindFileData:
				// Each chunk is acknowledged when the next is taken, so a file of one costs no packet.
				if r.unread = f.payload; r.hasBegun {
					r.server.out.signal(kindFileAck, r.id)
				}
				r.hasBegun = true
			case len(f.payload) > 0:
				r.err = errors.New("on the controller: " + string(f.payload))
			default:
				r.err = io.EOF
			}
		}
	}
	if len(r.unread) == 0 {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *remoteFile) Close() error {
	r.server.files.remove(r.id)
	if r.err == nil {
		r.err = io.ErrClosedPipe
		r.server.out.signal(kindFileClose, r.id)
	}
	return nil
}

// remoteOutput writes to a call's Output on the controller.
type remoteOutput struct {
	ctx  context.Context
	out  *frameWriter
	id   uint32
	room window
	buf  []byte
}

func (o *remoteOutput) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, chunkSize) {
		if !o.room.take(o.ctx.Done()) {
			return written, o.ctx.Err()
		}
		o.buf = append(append(o.buf[:0], make([]byte, headerSize)...), chunk...)
		if err := o.out.write(kindOutput, o.id, o.buf); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}
