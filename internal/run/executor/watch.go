package executor

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/modules"
)

// A transfer is reported each time that this many more bytes have gone.
const transferStep = 1 << 20

// watchedRunner emits what event.Watch asks for about one pass's calls.
type watchedRunner struct {
	remote.Runner
	x     *Executor
	emit  func(event.Event)
	turn  event.HostStart
	shown secret.Words // all that its output may show, if the task was made from a secret
}

func (l *link) runner() remote.Runner {
	runner, emit := l.x.Runner, l.x.Emit
	if j := l.pass.job; j.scout != nil {
		runner, emit = j.scout, func(event.Event) {}
	} else if j.ahead != nil {
		runner = aheadRunner{runner, j}
	}
	if watch := l.x.Watch; !watch.Output && !watch.Transfers && !watch.Calls {
		return runner
	}
	watched := &watchedRunner{Runner: runner, x: l.x, emit: emit, turn: event.HostStart{Task: l.pass.Task, Host: l.pass.Host}}
	if l.x.Watch.Output && l.pass.isSecret() {
		watched.shown = secret.WordsOf(l.task.Args)
	}
	return watched
}

func (w *watchedRunner) Run(ctx context.Context, to remote.Target, original *wire.Call) (*value.Dict, error) {
	call := *original
	if w.x.Watch.Transfers {
		w.meter(&call)
	}
	if w.x.Watch.Output && !call.NoLog && call.Async == 0 && modules.Has(&call, spec.RunsCommand|spec.RunsScript) {
		call.Output = wire.ReceiveLines(func(line string, isStderr bool) {
			if w.shown != nil {
				line = w.shown.HideOthers(line)
			}
			w.emit(&event.Output{HostStart: w.turn, Line: line, Stderr: isStderr})
		})
	}
	call.Timed = w.x.Watch.Calls
	started := time.Now()
	result, err := w.Runner.Run(ctx, to, &call)
	if call.Timed {
		elapsed := time.Since(started)
		microseconds, reported := result.Get(wire.ElapsedKey).(int)
		if reported {
			result.Delete(wire.ElapsedKey)
		}
		onHost := min(max(time.Duration(microseconds)*time.Microsecond, 0), elapsed)
		w.emit(&event.Call{HostStart: w.turn, Module: call.Module, Started: started, Elapsed: elapsed, OnHost: onHost})
	}
	return result, err
}

// Raw has no agent to tell the host's share of the time, so all of it counts as the host's.
func (w *watchedRunner) Raw(ctx context.Context, to remote.Target, command string) (remote.RawResult, error) {
	started := time.Now()
	result, err := w.Runner.Raw(ctx, to, command)
	if elapsed := time.Since(started); w.x.Watch.Calls {
		w.emit(&event.Call{HostStart: w.turn, Module: "raw", Started: started, Elapsed: elapsed, OnHost: elapsed})
	}
	return result, err
}

func (w *watchedRunner) meter(call *wire.Call) {
	if call.Output != nil {
		call.Output = io.MultiWriter(call.Output, &byteMeter{runner: w})
	}
	call.Files = slices.Clone(call.Files)
	for i, file := range call.Files {
		if file.Size < transferStep || file.Open == nil {
			continue
		}
		call.Files[i].Open = func() (io.ReadCloser, error) {
			content, err := file.Open()
			if err != nil {
				return nil, err
			}
			return struct {
				io.Reader
				io.Closer
			}{io.TeeReader(content, &byteMeter{runner: w, size: file.Size}), content}, nil
		}
	}
}

type byteMeter struct {
	runner     *watchedRunner
	done, size int64
}

func (m *byteMeter) Write(p []byte) (int, error) {
	before := m.done
	if m.done += int64(len(p)); m.done/transferStep > before/transferStep || m.done == m.size && len(p) > 0 {
		m.runner.emit(&event.Transfer{HostStart: m.runner.turn, Done: m.done, Size: m.size})
	}
	return len(p), nil
}
