package remote

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// exitWait is how long an agent is given to clean up and exit.
const exitWait = 2 * time.Second

// host holds one login's connection and agents.
type host struct {
	pool  *Pool
	login Login

	// turn is held while connecting or starting an agent, so that tasks which come at once share the outcome.
	turn chan struct{}

	mu       sync.Mutex
	link     *connection
	needsTTY map[string]bool // by become method
	// roundTrip is the least that any of its agents has taken to answer.
	roundTrip time.Duration

	bourneShell atomic.Pointer[bool] // nil until a raw task has asked
}

// connection is closed once it has been replaced and its last user has finished.
type connection struct {
	transport.Conn
	sessions map[Become]*session
	users    int
}

// session is a running agent.
type session struct {
	*shell
	link   *connection
	become Become
	client *wire.Client
	users  int

	leftRunning atomic.Bool // it is finishing a call that nobody waits for
}

func newHost(pool *Pool, login Login) *host {
	return &host{pool: pool, login: login, turn: make(chan struct{}, 1), needsTTY: map[string]bool{}}
}

func (h *host) takeTurn(ctx context.Context) error {
	select {
	case h.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *host) endTurn() { <-h.turn }

// connect returns a working connection, to be given back with disconnect. It needs the turn.
func (h *host) connect(ctx context.Context) (*connection, error) {
	h.mu.Lock()
	link := h.link
	if link != nil {
		link.users++
	}
	h.mu.Unlock()
	if link != nil {
		if link.Alive(ctx) {
			return link, nil
		}
		link.Close()
		h.disconnect(link)
		h.reset()
	}
	conn, err := h.dial(ctx)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.link = &connection{Conn: conn, sessions: map[Become]*session{}, users: 1}
	return h.link, nil
}

func (h *host) dial(ctx context.Context) (transport.Conn, error) {
	l := h.login
	if l.Local {
		return transport.Local(h.pool.options.Environ), nil
	}
	to := transport.Endpoint{Login: l, Environ: h.pool.options.Environ}
	if trace := h.pool.options.Trace; l.Traced && trace != nil {
		to.Trace = func(message string) { trace(l.Address, message) }
	}
	if l.Container.Kind != "" {
		return transport.Enter(to)
	}
	conn, err := h.pool.dialer.Dial(ctx, to)
	if err != nil {
		return nil, h.connectFailure(ctx, err)
	}
	return conn, nil
}

func (h *host) connectFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &UnreachableError{fmt.Errorf("Failed to connect to the host via %s: %w", cmp.Or(h.login.Container.Program, "ssh"), err)}
}

func (h *host) disconnect(link *connection) {
	h.mu.Lock()
	link.users--
	finished := link.users == 0 && link != h.link
	h.mu.Unlock()
	if finished {
		h.shut(link)
	}
}

// reset makes the next task log in anew, and lets those under way finish.
func (h *host) reset() {
	h.mu.Lock()
	link := h.link
	h.link = nil
	finished := link != nil && link.users == 0
	h.mu.Unlock()
	if finished {
		h.shut(link)
	}
}

// close does not wait for the tasks under way.
func (h *host) close() {
	h.mu.Lock()
	link := h.link
	h.link = nil
	h.mu.Unlock()
	if link != nil {
		h.shut(link)
	}
}

func (h *host) shut(link *connection) {
	h.stopSessions(link, func(*session) bool { return true })
	link.Close()
}

// stopSessions ends the chosen agents, and waits for them.
func (h *host) stopSessions(link *connection, chosen func(*session) bool) {
	var stopping sync.WaitGroup
	defer stopping.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	for become, s := range link.sessions {
		if chosen(s) {
			delete(link.sessions, become)
			stopping.Go(s.stop)
		}
	}
}

// acquire returns the agent for an account, to be given back with release.
func (h *host) acquire(ctx context.Context, become Become) (*session, error) {
	if err := h.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer h.endTurn()
	link, err := h.connect(ctx)
	if err != nil {
		return nil, err
	}
	// usermod and userdel refuse an account that has a process, and Ansible would have left none.
	h.stopSessions(link, func(s *session) bool {
		return s.users == 0 && s.become != become && s.become.Method != "" && s.become.User != "root"
	})
	h.mu.Lock()
	s := link.sessions[become]
	if s != nil {
		s.users++
	}
	h.mu.Unlock()
	if s != nil {
		return s, nil
	}
	sh, err := h.startAgent(ctx, link, become)
	if err != nil {
		h.disconnect(link)
		return nil, err
	}
	s = &session{shell: sh, link: link, become: become, users: 1}
	s.client = wire.NewClient(sh.stdout, sh.frames, s.hangUp, h.pool.options.OnRoundTrip)
	s.client.Probe()
	h.mu.Lock()
	defer h.mu.Unlock()
	link.sessions[become] = s
	return s, nil
}

// release gives a session back. A spent one takes no more calls, and ends with its last.
func (h *host) release(s *session, spent bool) {
	h.mu.Lock()
	if took := s.client.RoundTrip(); h.roundTrip == 0 || took != 0 && took < h.roundTrip {
		h.roundTrip = took
	}
	if spent && s.link.sessions[s.become] == s {
		delete(s.link.sessions, s.become)
	}
	s.users--
	finished := s.users == 0 && s.link.sessions[s.become] != s
	h.mu.Unlock()
	if finished {
		s.stop()
	}
	h.disconnect(s.link)
}

// hangUp leaves the process a moment to report how it ended.
func (s *session) hangUp() {
	sys.Await(exitWait/4, s.Exited())
	s.Close()
}

func (s *session) stop() {
	if s.leftRunning.Load() { // closing the process would signal it, which su answers by killing the agent
		go func() {
			s.Stdin.Close()
			<-s.Exited()
			s.Close()
		}()
		return
	}
	if !s.tty { // a terminal has no end of input, and hangs up instead
		go s.Stdin.Close()
		sys.Await(exitWait, s.Exited())
	}
	s.Close()
	sys.Await(exitWait/4, s.Exited())
}

// explain says what is known about a call whose agent was lost.
func (s *session) explain(lost *wire.LostError) error {
	cause := lost.Error()
	if lost.Ended() && sys.Await(exitWait, s.Exited()) {
		if status, err := s.Wait(); err != nil {
			cause = err.Error()
		} else {
			cause = fmt.Sprintf("gplay's agent ended with status %d%s", status, s.dialog.aside())
		}
	}
	return lostDuringTask(cause)
}

func lostDuringTask(cause string) error {
	return &UnreachableError{lostError(cause)}
}
