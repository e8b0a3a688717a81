package action

import (
	"context"
	"errors"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

type rawArgs struct {
	Command    string `arg:"_raw_params,required" refusal:"no command given" doc:"The command."`
	Executable string `arg:"executable" doc:"A shell to run it with, instead of the login shell."`
}

func rawAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.raw", Summary: "Runs a command through the host's login shell, with no agent.",
		Others:    "Has no effect, and draws a warning. Playbooks give raw the options of command, such as creates.",
		Traits:    spec.RunsCommand | spec.InShell | spec.NoAgent | spec.Foreground | spec.Forwards,
		Imitation: spec.Repeated,
		Returns:   []string{"rc", "stdout", "stderr", "stdout_lines", "stderr_lines"},
	}, runRaw)
}

func runRaw(ctx context.Context, t *Task, args *rawArgs) (*value.Dict, error) {
	command := args.Command
	if t.Check {
		return value.DictOf("changed", false, "skipped", true), nil
	} else if command == "" {
		return nil, errors.New("no command given")
	}
	for name := range t.Args.All() {
		if name != "_raw_params" && name != "executable" {
			t.Environment().Warn("raw has no option '" + name + "', and takes no notice of it")
		}
	}
	if args.Executable != "" {
		command = args.Executable + " -c " + shlex.Quote(command)
	}
	runner, target, err := t.Connection()
	if err != nil {
		return nil, err
	}
	if target.Local && target.Become.Dir == "" {
		command = "cd " + shlex.Quote(t.BaseDir()) + " 2>/dev/null; " + command
	}
	outcome, err := runner.Raw(ctx, target, command)
	if err != nil {
		return nil, err
	}
	result := value.DictOf("changed", true, "rc", outcome.Status, "stdout", outcome.Stdout, "stderr", outcome.Stderr)
	remote.AddLines(result)
	if len(t.NewCall("raw", nil).Env) > 0 {
		const warning = "raw module does not support the environment keyword"
		result.Set("warnings", value.NewList(warning))
		t.Environment().Warn(warning)
	}
	if outcome.Status != 0 {
		return result, errors.New("non-zero return code")
	}
	return result, nil
}
