package transport

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// sessionRefusedError says that a host would not open one more session on a connection.
type sessionRefusedError struct{ reason string }

func (e *sessionRefusedError) Error() string {
	return "the host refused to open a session (see MaxSessions in its sshd_config): " + e.reason
}

// overflow is a connection that logs in once more whenever sshd's MaxSessions is reached.
type overflow struct {
	first *sshConn
	dial  func(ctx context.Context) (*sshConn, error)

	mu   sync.Mutex
	more []*sshConn
}

func (o *overflow) Alive(ctx context.Context) bool { return o.first.Alive(ctx) }

func (o *overflow) Start(ctx context.Context, command Command) (*Process, error) {
	o.mu.Lock()
	conns := slices.Concat([]*sshConn{o.first}, o.more)
	o.mu.Unlock()
	for _, conn := range conns {
		if conn != o.first && !conn.Alive(ctx) {
			conn.Close()
			continue
		}
		process, err := conn.Start(ctx, command)
		if refused := new(sessionRefusedError); !errors.As(err, &refused) {
			return process, err
		}
	}
	conn, err := o.dial(ctx)
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	if o.more = append(o.more, conn); o.first.open.Err() != nil {
		conn.Close() // Close came during the login
	}
	o.mu.Unlock()
	return conn.Start(ctx, command)
}

func (o *overflow) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.first.Close()
	for _, conn := range o.more {
		conn.Close()
	}
}
