package sshtest

import (
	"net"
	"sync/atomic"
)

// faultyConn is a client's connection, on which faults can be injected.
type faultyConn struct {
	net.Conn
	server *Server
	silent atomic.Bool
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
		if left := &c.server.cutAfter; left.Load() > 0 && left.Add(-int64(n)) <= 0 {
			c.Close()
			return 0, net.ErrClosed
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
		conn.Close()
	}
	clear(s.conns)
}

// CutAfter closes the connection on which the next so many bytes from clients end.
func (s *Server) CutAfter(bytes int64) { s.cutAfter.Store(bytes) }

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
