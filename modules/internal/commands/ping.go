package commands

import (
	"context"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type pingArgs struct {
	Data string `arg:"data,default=pong" doc:"The text to answer with. The word crash makes the task fail."`
}

func pingModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.ping",
		Summary: "Checks that a host can be reached and can run modules.",
		Returns: []string{"ping", "module_stdout", "module_stderr", "rc"},
		Traits:  spec.ReadOnly | spec.SelfContained,
	}, func(_ context.Context, t *kit.Task, args *pingArgs) (kit.Result, error) {
		if args.Data == "crash" && !t.Level.TerseFailures {
			crash := kit.Result{"module_stdout": "", "module_stderr": "Exception: boom\n", "rc": 1}
			return crash, kit.Failf("MODULE FAILURE\nSee stdout/stderr for the exact error")
		} else if args.Data == "crash" {
			return nil, kit.Failf("Task failed: Module failed: boom")
		}
		return kit.Result{"ping": args.Data}, nil
	})
}
