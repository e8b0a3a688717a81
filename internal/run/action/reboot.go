package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

func rebootAction() Action {
	return Action{
		Foreground: true,
		Run:        reboot, Summary: "Reboots a host and waits until it is back.", Returns: []string{"rebooted", "elapsed"},
	}
}

func waitForConnectionAction() Action {
	return Action{
		Foreground: true,
		Run:        waitForConnection, Summary: "Waits until a host can be logged in to and runs modules.", ReadOnly: true,
		Returns: []string{"elapsed"},
	}
}

// durationOptions reads options that count seconds, and keeps the first error.
type durationOptions struct {
	args *value.Dict
	err  error
}

func (d *durationOptions) get(fallback int, names ...string) time.Duration {
	for _, name := range names {
		if text := d.args.Text(name); text != "" {
			seconds, err := strconv.ParseFloat(text, 64)
			if err != nil && d.err == nil {
				d.err = fmt.Errorf("%s must be a number of seconds, not %q", name, text)
			}
			return time.Duration(max(seconds, 0) * float64(time.Second))
		}
	}
	return time.Duration(fallback) * time.Second
}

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

func waitForConnection(ctx context.Context, t *Task) (*value.Dict, error) {
	options := durationOptions{args: t.Args}
	delay, interval, limit, patience := options.get(0, "delay"), options.get(1, "sleep"), options.get(600, "timeout"), options.get(5, "connect_timeout")
	runner, target, err := t.Connection()
	if err = cmp.Or(options.err, err); err != nil {
		return nil, err
	}
	if t.Check {
		return value.DictOf("changed", false, "skipped", true), nil
	}
	start := time.Now()
	if err := sys.Sleep(ctx, delay); err != nil {
		return nil, err
	}
	target.Timeout, target.Retries = patience, 0
	err = keepTrying(ctx, limit, interval, func(ctx context.Context) error {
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

const noShutdownProgram = "Unable to find command"

// shutdownScript finds the program that reboots, and runs it.
func shutdownScript(args *value.Dict, delay time.Duration) string {
	program, rest, _ := strings.Cut(strings.TrimSpace(args.Text("reboot_command")), " ")
	if strings.HasPrefix(program, "/") {
		return program + " " + rest
	}
	folders := []string{"/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin"}
	if args.Get("search_paths") != nil {
		folders = value.Strings(args.Get("search_paths"))
	}
	search := func(program, rest string) string {
		return fmt.Sprintf(`for d in %s; do if [ -x "$d"/%s ]; then exec "$d"/%[2]s %s; fi; done; `, shlex.Join(folders), shlex.Quote(program), rest)
	}
	script := search(program, rest)
	if program == "" {
		program = "shutdown"
		message := cmp.Or(args.Text("msg"), "Reboot initiated by Ansible")
		script = search(program, fmt.Sprintf("-r %d %s", int(delay.Minutes()), shlex.Quote(message))) +
			"if [ -e /etc/alpine-release ]; then " + search("reboot", "") + "fi; "
	}
	complaint := fmt.Sprintf("%s %q in search paths: %s", noShutdownProgram, program, value.Repr(value.From(folders)))
	return script + "echo " + shlex.Quote(complaint) + " >&2; exit 127"
}

func reboot(ctx context.Context, t *Task) (*value.Dict, error) {
	options := durationOptions{args: t.Args}
	before, after := options.get(0, "pre_reboot_delay"), options.get(0, "post_reboot_delay")
	limit, patience := options.get(600, "reboot_timeout", "reboot_timeout_sec"), options.get(0, "connect_timeout", "connect_timeout_sec")
	runner, target, err := t.Connection()
	notRebooted := value.DictOf("changed", false, "elapsed", 0, "rebooted", false)
	switch {
	case err != nil || options.err != nil:
		return nil, cmp.Or(err, options.err)
	case target.Local:
		return notRebooted, errors.New("Running reboot with local connection would reboot the control node.")
	case t.Check:
		return value.DictOf("changed", true, "elapsed", 0, "rebooted", true), nil
	}
	target.UseTTY = false // the commands' output is for gplay to read
	host := rebootingHost{runner, target}
	bootCommand := cmp.Or(t.Args.Text("boot_time_command"), "cat /proc/sys/kernel/random/boot_id")
	lastBoot, err := host.run(ctx, bootCommand)
	if err != nil {
		return notRebooted, fmt.Errorf("reboot: failed to get host boot time info: %w", err)
	}
	start := time.Now()
	if err := host.shutDown(ctx, shutdownScript(t.Args, before)); err != nil {
		return notRebooted, err
	}
	if err := sys.Sleep(ctx, after); err != nil {
		return nil, err
	}
	runner.Reset(target)
	host.target.Timeout, host.target.Retries = cmp.Or(patience, target.Timeout), 0
	if err = host.await(ctx, limit, "last boot time check", bootCommand, lastBoot); err == nil {
		err = host.await(ctx, limit, "post-reboot test command", cmp.Or(t.Args.Text("test_command"), "whoami"), "")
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
	case failed && strings.HasPrefix(failure.Error(), noShutdownProgram):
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
