package vars

import (
	"context"
	"time"
)

// A clock limits the evaluations of one task on one host, in whichever scope they take place.
type clock struct {
	limit   time.Duration
	expired error
	running context.Context // of the outermost evaluation; nil between evaluations
}

// SetTimeLimit makes each evaluation that takes longer than limit fail with expired. Zero means no limit.
func (s *Scope) SetTimeLimit(limit time.Duration, expired error) {
	if s.reads.clock = nil; limit > 0 {
		s.reads.clock = &clock{limit: limit, expired: expired}
	}
}

// Context ends when the present evaluation must.
func (s *Scope) Context() context.Context {
	if c := s.reads.clock; c != nil && c.running != nil {
		return c.running
	}
	if s.manager.Context != nil {
		return s.manager.Context
	}
	return context.Background()
}

// Timed starts the clock, unless it is running, for all that is evaluated until stop is called.
func (s *Scope) Timed() (stop func()) {
	c := s.reads.clock
	if c == nil || c.running != nil {
		return func() {}
	}
	ctx, cancel := context.WithTimeoutCause(s.Context(), c.limit, c.expired)
	c.running = ctx
	return func() {
		cancel()
		c.running = nil
	}
}
