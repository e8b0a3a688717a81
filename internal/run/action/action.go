// Package action holds the controller's half of modules such as template, copy and debug.
package action

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Action runs on the controller, and calls modules on the host if it needs to.
type Action struct {
	// Run returns the task's result. An error fails the task with its message and keeps the keys
	// of the result beside it; a *remote.UnreachableError must be passed on.
	Run     func(ctx context.Context, t *Task) (*value.Dict, error)
	Summary string // one sentence for the reference; empty where a module of the same name has one
	// Described holds the options of an action that has no module, from describedOptions, and
	// Options the names that they accept. Nil leaves checking them to Run or to its module.
	Described []Option
	Options   []string
	// Tolerates names the arguments that Run drops before its module would refuse them.
	Tolerates []string
	// Returns lists every key of a result beyond the common ones. Nil means those of the module
	// of the same name, if there is one.
	Returns []string
	// Conditionals names the options that reach Run as written, to be passed to Holds.
	Conditionals   []string
	ControllerOnly bool // never reaches a host, so needs no fork
	ReadOnly       bool // never changes a host
	Foreground     bool // needs the controller until it ends, so cannot be an async job
	// Forgivable says that before 2.19 the action's own errors are results, which failed_when and
	// until get to judge. Otherwise an error with no result beside it ends the task at once.
	Forgivable bool
}

// reported is a failure that is a result at every level.
func reported(message string) (*value.Dict, error) { return value.NewDict(0), errors.New(message) }

// Task is one run of an action for one host.
type Task struct {
	Name  string      // the action's short name
	Host  string      // inventory_hostname
	Title string      // the task's name
	Args  *value.Dict // templated, and the action's own to change; free-form text is _raw_params
	At    diag.Pos    // where the task is written

	Level       compat.Level
	Check, Diff bool
	Verbosity   int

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

var byName = sync.OnceValue(func() map[string]Action {
	all := map[string]Action{}
	for _, family := range []map[string]Action{controlActions(), commandActions(), fileActions(), systemActions()} {
		maps.Copy(all, family)
	}
	for name, options := range describedOptions() {
		a := all[name]
		a.Described, a.Options = options, accepted(options)
		all[name] = a
	}
	return all
})

// All returns the actions by short name. The caller must not change the map.
func All() map[string]Action { return byName() }

// SkipIsFinal reports whether a task is over once the named module has skipped it, so that its until
// is not tried. That is so where Ansible's controller skips it, and not the module on the host.
func SkipIsFinal(name string, level compat.Level) bool {
	switch name {
	case "uri", "fetch", "assemble":
		return true
	case "script", "unarchive":
		return level.CreatesEndsRetries
	}
	return false
}
