package executor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// pluginHost is the pybridge.Host of an action plugin in Python.
type pluginHost struct {
	*link
	// pythonOnly is set where the plugin runs in place of one of gplay's own, which must then stay out.
	pythonOnly bool
}

func (h *pluginHost) RunModule(ctx context.Context, c pybridge.ModuleCall) (*value.Dict, error) {
	module, err := h.x.Router.Resolve(c.Name, h.task.Collections, h.task.ActionAt)
	if err != nil {
		return nil, err
	}
	call := h.NewCall(module.Name, c.Args)
	if call.Check, call.Diff = c.Check, c.Diff; !c.Async {
		call.Async = 0
	}
	// The host's half of one of gplay's actions takes other arguments than Ansible's module does.
	if module.Kind == routing.Native && !h.pythonOnly && knowsOptions(module, c.Args) {
		return h.Send(ctx, call)
	}
	if module.Kind == routing.Native || module.Kind == routing.Action {
		module = h.x.Router.Python(module)
	} else if module.Plugin != "" && module.Path == "" && h.x.Router.IsOwn("ansible.builtin."+module.Name) {
		// The project's plugin replaces Ansible's action of that name, and goes on to its module.
		module = h.x.Router.Python(routing.Module{Name: module.Name, FullName: "ansible.builtin." + module.Name})
	}
	if module.Path == "" {
		if module.Reason == "" {
			module.Reason = "it is only an action, and has no code to run on a host"
		}
		return nil, Unavailable(module, h.task.ActionAt)
	}
	if call.Module = module.FullName; c.IgnoreUnknown {
		call.Args.Set("_ansible_ignore_unknown_opts", true)
	}
	return h.python().sendForeign(ctx, module, call)
}

func knowsOptions(module routing.Module, args *value.Dict) bool {
	return !slices.ContainsFunc(args.Names(), func(name string) bool { return module.Spec.Option(name) == nil })
}

// errand runs a native module for the plugin, free of the task's check mode, environment and async.
func (h *pluginHost) errand(ctx context.Context, call *wire.Call, become bool) (*value.Dict, error) {
	runner, target, err := h.Connection()
	if err != nil {
		return nil, err
	}
	if call.Level = h.x.Level; target.Local {
		call.Dir = h.BaseDir()
	}
	if !become {
		target.Become = remote.Become{}
	}
	result, err := runner.Run(ctx, target, call)
	if err != nil {
		return nil, &fatalError{err}
	}
	if result.Flag("failed") && !result.Has("rc") {
		return nil, errors.New(result.Text("msg"))
	}
	return result, nil
}

func (h *pluginHost) RunCommand(ctx context.Context, argv []string, stdin string, become bool) (*value.Dict, error) {
	args := value.DictOf("argv", argv, "stdin", stdin, "stdin_add_newline", false, "strip_empty_ends", false, "expand_argument_vars", false)
	outcome, err := h.errand(ctx, &wire.Call{Module: "command", Args: args}, become)
	result := value.DictOf("rc", outcome.Get("rc"), "stdout", outcome.Text("stdout"), "stderr", outcome.Text("stderr"))
	remote.AddLines(result)
	return result, err
}

func (h *pluginHost) PutFile(ctx context.Context, local, remote string) error {
	content, err := os.ReadFile(local)
	if err != nil {
		return err
	}
	_, err = h.errand(ctx, &wire.Call{Module: "copy", Args: value.DictOf("dest", remote), Files: []wire.File{wire.FileOf(filepath.Base(local), content)}}, true)
	return err
}

func (h *pluginHost) FetchFile(ctx context.Context, remote, local string) error {
	file, err := os.Create(local)
	if err != nil {
		return err
	}
	_, err = h.errand(ctx, &wire.Call{Module: "fetch", Args: value.DictOf("src", remote, "dest", local), Output: file}, true)
	return errors.Join(err, file.Close())
}

func (h *pluginHost) ResetConnection() error {
	runner, target, err := h.Connection()
	if err == nil {
		runner.Reset(target)
	}
	return err
}
