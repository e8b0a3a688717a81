package jinja

import "context"

// ContextOf returns the context of a render's variables, if they have one. A render fails with its
// cause soon after it ends.
func ContextOf(variables any) context.Context {
	if owner, hasContext := variables.(interface{ Context() context.Context }); hasContext {
		return owner.Context()
	}
	return context.Background()
}

// Context ends when the render must. A function that may take long heeds it.
func (c *Call) Context() context.Context { return c.state.ctx }

// stopped returns the reason for which the render must end, or nil.
func (s *state) stopped() error {
	if s.ctx.Err() == nil {
		return nil
	}
	return context.Cause(s.ctx)
}
