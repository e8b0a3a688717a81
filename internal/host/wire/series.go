package wire

import (
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Series is calls that go to an agent together, which saves a round trip for each but the first. The agent runs them in
// order, and ends the series at the first result on which the controller might act. Each answer says whether the next
// call has been started.
type Series struct {
	Steps []Step
	// Lasts is how long after its arrival a later call may still start. It bounds what a host does unheard.
	Lasts time.Duration
	// Hold, once closed, keeps the agent from starting any more. It may be nil.
	Hold <-chan struct{}
}

// Step is a call in a series.
type Step struct {
	*Call
	// Sources holds the paths on the controller that the call was made from. A host that shares those files
	// does not start the call if one of them has changed since the series arrived.
	Sources []string
	// EndsIfChanged says that nothing is to follow a change.
	EndsIfChanged bool
}

// UseKey names the module that the controller is to call in place of the one that has answered.
const UseKey = "_use"

// The controller may refuse a result that is larger than this.
const largestPlainResult = 1 << 20

// isPlain reports whether a result is a success that changes no variable and calls for no wait.
func (s Step) isPlain(result *value.Dict) bool {
	if result.Has("rc") && !value.Equal(result.Get("rc"), 0) || s.EndsIfChanged && result.Flag("changed") {
		return false
	}
	for _, key := range []string{"failed", "unreachable", "ansible_facts", DaemonKey, RefusalKey, UseKey} {
		if value.Truthy(result.Get(key)) {
			return false
		}
	}
	return true
}

// Fingerprint is equal for calls that ask the same of a host. It is empty for one that cannot be sent.
func (c *Call) Fingerprint() string {
	bare := *c
	bare.Identifies, bare.Files = false, nil
	for _, file := range c.Files {
		file.Open = nil // the checksum stands for the content
		bare.Files = append(bare.Files, file)
	}
	e := newFrame()
	if e.call(&bare); e.check() != nil {
		return ""
	}
	return string(e.buf)
}

func (e *encoder) series(s Series) {
	e.int(int(s.Lasts))
	e.int(len(s.Steps))
	for _, step := range s.Steps {
		e.call(step.Call)
		e.bool(step.EndsIfChanged)
		e.int(len(step.Sources))
		for _, path := range step.Sources {
			e.string(path)
		}
	}
}

// decodeSeries takes sources as decoder.call does.
func decodeSeries(payload []byte, sources map[string]string) (Series, error) {
	d := &decoder{rest: payload}
	s := Series{Lasts: time.Duration(d.int())}
	for range d.count() {
		call, err := d.call(sources)
		if err != nil {
			return s, err
		}
		step := Step{Call: call, EndsIfChanged: d.bool()}
		for range d.count() {
			step.Sources = append(step.Sources, d.string())
		}
		s.Steps = append(s.Steps, step)
	}
	if len(s.Steps) == 0 {
		return s, ErrMalformed
	}
	return s, d.finish()
}
