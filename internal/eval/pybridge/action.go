package pybridge

import (
	"context"
	"errors"
	"fmt"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Host is what an action plugin can do with its task's host.
type Host interface {
	// RunModule runs a module itself, and never its action plugin.
	RunModule(ctx context.Context, call ModuleCall) (*value.Dict, error)
	// RunCommand returns rc, stdout and stderr. It runs in check mode too.
	RunCommand(ctx context.Context, argv []string, stdin string, become bool) (*value.Dict, error)
	PutFile(ctx context.Context, local, remote string) error
	FetchFile(ctx context.Context, remote, local string) error
	ResetConnection() error
	FindFile(subfolder, name string) (string, error)
}

// ModuleCall is an action plugin's call of a module.
type ModuleCall struct {
	Name          string
	Args          *value.Dict
	Check, Diff   bool // a plugin may have changed the task's
	Async         bool // the task's async keyword applies
	IgnoreUnknown bool // options that the module lacks are dropped
}

// Action is one run of an action plugin.
type Action struct {
	Plugin string
	// Task and Connection hold attributes of the plugin's _task and _play_context, by Ansible's names.
	Task, Connection *value.Dict
	Variables        templating.Env
	Tainted          bool // the arguments were built from a host's data
	Host             Host
}

// Crash is an exception that an action plugin did not mean to raise. Its message has the type and the place.
type Crash struct {
	error
	Text string // the exception's own
}

// RunAction runs an action plugin and returns the task's result.
func (b *Bridge) RunAction(ctx context.Context, a Action) (*value.Dict, error) {
	s := &session{Bridge: b, subject: "the " + a.Plugin + " action", needsAnsible: true, env: a.Variables, tainted: a.Tainted, host: a.Host}
	result, err := s.request(ctx, "actions.run", value.DictOf(
		"name", a.Plugin, "task", a.Task, "connection", a.Connection, "variables", variables{a.Variables},
		"search_path", a.Variables.SearchPath(), "base_dir", b.baseDir(a.Variables), "folders", b.folders(),
	))
	if raised, isRaised := errors.AsType[*pluginError](err); isRaised && raised.crash != nil {
		return nil, &Crash{err, value.Str(raised.crash)}
	} else if err == nil {
		result, err = jinja.Plain(result)
	}
	answer, isMapping := result.(*value.Dict)
	if err == nil && !isMapping {
		err = fmt.Errorf("%s returned a %s, not a dictionary", s.subject, value.TypeName(result))
	}
	return answer, err
}

func (s *session) serveHost(ctx context.Context, callback string, a *value.Dict) (any, error) {
	switch callback {
	case "module":
		plain, err := jinja.Plain(a.Dict("args").Clone())
		if err != nil {
			return nil, err
		}
		return s.host.RunModule(ctx, ModuleCall{
			Name: a.Text("name"), Args: plain.(*value.Dict), Check: a.Flag("check"), Diff: a.Flag("diff"),
			Async: a.Flag("background"), IgnoreUnknown: a.Flag("ignore_unknown"),
		})
	case "command":
		return s.host.RunCommand(ctx, value.Strings(a.Get("argv")), a.Text("stdin"), a.Flag("become"))
	case "put":
		return nil, s.host.PutFile(ctx, a.Text("local"), a.Text("remote"))
	case "fetch":
		return nil, s.host.FetchFile(ctx, a.Text("remote"), a.Text("local"))
	case "reset":
		return nil, s.host.ResetConnection()
	case "find":
		return s.host.FindFile(a.Text("subfolder"), a.Text("name"))
	}
	return nil, fmt.Errorf("%s cannot use '%s'", s.subject, callback)
}
