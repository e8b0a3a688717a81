package action

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

type pauseArgs struct {
	Seconds *float64 `arg:"seconds" type:"int" doc:"How long to wait. With neither this nor minutes, the task waits for Enter."`
	Minutes *float64 `arg:"minutes" type:"int" doc:"The same in minutes."`
	Prompt  *string  `arg:"prompt" doc:"The text to show. The answer is returned as user_input."`
	Echo    bool     `arg:"echo,lax,default=true" doc:"Show the answer as it is typed."`
}

func pauseAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.pause", Summary: "Waits for a time, or for an answer.", Traits: onController | spec.Prompts | spec.OncePerPlay,
		Returns:           strings.Fields("delta echo rc start stop stderr stdout user_input"),
		MutuallyExclusive: [][]string{{"minutes", "seconds"}},
	}, runPause)
}

func runPause(ctx context.Context, t *Task, args *pauseArgs) (_ *value.Dict, err error) {
	env, start := t.Environment(), time.Now()
	prompt, answer := "Press enter to continue, Ctrl+C to interrupt", ""
	if args.Prompt != nil {
		prompt = *args.Prompt
	}
	if !args.Echo {
		prompt += " (output is hidden)"
	}
	length, unit, unitName := args.Minutes, time.Minute, "minutes"
	if args.Seconds != nil {
		length, unit, unitName = args.Seconds, time.Second, "seconds"
	}
	if length != nil {
		wait := max(time.Duration(*length)*unit, time.Second)
		env.Notice(fmt.Sprintf("Pausing for %d seconds", wait/time.Second))
		if args.Prompt != nil {
			env.Notice("[" + t.Title + "]\n" + prompt + ":")
		}
		err = env.Sleep(ctx, wait)
	} else {
		var answered bool
		if answer, answered, err = env.Ask(ctx, "["+t.Title+"]\n"+prompt+":\n", args.Echo); !answered && err == nil {
			env.Warn("Not waiting for response to prompt as stdin is not interactive")
		}
		if !args.Echo {
			env.Files.Secrets.AddKnown(answer)
		}
	}
	const stamp = "2006-01-02 15:04:05.000000"
	elapsed := time.Since(start)
	rounded := float64(elapsed*100/unit) / 100
	return value.DictOf("changed", false, "rc", 0, "stderr", "", "stdout", "Paused for "+value.Str(rounded)+" "+unitName,
		"start", start.Format(stamp), "stop", time.Now().Format(stamp), "delta", int(elapsed.Seconds()), "echo", args.Echo, "user_input", answer), err
}
