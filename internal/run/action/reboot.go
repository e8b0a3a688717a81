package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

type rebootArgs struct {
	Msg             string   `arg:"msg,default=Reboot initiated by Ansible" doc:"What users who are logged in are told."`
	DelayBefore     float64  `arg:"pre_reboot_delay,default=0" type:"int" doc:"Seconds until the reboot, rounded down to whole minutes."`
	DelayAfter      float64  `arg:"post_reboot_delay,default=0" type:"int" doc:"Seconds to wait before the first attempt to log in again."`
	Timeout         float64  `arg:"reboot_timeout,fallbacks=reboot_timeout_sec,default=600" type:"int" doc:"Seconds to wait for a new boot, and again for test_command to succeed."`
	ConnectTimeout  float64  `arg:"connect_timeout,fallbacks=connect_timeout_sec" type:"int" doc:"Seconds to allow each attempt to connect, instead of the connection's own limit."`
	TestCommand     string   `arg:"test_command,default=whoami" doc:"A command that succeeds once the host is ready."`
	BootTimeCommand string   `arg:"boot_time_command,default=cat /proc/sys/kernel/random/boot_id" doc:"A command whose output differs after every boot."`
	Command         string   `arg:"reboot_command" doc:"The command that reboots, instead of shutdown. msg and pre_reboot_delay then have no effect."`
	SearchPaths     []string `arg:"search_paths,default=/sbin,/bin,/usr/sbin,/usr/bin,/usr/local/sbin" doc:"The folders in which that command is looked for."`
}

func rebootAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.reboot", Summary: "Reboots a host and waits until it is back.",
		Traits: spec.Foreground | spec.TerseRefusals, Returns: []string{"rebooted", "elapsed"},
		Imitation: spec.Repeated,
	}, reboot)
}

type waitForConnectionArgs struct {
	Delay          float64 `arg:"delay,default=0" type:"int" doc:"Seconds to wait before the first attempt."`
	Sleep          float64 `arg:"sleep,default=1" type:"int" doc:"Seconds between attempts."`
	Timeout        float64 `arg:"timeout,default=600" type:"int" doc:"Seconds after which the task fails."`
	ConnectTimeout float64 `arg:"connect_timeout,default=5" type:"int" doc:"Seconds to allow each attempt."`
}

func waitForConnectionAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.wait_for_connection", Summary: "Waits until a host can be logged in to and runs modules.",
		Traits: spec.ReadOnly | spec.Waits | spec.Foreground | spec.TerseRefusals, Returns: []string{"elapsed"},
	}, waitForConnection)
}

func seconds(n float64) time.Duration { return time.Duration(max(n, 0) * float64(time.Second)) }

func secondsSince(start time.Time) int { return int(time.Since(start).Seconds()) }

// keepTrying repeats an attempt until it succeeds or the time is up, and then returns its last error.
func keepTrying(ctx context.Context, limit, interval time.Duration, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		if err := attempt(ctx); err == nil || sys.Sleep(ctx, interval) != nil {
			return err
		}
	}
}

func waitForConnection(ctx context.Context, t *Task, args *waitForConnectionArgs) (*value.Dict, error) {
	runner, target, err := t.Connection()
	if err != nil {
		return nil, err
	}
	if t.Check {
		return value.DictOf("changed", false, "skipped", true), nil
	}
	start := time.Now()
	if err := sys.Sleep(ctx, seconds(args.Delay)); err != nil {
		return nil, err
	}
	target.Timeout, target.Retries = seconds(args.ConnectTimeout), 0
	err = keepTrying(ctx, seconds(args.Timeout), seconds(args.Sleep), func(ctx context.Context) error {
		runner.Reset(target) // a connection from before may be to a host that is going down
		answer, err := runner.Run(ctx, target, t.NewCall("ping", value.NewDict(0)))
		if err == nil && answer.Text("ping") != "pong" {
			err = errors.New(answer.Text("msg"))
		}
		return err
	})
	result := value.DictOf("changed", false, "elapsed", secondsSince(start))
	if err != nil {
		// The text alone: a host that stays away fails this task and is not counted unreachable.
		return result, errors.New("timed out waiting for ping module test: " + err.Error())
	}
	return result, nil
}

// noShutdownProgram is the exit status of shutdownScript if it finds none.
const noShutdownProgram = 125

// shutdownScript finds the program that reboots, and runs it.
func shutdownScript(args *rebootArgs) string {
	program, rest, _ := strings.Cut(strings.TrimSpace(args.Command), " ")
	if strings.HasPrefix(program, "/") {
		return program + " " + rest
	}
	search := func(program, rest string) string {
		return fmt.Sprintf(`for d in %s; do if [ -x "$d"/%s ]; then exec "$d"/%[2]s %s; fi; done; `, shlex.Join(args.SearchPaths), shlex.Quote(program), rest)
	}
	script := search(program, rest)
	if program == "" {
		program = "shutdown"
		script = search(program, fmt.Sprintf("-r %d %s", int(seconds(args.DelayBefore).Minutes()), shlex.Quote(args.Msg))) +
			"if [ -e /etc/alpine-release ]; then " + search("reboot", "") + "fi; "
	}
	complaint := fmt.Sprintf("Unable to find command %q in search paths: %s", program, value.Repr(value.From(args.SearchPaths)))
	return script + "echo " + shlex.Quote(complaint) + " >&2; exit " + strconv.Itoa(noShutdownProgram)
}

func reboot(ctx context.Context, t *Task, args *rebootArgs) (*value.Dict, error) {
	runner, target, err := t.Connection()
	notRebooted := value.DictOf("changed", false, "elapsed", 0, "rebooted", false)
	switch {
	case err != nil:
		return nil, err
	case target.Local:
		return notRebooted, errors.New("Running reboot with local connection would reboot the control node.")
	case target.Container.Kind.IsFolder():
		return notRebooted, fmt.Errorf("Running reboot with the connection %s could reboot the control node.", target.Container.Kind)
	case t.Check:
		return value.DictOf("changed", true, "elapsed", 0, "rebooted", true), nil
	}
	// With an empty command, the old boot would pass for the new one.
	args.BootTimeCommand = cmp.Or(args.BootTimeCommand, "cat /proc/sys/kernel/random/boot_id")
	target.UseTTY = false // the commands' output is for gplay to read
	host := rebootingHost{runner, target}
	lastBoot, err := host.run(ctx, args.BootTimeCommand)
	if err != nil {
		return notRebooted, fmt.Errorf("reboot: failed to get host boot time info: %w", err)
	}
	start := time.Now()
	if err := host.shutDown(ctx, shutdownScript(args)); err != nil {
		return notRebooted, err
	}
	if err := sys.Sleep(ctx, seconds(args.DelayAfter)); err != nil {
		return nil, err
	}
	runner.Reset(target)
	host.target.Timeout, host.target.Retries = cmp.Or(seconds(args.ConnectTimeout), target.Timeout), 0
	limit := seconds(args.Timeout)
	if err = host.await(ctx, limit, "last boot time check", args.BootTimeCommand, lastBoot); err == nil {
		err = host.await(ctx, limit, "post-reboot test command", args.TestCommand, "")
	}
	return value.DictOf("changed", err == nil, "elapsed", secondsSince(start), "rebooted", true), err
}

// rebootingHost runs commands with no agent, since that would not outlive the reboot.
type rebootingHost struct {
	runner remote.Runner
	target remote.Target
}

func (h rebootingHost) run(ctx context.Context, command string) (string, error) {
	outcome, err := h.runner.Raw(ctx, h.target, "/bin/sh -c "+shlex.Quote(command))
	if err == nil && outcome.Status != 0 {
		err = &commandFailure{outcome}
	}
	return strings.TrimSpace(outcome.Stdout), err
}

// shutDown takes losing the connection, or being killed by the shutdown, for success.
func (h rebootingHost) shutDown(ctx context.Context, script string) error {
	_, err := h.run(ctx, script)
	_, lost := errors.AsType[*remote.UnreachableError](err)
	switch failure, failed := errors.AsType[*commandFailure](err); {
	case failed && failure.Status == noShutdownProgram:
		return err
	case err == nil, lost, failed && (failure.Status < 0 || failure.Status >= 128):
		return nil
	}
	return fmt.Errorf("Reboot command failed. Error was: '%w'", err)
}

// await repeats a command until it succeeds and, if stale is given, prints something else.
func (h rebootingHost) await(ctx context.Context, limit time.Duration, what, command, stale string) error {
	err := keepTrying(ctx, limit, time.Second, func(ctx context.Context) error {
		// A host that goes down in mid-command may never answer.
		ctx, cancel := context.WithTimeout(ctx, h.target.Timeout+time.Minute)
		defer cancel()
		h.runner.Reset(h.target)
		output, err := h.run(ctx, command)
		if err == nil && stale != "" && (output == stale || output == "") {
			err = errors.New("the host has not rebooted")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("Timed out waiting for %s (timeout=%d)", what, int(limit.Seconds()))
	}
	return nil
}

// commandFailure is a raw command's non-zero status.
type commandFailure struct{ remote.RawResult }

func (f *commandFailure) Error() string {
	return cmp.Or(strings.TrimSpace(f.Stdout+f.Stderr), "status "+strconv.Itoa(f.Status))
}
