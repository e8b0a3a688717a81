package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/modules"
)

func (l *link) setAsyncDir(call *wire.Call) {
	call.AsyncDir = l.x.Settings.AsyncDir
	if v, found, err := l.delegate.Var("ansible_async_dir"); found && err == nil {
		call.AsyncDir = value.Str(v)
	}
	if modules.Has(call, spec.PollsJob) && call.AsyncDir != "" {
		call.Args.Set("_async_dir", call.AsyncDir)
	}
}

func (l *link) Start(ctx context.Context, name string, args *value.Dict, limit time.Duration) (*value.Dict, error) {
	if module, err := l.x.Router.Resolve(name, nil, l.task.ActionAt); err == nil && module.Kind != routing.Action && module.Plugin == "" && !l.check {
		defer func(own time.Duration) { l.async = own }(l.async)
		l.async = limit
	}
	return l.Dispatch(ctx, name, args)
}

// awaitJob polls a background job to its end, unless the task's poll is 0.
func (l *link) awaitJob(ctx context.Context, started *value.Dict) (*value.Dict, error) {
	k := rules.Keywords{Scope: l.pass.Scope}
	interval := time.Duration(k.Int(l.task.Keywords.Entry("poll"), l.x.Settings.PollInterval)) * time.Second
	job := started.Text("ansible_job_id")
	if interval <= 0 || job == "" || started.Flag("failed") || k.Err != nil {
		return started, k.Err
	}
	ask := func(mode string) (*value.Dict, error) {
		call := l.NewCall("async_status", value.DictOf("jid", job, "mode", mode))
		call.Async = 0
		return l.Send(ctx, call)
	}
	report := func(status *value.Dict, finished bool) {
		poll := &event.AsyncPoll{Result: l.pass.Result, Job: job, Finished: finished}
		poll.Data, poll.NoLog = status, l.pass.isNoLog()
		if finished && l.x.showsInvocation() {
			poll.Data = status.Clone()
			l.pass.addInvocation(poll.Data)
		}
		l.x.Emit(poll)
	}
	for left := l.async; left > 0; left -= interval {
		if err := l.x.Sleep(ctx, interval); err != nil {
			return nil, err
		}
		status, err := ask("status")
		if errors.As(err, new(*remote.UnreachableError)) && left > interval {
			continue // the job may be restarting the network; asking again does no harm
		} else if err != nil {
			return nil, err
		}
		if status.Flag("finished") || status.Flag("failed") || status.Flag("skipped") {
			report(status, true)
			_, _ = ask("cleanup") // a status file that stays behind does not change the result
			return status, nil
		}
		report(status, false)
	}
	result := value.DictOf("failed", true, "msg", fmt.Sprintf("async task did not complete within the requested time - %ds", int(l.async.Seconds())))
	report(result, true)
	return result, nil
}
