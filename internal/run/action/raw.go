package action

import (
	"context"
	"errors"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

func runRaw(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Check {
		return value.DictOf("changed", false, "skipped", true), nil
	}
	command := value.Str(t.Args.Get("_raw_params"))
	if !t.Args.Has("_raw_params") || command == "" {
		return nil, errors.New("no command given")
	}
	for name := range t.Args.All() {
		if name != "_raw_params" && name != "executable" {
			t.Environment().Warn("raw has no option '" + name + "', and takes no notice of it")
		}
	}
	if shell := t.Args.Text("executable"); shell != "" {
		command = shell + " -c " + shlex.Quote(command)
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
