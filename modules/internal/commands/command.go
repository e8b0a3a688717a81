package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// The rc of a task that names no command, or two.
const statusBadUsage = 256

type commandArgs struct {
	FreeForm        string   `arg:"_raw_params" doc:"The command, written straight after the module's name."`
	UsesShell       bool     `arg:"_uses_shell" doc:"Makes command behave as shell."`
	Cmd             string   `arg:"cmd" doc:"The command to run."`
	Argv            []string `arg:"argv" doc:"The command as a list of words, which then need no quoting."`
	Chdir           string   `arg:"chdir" doc:"The directory to run in."`
	Creates         string   `arg:"creates" doc:"A path or glob. Nothing runs if it exists."`
	Removes         string   `arg:"removes" doc:"A path or glob. Nothing runs unless it exists."`
	Executable      string   `arg:"executable" doc:"The shell to use in place of /bin/sh. Only shell heeds it."`
	ExpandVars      bool     `arg:"expand_argument_vars,default=true" doc:"Whether command expands $NAME and ~ in its words."`
	Stdin           string   `arg:"stdin" doc:"Text for the command's standard input."`
	StdinAddNewline bool     `arg:"stdin_add_newline,default=true" doc:"Whether a newline follows stdin."`
	StripEmptyEnds  bool     `arg:"strip_empty_ends,default=true" doc:"Whether line breaks at the end of the output are dropped."`
	Warn            *bool    `arg:"warn" doc:"Accepted before level 2.14. gplay gives no advice on commands either way."`
}

func commandInfo(name, summary string) kit.Info {
	return kit.Info{
		Name:     name,
		Summary:  summary,
		LoggedAs: "ansible.legacy.command",
		Traits:   spec.RunsCommand | spec.Verbatim | spec.Remembers,
		Returns:  []string{"cmd", "rc", "stdout", "stderr", "stdout_lines", "stderr_lines", "start", "end", "delta"},
		Withdrawn: []spec.Withdrawn{{
			Option: "warn", Unless: func(l compat.Level) bool { return l.CommandWarn },
			Message: "Unsupported parameters for (ansible.legacy.command) module: warn. Supported parameters include: " +
				"_raw_params, _uses_shell, argv, chdir, creates, executable, expand_argument_vars, removes, stdin, " +
				"stdin_add_newline, strip_empty_ends.",
		}},
	}
}

func commandModule() *kit.Module {
	return kit.Define(commandInfo("ansible.builtin.command", "Runs a program, with no shell in between."), runCommand)
}

func shellModule() *kit.Module {
	info := commandInfo("ansible.builtin.shell", "Runs a command line through a shell.")
	info.Traits |= spec.InShell
	info.Withdrawn = append(info.Withdrawn, spec.Withdrawn{
		Option: "expand_argument_vars", Message: "Unsupported parameters for (shell) module: expand_argument_vars",
	})
	return kit.Define(info, func(ctx context.Context, t *kit.Task, args *commandArgs) (kit.Result, error) {
		args.UsesShell = true
		return runCommand(ctx, t, args)
	})
}

func runCommand(ctx context.Context, t *kit.Task, args *commandArgs) (kit.Result, error) {
	result := kit.Result{"cmd": nil, "rc": nil, "start": nil, "end": nil, "delta": nil, "stdout": "", "stderr": "", "msg": ""}
	command, err := args.command(t, result)
	if err != nil {
		return result, err
	}
	if command.Dir, err = workingDir(t, args.Chdir); err != nil {
		return result, err
	}
	if reason, pattern := args.reasonToSkip(t, command.Dir); reason != "" {
		verb := "Did"
		if t.Check {
			verb = "Would"
		}
		result["rc"], result["stdout"] = 0, fmt.Sprintf("skipped, since %s %s", pattern, reason)
		result["msg"] = fmt.Sprintf("%s not run command since '%s' %s", verb, pattern, reason)
		return result, nil
	}
	if t.Check {
		t.Over.Decline()
		doubtProgram(t, command)
		result["rc"], result["msg"] = 0, "Command would have run if not in check mode"
		if args.Creates != "" || args.Removes != "" {
			result["changed"] = true
		} else {
			result["skipped"] = true
		}
		return result, nil
	}

	start := time.Now()
	outcome, err := runStreaming(ctx, t, command)
	if err != nil {
		return startFailure(t, command.Argv, err)
	}
	end := time.Now()
	if args.StripEmptyEnds {
		outcome.Stdout, outcome.Stderr = strings.TrimRight(outcome.Stdout, "\r\n"), strings.TrimRight(outcome.Stderr, "\r\n")
	}
	maps.Copy(result, kit.Timing(start, end))
	return withOutcome(result, outcome)
}

// doubtProgram raises a doubt over an overlay if a program is not there, since one that cannot start reports no change.
func doubtProgram(t *kit.Task, command sys.Command) {
	if !t.Over.Acts() || t.Over.IsBare() {
		return
	}
	program := command.Argv[0]
	folders := filepath.SplitList(t.Environ.Get("PATH"))
	if strings.Contains(program, "/") {
		folders = []string{cmp.Or(command.Dir, ".")}
	}
	if !slices.ContainsFunc(folders, func(folder string) bool { return t.Over.Peek(sys.Join(folder, program), true).Exists() }) {
		t.Over.Doubt("whether there is a program " + program + " by then")
	}
}

// runStreaming runs a program, and sends its lines to the controller as they come if that asked for them.
func runStreaming(ctx context.Context, t *kit.Task, command sys.Command) (sys.Outcome, error) {
	if sys.NeedsTerminal(command) {
		var release func()
		command, release = sys.WithTerminal(command)
		defer release()
	}
	if t.Output != nil {
		var finish func()
		command.Stdout, command.Stderr, finish = wire.SendLines(t.Output)
		defer finish()
	}
	return sys.Run(ctx, command)
}

// withOutcome completes the result of a program that ran.
func withOutcome(result kit.Result, outcome sys.Outcome) (kit.Result, error) {
	result["changed"], result["rc"] = true, outcome.Status
	result["stdout"], result["stderr"] = outcome.Stdout, outcome.Stderr
	if outcome.Status != 0 {
		return result, kit.Failf("non-zero return code")
	}
	return result, nil
}

// command works out what to run, and records it in result.
func (a *commandArgs) command(t *kit.Task, result kit.Result) (command sys.Command, err error) {
	line := cmp.Or(a.FreeForm, a.Cmd)
	switch hasLine := strings.TrimSpace(line) != ""; {
	case t.Level.NoCommandStatus257 && !t.Given("cmd") && !t.Given("argv") && !t.Given("_raw_params"):
		clear(result) // these levels refuse it with the options, before there is a result
		return command, kit.Failf("one of the following is required: _raw_params, cmd, argv")
	case t.Level.NoCommandStatus257 && hasLine && len(a.Argv) > 0:
		clear(result)
		return command, kit.Failf("parameters are mutually exclusive: _raw_params|cmd|argv")
	case !hasLine && len(a.Argv) == 0:
		if result["rc"] = statusBadUsage; t.Level.NoCommandStatus257 {
			result["rc"] = statusBadUsage + 1
		}
		return command, kit.Failf("no command given")
	case hasLine && len(a.Argv) > 0:
		result["rc"] = statusBadUsage
		return command, kit.Failf("only command or argv can be given, not both")
	}
	words := a.Argv
	if a.UsesShell {
		if result["cmd"] = line; len(words) > 0 {
			result["cmd"], line = words, shlex.Join(words)
		}
		command = t.Command(cmp.Or(a.Executable, "/bin/sh"), "-c", line)
	} else {
		if a.Executable != "" {
			t.Warnf("As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module. Not using '%s'.", a.Executable)
		}
		if len(words) == 0 {
			if words, err = shlex.Split(line); err != nil {
				return command, fmt.Errorf("cannot split the command into words: %w", err)
			}
			if len(words) == 0 {
				return command, kit.Failf("no command given")
			}
		}
		result["cmd"] = words
		if a.ExpandVars {
			words = value.Map(words, t.Environ.ExpandPath)
		}
		command = t.Command(slices.Clone(words)...)
	}
	if a.Stdin != "" && a.StdinAddNewline {
		command.Stdin = strings.NewReader(a.Stdin + "\n")
	} else if a.Stdin != "" {
		command.Stdin = strings.NewReader(a.Stdin)
	}
	return command, nil
}

func workingDir(t *kit.Task, chdir string) (string, error) {
	if chdir == "" {
		return t.Dir, nil
	}
	dir := t.Path(chdir)
	// The final dot makes the system check that dir is a directory, and may be entered.
	if _, err := t.Disk.Stat(dir + "/."); err != nil {
		if t.Level.TerseFailures {
			return "", kit.Failf("Unable to change directory before execution.")
		}
		return "", kit.Failf("Unable to change directory before execution: %s", pythonOSError(err, t.Environ.ExpandPath(chdir)))
	}
	return dir, nil
}

// reasonToSkip applies creates and removes, whose relative patterns start from dir.
func (a *commandArgs) reasonToSkip(t *kit.Task, dir string) (reason, pattern string) {
	if pattern = t.Environ.ExpandPath(a.Creates); pattern != "" && anyMatch(t, dir, pattern) {
		return "exists", pattern
	}
	if pattern = t.Environ.ExpandPath(a.Removes); pattern != "" && !anyMatch(t, dir, pattern) {
		return "does not exist", pattern
	}
	return "", ""
}

// anyMatch reports whether a glob finds anything. Wildcards in dir are plain characters.
func anyMatch(t *kit.Task, dir, pattern string) bool {
	return len(re.GlobIn(t.Disk, sys.Join(re.EscapeGlob(dir), pattern))) > 0
}

// startFailure is the result for a program that could not be started. Its rc is the errno.
func startFailure(t *kit.Task, argv []string, err error) (kit.Result, error) {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if !isErrno {
		return nil, err
	}
	result := kit.Result{"cmd": shlex.Join(argv), "rc": int(errno), "stdout": "", "stderr": ""}
	if t.Level.TerseFailures {
		return result, kit.Failf("Error executing command.")
	}
	return result, kit.Failf("%s", pythonOSError(err, argv[0]))
}

// pythonOSError words an error as Python does, since playbooks match on that.
func pythonOSError(err error, path string) string {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if !isErrno {
		return err.Error()
	}
	return fmt.Sprintf("%s: b'%s'", sys.ErrorText(errno), path)
}
