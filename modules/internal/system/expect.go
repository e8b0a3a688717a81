package system

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type expectArgs struct {
	Command   string      `arg:"command,required" doc:"The command to run, with no shell."`
	Responses *value.Dict `arg:"responses,required" doc:"Maps a regular expression for a prompt to its answer, or to a list of answers for its successive appearances."`
	Timeout   *float64    `arg:"timeout" doc:"Seconds to wait for each prompt and for the end: 30 by default, and no limit if null."`
	Echo      bool        `arg:"echo" doc:"Show the answers in the output."`
	Chdir     string      `arg:"chdir" doc:"The directory to run in."`
	Creates   string      `arg:"creates" doc:"Nothing runs if this path exists."`
	Removes   string      `arg:"removes" doc:"Nothing runs unless this path exists."`
}

func expectModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.expect", Summary: "Runs a program on a terminal and answers its prompts.",
		Returns:   kit.WithToolKeys("start", "end", "delta"),
		Traits:    spec.NoCheckMode | spec.Verbatim,
		Imitation: spec.Repeated,
	}, expect)
}

type prompt struct {
	pattern *re.Regexp
	answers []string
	repeats bool // the one answer serves every time
}

var errPromptTimeout = kit.Failf("command exceeded timeout")

func expect(ctx context.Context, t *kit.Task, args *expectArgs) (kit.Result, error) {
	argv, err := shlex.Split(args.Command)
	if err != nil || len(argv) == 0 {
		return kit.Result{"rc": 256}, cmp.Or(err, kit.Failf("no command given"))
	}
	var prompts []*prompt
	for source, answers := range args.Responses.All() {
		pattern, err := re.Compile("(?s)"+source, 0)
		if err != nil {
			return nil, kit.Failf("the prompt %q is no regular expression: %v", source, err)
		}
		_, isList := value.Items(answers)
		prompts = append(prompts, &prompt{pattern, value.Strings(cmp.Or(answers, any(""))), !isList})
	}
	t.Dir = cmp.Or(t.Path(args.Chdir), t.Dir)
	result := kit.Result{"cmd": args.Command, "rc": 0}
	if args.Creates != "" && sys.Exists(t.Path(args.Creates)) {
		result["stdout"] = "skipped, since " + args.Creates + " exists"
		return result, nil
	} else if args.Removes != "" && !sys.Exists(t.Path(args.Removes)) {
		result["stdout"] = "skipped, since " + args.Removes + " does not exist"
		return result, nil
	}
	path := t.Environ.LookPath(argv[0])
	if strings.Contains(argv[0], "/") {
		path = t.Environ.LookPath(t.Abs(argv[0]))
	}
	if path == "" {
		return nil, kit.Failf("The command was not found or was not executable: %s.", argv[0])
	}
	patience := 30 * time.Second
	if args.Timeout != nil {
		patience = time.Duration(*args.Timeout * float64(time.Second))
	} else if t.Args.Has("timeout") {
		patience = math.MaxInt64
	}
	cmd := &exec.Cmd{Path: path, Args: argv, Env: t.Environ, Dir: t.Dir}
	start := time.Now()
	output, err := converse(ctx, cmd, prompts, args.Echo, patience)
	maps.Copy(result, kit.Timing(start, time.Now()))
	result["changed"] = err == nil || errors.Is(err, errPromptTimeout)
	result["stdout"], result["rc"] = strings.TrimRight(output, "\r\n"), nil
	if err != nil {
		return result, err
	}
	if result["rc"] = cmd.ProcessState.ExitCode(); !cmd.ProcessState.Success() {
		return result, kit.Failf("non-zero return code")
	}
	return result, nil
}

// converse runs cmd on a new terminal to its end, and returns what it printed.
func converse(ctx context.Context, cmd *exec.Cmd, prompts []*prompt, echo bool, patience time.Duration) (string, error) {
	terminal, err := startOnTerminal(cmd, echo)
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// Ending the program also ends a read that waits for it.
	spare := context.AfterFunc(ctx, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	defer spare()
	timer := time.AfterFunc(patience, func() { stop(errPromptTimeout) })
	defer timer.Stop()
	var output string
	for answered, chunk := 0, make([]byte, 4096); ; {
		n, err := terminal.Read(chunk)
		if output += string(chunk[:n]); err != nil {
			break
		}
		for ctx.Err() == nil {
			asked, end := firstPrompt(prompts, output[answered:])
			if asked == nil {
				break
			}
			if len(asked.answers) == 0 {
				stop(kit.Failf("No remaining responses for '%s', output was '%s'", strings.TrimPrefix(asked.pattern.String(), "(?s)"), output[answered:]))
				break
			}
			answered += end
			timer.Reset(patience)
			_, _ = terminal.WriteString(strings.TrimRight(asked.answers[0], "\n") + "\n") // a program may end without reading
			if !asked.repeats {
				asked.answers = asked.answers[1:]
			}
		}
	}
	_ = cmd.Wait() // the caller reads the status
	return output, context.Cause(ctx)
}

// firstPrompt returns the prompt that appears earliest in text, and where it ends.
func firstPrompt(prompts []*prompt, text string) (first *prompt, end int) {
	start := len(text)
	for _, p := range prompts {
		if m := p.pattern.Search(text); m != nil && m.End(0) > 0 && m.Start(0) < start {
			first, start, end = p, m.Start(0), m.End(0)
		}
	}
	return first, end
}

func startOnTerminal(cmd *exec.Cmd, echo bool) (*os.File, error) {
	terminal, device, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer device.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	err = pty.Setsize(terminal, &pty.Winsize{Rows: 24, Cols: 80})
	if err == nil && !echo {
		quiet := exec.Command("stty", "-echo")
		quiet.Stdin = device
		err = quiet.Run()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		terminal.Close()
		return nil, err
	}
	return terminal, nil
}
