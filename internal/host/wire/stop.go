package wire

import (
	"context"
	"errors"
)

// ErrStop is the cause with which to cancel a call's context so that its processes are killed.
var ErrStop = errors.New("the task was told to stop")

// ErrLeftRunning says that nobody waits for a call any more, and that its agent will finish it.
var ErrLeftRunning = errors.New("The run ended during the task, which was left to finish on the host. Its outcome is unknown.")

// Stops reports whether ctx has ended in a way that kills a call: by a deadline, or by ErrStop.
// Any other end leaves the call to finish, as a package manager that is killed breaks its host.
func Stops(ctx context.Context) bool {
	return errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(context.Cause(ctx), ErrStop)
}
