// Package foreign runs modules that gplay does not implement, in Python or any other language.
package foreign

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// Runner runs foreign modules. The zero value is ready, and safe for concurrent use.
type Runner struct {
	mu   sync.Mutex
	idle []*interpreter
}

// Run executes a call whose Foreign is set.
func (r *Runner) Run(ctx context.Context, call *wire.Call) (*value.Dict, error) {
	if len(call.Foreign.Sources) == 0 {
		return nil, fmt.Errorf("the source of the %s module was not sent", call.Module)
	}
	env := sys.Environ(os.Environ()).With(call.Env...)
	var outcome sys.Outcome
	var discovered string
	var err error
	if call.Foreign.Style == wire.Python {
		outcome, discovered, err = r.runPython(ctx, call, env)
	} else {
		outcome, err = runProgram(ctx, call, env)
	}
	if err != nil {
		return nil, err
	}
	result := parseResult(outcome)
	if call.Async > 0 && outcome.Stderr != "" { // a job's status file is all that is left of it
		result.Set("stderr", outcome.Stderr)
	}
	if discovered != "" {
		facts := result.Dict("ansible_facts").Clone()
		facts.Set(wire.DiscoveredPython, discovered)
		result.Set("ansible_facts", facts)
	}
	return result, nil
}

// arguments returns the task's arguments with the settings that Ansible adds for every module.
func arguments(call *wire.Call) *value.Dict {
	args := value.NewDict(call.Args.Len())
	args.Update(call.Args)
	args.Update(value.DictOf(
		"_ansible_check_mode", call.Check,
		"_ansible_no_log", call.NoLog || call.Audit.Off,
		"_ansible_debug", false,
		"_ansible_diff", call.Diff,
		"_ansible_verbosity", call.Verbosity,
		"_ansible_version", call.Level.String(),
		"_ansible_module_name", call.Module,
		"_ansible_syslog_facility", cmp.Or(call.Audit.Facility, "LOG_USER"),
		"_ansible_selinux_special_fs", []string{"fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat"},
		"_ansible_socket", nil,
		"_ansible_shell_executable", cmp.Or(call.Foreign.Shell, "/bin/sh"),
		"_ansible_keep_remote_files", false,
		"_ansible_tmpdir", nil,
		"_ansible_remote_tmp", "~/.ansible/tmp",
	))
	return args
}

// runProgram runs a module as a file of its own.
func runProgram(ctx context.Context, call *wire.Call, env sys.Environ) (sys.Outcome, error) {
	text, args := call.Foreign.Sources[0].Data, arguments(call)
	argv, err := shebang(text, call.Foreign.Interpreters, env)
	if err != nil {
		return sys.Outcome{}, err
	}
	argsText := value.JSON(args, value.JSONStyle{ASCII: true})
	switch call.Foreign.Style {
	case wire.JSONInline:
		text = strings.ReplaceAll(text, wire.JSONArgsMark, argsText)
	case wire.KeyValueFile:
		argsText = ""
		for key, v := range args.All() {
			argsText += key + "=" + shlex.Quote(value.Str(v)) + " "
		}
	}
	path, remove, err := sys.WriteProgram(filepath.Base(call.Foreign.Path), strings.NewReader(text))
	if err != nil {
		return sys.Outcome{}, err
	}
	defer remove()
	argv = append(argv, path)
	if call.Foreign.Style != wire.JSONInline {
		if err := os.WriteFile(path+".args", []byte(argsText), 0o600); err != nil {
			return sys.Outcome{}, err
		}
		argv = append(argv, path+".args")
	}
	outcome, err := sys.Run(ctx, sys.Command{Argv: argv, Env: env, Dir: call.Dir})
	if err != nil {
		return outcome, fmt.Errorf("cannot run the %s module: %w", call.Module, err)
	}
	return outcome, nil
}

// shebang returns the words of a script's #! line, with the host's own choice of interpreter.
func shebang(text string, interpreters map[string]string, env sys.Environ) ([]string, error) {
	line, _, _ := strings.Cut(text, "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !isScript || len(words) == 0 {
		return nil, nil
	}
	name := filepath.Base(words[0])
	if name == "python" {
		pythons, err := findPythons(interpreters[name], env)
		if err != nil {
			return nil, err
		}
		return append(pythons[0], words[1:]...), nil
	}
	if chosen := interpreters[name]; chosen != "" {
		return append(strings.Fields(chosen), words[1:]...), nil
	}
	return words, nil
}

// parseResult finds the JSON object in a module's output, which may have other lines around it.
func parseResult(outcome sys.Outcome) *value.Dict {
	lines := strings.Split(outcome.Stdout, "\n")
	first, last := 0, len(lines)
	for first < last && !strings.HasPrefix(strings.TrimSpace(lines[first]), "{") {
		first++
	}
	for first < last && !strings.HasSuffix(strings.TrimSpace(lines[last-1]), "}") {
		last--
	}
	parsed, _ := value.ParseJSON(strings.Join(lines[first:last], "\n"))
	result, ok := parsed.(*value.Dict)
	if !ok {
		result = value.DictOf("changed", false, "failed", true, "rc", outcome.Status,
			"module_stdout", outcome.Stdout, "module_stderr", outcome.Stderr,
			"msg", "MODULE FAILURE\nSee stdout/stderr for the exact error")
		if strings.HasPrefix(outcome.Stderr, "Traceback") {
			result.Set("exception", outcome.Stderr)
		}
		return result
	}
	wire.DropPrivateKeys(result)
	flattenSummaries(result)
	if junk := strings.TrimSpace(strings.Join(lines[last:], "\n")); junk != "" {
		warnings, _ := value.Items(result.Get("warnings"))
		result.Set("warnings", value.NewList(append(warnings, "Module invocation had junk after the JSON data: "+junk)...))
	}
	if !result.Has("changed") {
		result.Set("changed", false)
	}
	return result
}

// flattenSummaries gives warnings, deprecations and the exception as plain data. From 2.19
// AnsibleModule writes them as objects around an event.
func flattenSummaries(result *value.Dict) {
	event := func(v any) *value.Dict {
		if summary, _ := v.(*value.Dict); summary.Has("__ansible_type") {
			return summary.Dict("event")
		}
		return nil
	}
	warnings, _ := value.Items(result.Get("warnings"))
	for i, warning := range warnings {
		if e := event(warning); e != nil {
			warnings[i] = e.Text("msg")
		}
	}
	deprecations, _ := value.Items(result.Get("deprecations"))
	for i, deprecation := range deprecations {
		if e := event(deprecation); e != nil {
			about := deprecation.(*value.Dict)
			deprecations[i] = value.DictOf("msg", e.Text("msg"), "version", about.Get("version"), "collection_name", about.Dict("deprecator").Get("resolved_name"))
		}
	}
	if e := event(result.Get("exception")); e != nil {
		result.Set("exception", cmp.Or(e.Text("formatted_traceback"), wire.NoTraceback))
	}
}
