package scheduler

import (
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/event"
)

// redacted returns an event whose result holds no registered secret. The run keeps the real values.
func redacted(e event.Event, secrets *secret.Redactor) event.Event {
	if secrets.Empty() {
		return e
	}
	result := func(r event.Result) event.Result {
		r.Data, _ = secrets.Value(r.Data).(*value.Dict)
		r.Label = secrets.Value(r.Label)
		return r
	}
	switch e := e.(type) {
	case *event.Result:
		return new(result(*e))
	case *event.Retry:
		copied := *e
		copied.Result = result(e.Result)
		return &copied
	case *event.AsyncPoll:
		copied := *e
		copied.Result = result(e.Result)
		return &copied
	}
	return e
}
