package pybridge

import (
	"context"
	"fmt"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
)

// A resident is a worker that serves one plugin, or one set of them, until the bridge is closed: they keep state between calls.
type resident struct {
	mu      sync.Mutex
	session *session
	worker  *worker // nil before the first request
	lost    error
}

func (b *Bridge) newResident(subject string) *resident {
	return &resident{session: &session{Bridge: b, subject: subject, needsAnsible: true, mappings: map[int]value.Mapping{}}}
}

func (r *resident) request(ctx context.Context, function string, arguments *value.Dict) (any, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.worker == nil && r.lost == nil {
		_, r.worker, r.lost = r.session.takeWorker()
	}
	if r.lost != nil {
		return nil, r.lost
	}
	arguments.Set(keepsState, true)
	result, sound, err := r.session.converse(ctx, r.worker, function, arguments)
	if !sound {
		r.lost = fmt.Errorf("%s can no longer be reached: %w", r.session.subject, err)
	}
	return result, r.session.blame(err)
}

// keepsState is the argument that tells a worker not to undo what the request does to its process.
const keepsState = "gplay_keeps_state"
