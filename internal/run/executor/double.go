package executor

import (
	"context"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/run/event"
)

// Double lets a role test watch tasks and answer in place of their modules. Its methods are
// called from several goroutines.
type Double interface {
	// Invoke is called in place of every module and action.
	Invoke(ctx context.Context, call Invocation) (*value.Dict, error)
	// Decided reports a task's when: the index of its first false condition, or -1 if all held.
	Decided(conditions []playbook.Item, falseAt int)
	// Ended reports a task's outcome on one host.
	Ended(*Outcome)
	// Inputs returns the clock and the chance of a task on one host.
	Inputs(task *event.TaskStart, host string) input.Recorder
}

// Invocation is one attempt at a module.
type Invocation struct {
	Pass   *Pass
	Module routing.Module // the task's, or one that its action dispatches to
	Args   *value.Dict
	Check  bool
	// Proceed does what would have been done without a Double.
	Proceed func(context.Context) (*value.Dict, error)
}

// invoke runs a module or an action with evaluated arguments, unless a Double answers for it.
func (l *link) invoke(ctx context.Context, module routing.Module, args *value.Dict) (*value.Dict, error) {
	if l.x.Double == nil {
		return l.runModule(ctx, module, args)
	}
	return l.x.Double.Invoke(ctx, Invocation{
		Pass: &l.pass.Pass, Module: module, Args: args, Check: l.check,
		Proceed: func(ctx context.Context) (*value.Dict, error) { return l.runModule(ctx, module, args) },
	})
}
