package remote

import (
	"context"
	"errors"
	"fmt"
)

// leaveFolders ends the idle agents in chroots and working containers before a call goes to any
// other kind of host. That call may unmount the folder, pack it, or change how it is entered, and
// Ansible would have left no process there.
func (p *Pool) leaveFolders(next Login) {
	if next.Container.Kind.IsFolder() {
		return
	}
	p.mu.Lock()
	folders := p.folders
	p.mu.Unlock()
	// A second call waits here until the agents that the first is ending are gone.
	if len(folders) > 0 {
		p.leaving.Lock()
		defer p.leaving.Unlock()
	}
	for _, h := range folders {
		h.reset()
	}
}

// withinLimit makes a call that may take no longer than its container's timeout.
func withinLimit[T any](ctx context.Context, to Login, call func(context.Context) (T, error)) (T, error) {
	if to.Container.Limit <= 0 {
		return call(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, to.Container.Limit)
	defer cancel()
	result, err := call(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("Command timeout after %v. %s", to.Container.Limit, HalfDone)
	}
	return result, err
}
