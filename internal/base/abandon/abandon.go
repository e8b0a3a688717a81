// Package abandon stops waiting for work that cannot be interrupted.
package abandon

import (
	"context"
	"fmt"
)

// Run returns what work gives, or the cause of ctx's end if that comes first. Work that is abandoned
// runs on, so it must change nothing that its caller can reach.
func Run[T any](ctx context.Context, work func() (T, error)) (T, error) {
	if ctx.Done() == nil {
		return work()
	}
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if fault := recover(); fault != nil {
				o.err = fmt.Errorf("internal error in gplay: %v", fault)
			}
			done <- o
		}()
		o.result, o.err = work()
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		var nothing T
		return nothing, context.Cause(ctx)
	}
}
