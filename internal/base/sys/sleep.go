package sys

import (
	"context"
	"time"
)

// Sleep waits, and fails if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Await waits for done, but no longer than limit.
func Await[T any](limit time.Duration, done <-chan T) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
