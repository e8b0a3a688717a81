package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/modules"
)

func (p *pass) setAsyncDir(call *wire.Call) {
	call.AsyncDir = p.Settings.AsyncDir
	if v, found, err := p.delegate.Var("ansible_async_dir"); found && err == nil {
		call.AsyncDir = value.Str(v)
	}
	if modules.Has(call, spec.PollsJob) && call.AsyncDir != "" {
		call.Args.Set("_async_dir", call.AsyncDir)
	}
}

func (p *pass) Start(ctx context.Context, name string, args *value.Dict, limit time.Duration) (*value.Dict, error) {
	if module, err := p.Router.Resolve(name, nil, p.task.ActionAt); err == nil && module.Kind != routing.Action && module.Plugin == "" && !p.check {
		defer func(own time.Duration) { p.async = own }(p.async)
		p.async = limit
	}
	return p.Dispatch(ctx, name, args)
}

// awaitJob polls a background job to its end, unless the task's poll is 0.
func (p *pass) awaitJob(ctx context.Context, started *value.Dict) (*value.Dict, error) {
	k := Keywords{Scope: p.Scope}
	interval := time.Duration(k.Int(p.task.Keywords.Entry("poll"), p.Settings.PollInterval)) * time.Second
	job := started.Text("ansible_job_id")
	if interval <= 0 || job == "" || started.Flag("failed") || k.Err != nil {
		return started, k.Err
	}
	ask := func(mode string) (*value.Dict, error) {
		call := p.NewCall("async_status", value.DictOf("jid", job, "mode", mode))
		call.Async = 0
		return p.Send(ctx, call)
	}
	report := func(status *value.Dict, finished bool) {
		poll := &event.AsyncPoll{Result: p.Result, Job: job, Finished: finished}
		poll.Data, poll.NoLog = status, p.isNoLog()
		p.Emit(poll)
	}
	for left := p.async; left > 0; left -= interval {
		if err := p.Sleep(ctx, interval); err != nil {
			return nil, err
		}
		status, err := ask("status")
		var unreachable *remote.UnreachableError
		if errors.As(err, &unreachable) && left > interval {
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
	result := value.DictOf("failed", true, "msg", fmt.Sprintf("async task did not complete within the requested time - %ds", int(p.async.Seconds())))
	report(result, true)
	return result, nil
}
