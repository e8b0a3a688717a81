// Package action holds the controller's half of modules such as template, copy and debug.
package action

import (
	"context"
	"errors"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

// Action runs on the controller, and calls modules on the host if it needs to.
type Action struct {
	*spec.Spec
	// Run returns the task's result. An error fails the task with its message and keeps the keys
	// of the result beside it; a *remote.UnreachableError must be passed on.
	Run func(ctx context.Context, t *Task) (*value.Dict, error)
}

// define makes an action that has no module. Its options are the tagged fields of A, as a module's are.
func define[A any](info spec.Info, run func(ctx context.Context, t *Task, args *A) (*value.Dict, error)) *Action {
	described := spec.Of[A](info)
	return &Action{described, func(ctx context.Context, t *Task) (*value.Dict, error) {
		args, _, refusal := described.Decode(t.Args, t.Level)
		switch {
		case refusal == nil:
			return run(ctx, t, args.(*A))
		case refusal.Reason != spec.UnknownOption && info.Traits.Has(spec.ReportsRefusals):
			return reported(refusal.Msg)
		}
		return nil, diag.Locate(refusal, t.Args.Pos(refusal.Option))
	}}
}

// before makes the controller's half of a native module, which describes and validates the two of them.
func before(module string, traits spec.Trait, run func(ctx context.Context, t *Task) (*value.Dict, error)) *Action {
	described := *modules.Find(module)
	described.Traits |= traits
	return &Action{&described, run}
}

// onController holds the traits of an action that only steers the run.
const onController = spec.ControllerOnly | spec.ReadOnly | spec.SelfContained

// reported is a failure that is a result at every level.
func reported(message string) (*value.Dict, error) { return value.NewDict(0), errors.New(message) }

// Task is one run of an action for one host.
type Task struct {
	Name  string      // the action's short name
	Host  string      // inventory_hostname
	Title string      // the task's name
	Args  *value.Dict // templated, and the action's own to change; free-form text is _raw_params
	At    diag.Pos    // where the task is written

	Level     compat.Level
	Check     bool
	Verbosity int

	Controller
	// Effects is where an action that changes the run, rather than a host, says how.
	Effects *Effects
}

// Controller is what the executor offers an action.
type Controller interface {
	// NewCall returns a call that carries the task's environment, check mode and other keywords.
	NewCall(module string, args *value.Dict) *wire.Call
	// Send runs a call on the task's host, or on its delegate.
	Send(ctx context.Context, call *wire.Call) (*value.Dict, error)
	// Dispatch runs another action or module, native or not, by name, as if the task had named it.
	Dispatch(ctx context.Context, name string, args *value.Dict) (*value.Dict, error)
	// Defaults returns the module_defaults in force for another module.
	Defaults(name string) (*value.Dict, error)
	// Start is Dispatch as a background job with a time limit, so the result holds ansible_job_id.
	// An action, and anything in check mode, runs to its end instead.
	Start(ctx context.Context, name string, args *value.Dict, limit time.Duration) (*value.Dict, error)
	// Connection returns the way to the task's host, for actions that need more than Send.
	Connection() (remote.Runner, remote.Target, error)
	// Delegation returns the name in delegate_to, or "", and the way to the task's own host,
	// which is Connection's target unless the task is delegated.
	Delegation() (delegate string, host remote.Target, err error)
	// Shell returns the program that ansible_shell_executable or the executable setting names.
	Shell() (string, error)

	// Var returns a variable's templated value.
	Var(name string) (v any, found bool, err error)
	// OwnVariables returns those of the task's own host.
	OwnVariables() *vars.Scope
	// Fact returns a fact, such as "pkg_mgr", of the host that the task runs on; nil if not gathered.
	Fact(name string) any

	// Expression evaluates the text of an argument as an expression, for debug's var.
	Expression(source string) (any, error)
	// Holds evaluates a conditional that must not be left undecided.
	Holds(condition playbook.Item) (bool, error)
	// Environment returns what the whole run shares.
	Environment() *Environment

	// FindFile searches the role, task and playbook folders for name, in their subfolder (such
	// as "files") first. Its error lists the places tried. A trailing slash is kept.
	FindFile(subfolder, name string) (string, error)
	// BaseDir is the playbook's folder.
	BaseDir() string
	// Decrypt returns data unchanged, or its plain text if it is a vault.
	Decrypt(data []byte) ([]byte, error)
	// RenderFile renders a template file. options holds the template module's arguments, of
	// which it reads dest, trim_blocks, newline_sequence, the delimiters and the like.
	RenderFile(path string, options *value.Dict) (string, error)
}
