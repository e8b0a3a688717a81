package sshtest

import (
	"net"
	"sync/atomic"
)

// faultyConn is a client's connection, on which faults can be injected.
type faultyConn struct {
	net.Conn
	server      *Server
	silent, cut atomic.Bool
}

// trap is a fault that waits for so many bytes.
type trap struct {
	left  atomic.Int64
	fault func()
}

func (s *Server) track(conn net.Conn) *faultyConn {
	s.mu.Lock()
	defer s.mu.Unlock()
	tracked := &faultyConn{Conn: conn, server: s}
	s.conns[tracked] = true
	return tracked
}

func (c *faultyConn) Read(p []byte) (int, error) {
	for {
		n, err := c.Conn.Read(p)
		if trap := c.server.trap.Load(); trap != nil && trap.left.Add(-int64(n)) <= 0 && c.server.trap.CompareAndSwap(trap, nil) {
			if trap.fault(); c.cut.Load() {
				return 0, net.ErrClosed
			}
		}
		if err != nil || !c.silent.Load() {
			return n, err
		}
	}
}

func (c *faultyConn) Write(p []byte) (int, error) {
	if c.silent.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

// Cut closes every open connection, as a reboot or a restart of sshd may.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.conns {
		conn.cut.Store(true)
		conn.Close()
	}
	clear(s.conns)
}

// After calls fault once, when so many more bytes have come from clients and before the last of
// them are acted on. It replaces any fault that is still waiting.
func (s *Server) After(bytes int64, fault func()) {
	t := &trap{fault: fault}
	t.left.Store(bytes)
	s.trap.Store(t)
}

// CutAfter is After with Cut as the fault.
func (s *Server) CutAfter(bytes int64) { s.After(bytes, s.Cut) }

// Disarm drops the fault that After set, and reports whether it had yet to happen.
func (s *Server) Disarm() bool { return s.trap.Swap(nil) != nil }

// Silence makes the open connections drop everything, with no reset. New ones work.
func (s *Server) Silence() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.conns {
		conn.silent.Store(true)
	}
}

// WaitIdle returns when every connection has closed and every command has exited.
func (s *Server) WaitIdle() { s.running.Wait() }
