package vars

import (
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Inputs keeps what a run reads that may be different the next time.
type Inputs interface {
	input.Recorder
	// CachedFacts returns the facts that a host starts with. load gives those in the fact cache.
	CachedFacts(host string, load func() *value.Dict) *value.Dict
}

// SetInputs has a task's own recorder take the place of the manager's.
func (s *Scope) SetInputs(recorder input.Recorder) { s.reads.inputs = recorder }

// Record implements input.Recorder.
func (s *Scope) Record(source input.Source) (any, error) {
	switch {
	case s.SpoilTrial(): // even to read may have an effect, as on a pipe
		return nil, ErrInTrial
	case s.IsPeeking() || s.manager.Inputs == nil:
		return source.Read()
	case s.reads.inputs != nil:
		return s.reads.inputs.Record(source)
	}
	return s.manager.Inputs.Record(source)
}

func (m *Manager) firstFacts(host string) *value.Dict {
	if m.Believes != nil {
		return m.Believes.state(host).facts
	}
	load := func() *value.Dict { return m.models.shareFacts(host, m.FactCache.load(host, m.Warn), nil) }
	if m.Inputs == nil || m.FactCache == nil {
		return load()
	}
	return m.Inputs.CachedFacts(host, load)
}
