package commands

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type scriptArgs struct {
	FreeForm   string `arg:"_raw_params,source=files" doc:"The script's path on the controller, followed by its arguments."`
	Cmd        string `arg:"cmd,source=files" doc:"The same, as a named option."`
	Chdir      string `arg:"chdir" doc:"The directory to run in, as an absolute path."`
	Creates    string `arg:"creates" doc:"A path. The script is skipped if it exists."`
	Removes    string `arg:"removes" doc:"A path. The script is skipped unless it exists."`
	Executable string `arg:"executable" doc:"The program to run the script with."`
	Decrypt    bool   `arg:"decrypt,default=true" doc:"Whether a vaulted script is decrypted."`
	Shell      string `arg:"_shell,default=/bin/sh" doc:"The host's ansible_shell_executable."`
	Terminal   bool   `arg:"_terminal" doc:"Give the output as a terminal would, as Ansible's ssh connection has one."`
}

// The script action passes the script as the call's one file, and its arguments alone as _raw_params.
func scriptModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.script",
		Summary: "Runs a script from the controller on the host.",
		Returns: []string{"rc", "stdout", "stderr", "stdout_lines", "stderr_lines"},
		Traits:  spec.Verbatim | spec.RunsScript | spec.TalksToDaemons | spec.NoInvocation | spec.Unlogged | spec.Remembers,
	}, runScript)
}

func runScript(ctx context.Context, t *kit.Task, args *scriptArgs) (kit.Result, error) {
	exists := func(path string) bool { return t.Disk.Exists(t.Path(path)) }
	switch {
	case args.Creates != "" && exists(args.Creates):
		return kit.Result{"skipped": true, "msg": args.Creates + " exists, matching creates option"}, nil
	case args.Removes != "" && !exists(args.Removes):
		return kit.Result{"skipped": true, "msg": args.Removes + " does not exist, matching removes option"}, nil
	case len(t.Files) != 1:
		return nil, kit.Failf("the script was not sent with the task")
	case args.Chdir != "" && !filepath.IsAbs(args.Chdir):
		return nil, kit.Failf("chdir %s must be an absolute path for a Unix-aware remote node", args.Chdir)
	case t.Check && args.Creates == "" && args.Removes == "":
		t.Over.Decline()
		return kit.Result{"skipped": true, "msg": "Check mode is not supported for this task."}, nil
	case t.Check:
		t.Over.Decline()
		return kit.Result{"changed": true}, nil
	}
	content, err := t.Files[0].Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	path, remove, err := sys.WriteProgram(t.Files[0].Name, content)
	if err != nil {
		return nil, err
	}
	defer remove()

	// A shell reads the line, so a script needs no #! and its arguments may hold redirections.
	line := strings.Join([]string{args.Executable, shlex.Quote(path), args.FreeForm}, " ")
	if args.Chdir != "" {
		line = "cd " + shlex.Quote(args.Chdir) + " && " + line
	}
	argv := []string{args.Shell, "-c", line}
	if args.Terminal {
		argv = append([]string{"/bin/sh", "-c", `exec "$0" "$@" 2>&1`}, argv...)
	}
	outcome, err := runStreaming(ctx, t, t.Command(argv...))
	if err != nil {
		return nil, err
	}
	if args.Terminal {
		outcome.Stdout = strings.ReplaceAll(outcome.Stdout, "\n", "\r\n")
	}
	return withOutcome(kit.Result{}, outcome)
}
