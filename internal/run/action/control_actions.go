package action

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

func controlActions() map[string]Action {
	local := func(run func(context.Context, *Task) (*value.Dict, error), summary, returns string) Action {
		a := Action{Run: run, Summary: summary, ControllerOnly: true, ReadOnly: true}
		if returns != "" {
			a.Returns = strings.Fields(returns)
		}
		return a
	}
	assert := local(runAssert, "Fails unless every condition holds.", "assertion evaluated_to")
	assert.Conditionals = []string{"that"}
	return map[string]Action{
		"assert":                 assert,
		"debug":                  local(runDebug, "Prints a message or a variable.", ""),
		"fail":                   local(runFail, "Fails with a message.", "msg"),
		"pause":                  local(runPause, "Waits for a time, or for an answer.", "delta echo rc start stop stderr stdout user_input"),
		"set_fact":               local(runSetFact, "Sets variables on the host for the rest of the run.", "ansible_facts"),
		"set_stats":              local(runSetStats, "Records figures for the recap.", "ansible_stats"),
		"add_host":               local(runAddHost, "Adds a host to the inventory for the rest of the run.", "add_host"),
		"group_by":               local(runGroupBy, "Puts the host in a group.", "add_group parent_groups"),
		"include_vars":           local(runIncludeVars, "Loads variables from a file or a folder.", "ansible_facts ansible_included_var_files message"),
		"validate_argument_spec": local(runValidateArgumentSpec, "Checks variables against an argument specification.", "argument_errors argument_spec_data validate_args_context"),
		"gather_facts":           {Run: runGatherFacts, Summary: "Gathers facts with setup, or with the modules that ansible_facts_modules names.", ReadOnly: true, Returns: []string{"ansible_facts", "failed_modules", "skipped_modules"}},
	}
}

// integer reads an option that must be a whole number.
func (t *Task) integer(option string) (int, error) {
	if !t.Args.Has(option) {
		return 0, nil
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(t.Args.Text(option)), 64)
	if err != nil {
		return 0, fmt.Errorf("%s must be a number", option)
	}
	return int(f), nil
}

func runDebug(_ context.Context, t *Task) (*value.Dict, error) {
	if t.Args.Has("msg") && t.Args.Has("var") {
		return nil, errors.New("parameters are mutually exclusive: msg|var")
	}
	verbosity, err := t.integer("verbosity")
	if err != nil {
		return nil, err
	}
	if verbosity > t.Verbosity {
		return value.DictOf("skipped", true, "skipped_reason", "Verbosity threshold not met."), nil
	}
	t.Effects.Shown = true
	subject := t.Args.Get("var")
	if !value.Truthy(subject) {
		if !t.Args.Has("msg") {
			return value.DictOf("msg", "Hello world!"), nil
		}
		return value.DictOf("msg", t.Args.Get("msg")), nil
	}
	source, isText := subject.(string)
	if !isText {
		return value.DictOf("<class '"+value.TypeName(subject)+"'>", subject), nil
	}
	shown, err := t.Expression(source)
	switch {
	case !vars.IsUndefined(err):
	case t.Level.NativeTemplates:
		shown, err = "<< error 1 - "+vars.UndefinedMessage(err)+" >>", nil
	case t.Verbosity > 0:
		shown, err = "VARIABLE IS NOT DEFINED!: "+vars.UndefinedMessage(err), nil
	default:
		shown, err = "VARIABLE IS NOT DEFINED!", nil
	}
	if err != nil {
		return nil, err
	}
	return value.DictOf(source, shown), nil
}

func runFail(_ context.Context, t *Task) (*value.Dict, error) {
	result := value.DictOf("failed", true, "msg", "Failed as requested from task")
	result.Update(t.Args)
	return result, nil
}

func runAssert(_ context.Context, t *Task) (*value.Dict, error) {
	if !t.Args.Has("that") {
		return nil, errors.New(`conditional required in "that" string`)
	}
	message := func(otherwise string, options ...string) any {
		for _, option := range options {
			if v := t.Args.Get(option); v != nil {
				return v
			}
		}
		return otherwise
	}
	t.Effects.Shown = !t.switchOr("quiet", false)
	for _, condition := range playbook.ItemsOf(t.Args, "that") {
		holds, err := t.Holds(condition)
		if err != nil {
			t.Effects.Shown = false
			return nil, err
		}
		if !holds {
			written := condition.Value
			if text, isText := value.Text(written); isText {
				written = text
			}
			return value.DictOf("failed", true, "evaluated_to", false, "assertion", written, "msg", message("Assertion failed", "fail_msg", "msg")), nil
		}
	}
	return value.DictOf("changed", false, "msg", message("All assertions passed", "success_msg")), nil
}

func runPause(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Args.Has("minutes") && t.Args.Has("seconds") {
		return nil, errors.New("parameters are mutually exclusive: minutes|seconds")
	}
	minutes, err := t.integer("minutes")
	seconds, otherErr := t.integer("seconds")
	if err := errors.Join(err, otherErr); err != nil {
		return nil, err
	}
	env, echo, start := t.Environment(), t.switchOr("echo", true), time.Now()
	prompt, answer := "Press enter to continue, Ctrl+C to interrupt", ""
	if t.Args.Has("prompt") {
		prompt = t.Args.Text("prompt")
	}
	if !echo {
		prompt += " (output is hidden)"
	}
	unit, unitName := time.Minute, "minutes"
	if t.Args.Has("seconds") {
		unit, unitName = time.Second, "seconds"
	}
	if t.Args.Has("minutes") || t.Args.Has("seconds") {
		seconds = max(seconds+60*minutes, 1)
		env.Notice(fmt.Sprintf("Pausing for %d seconds", seconds))
		if t.Args.Has("prompt") {
			env.Notice("[" + t.Title + "]\n" + prompt + ":")
		}
		err = env.Sleep(ctx, time.Duration(seconds)*time.Second)
	} else {
		var answered bool
		if answer, answered, err = env.Ask(ctx, "["+t.Title+"]\n"+prompt+":\n", echo); !answered && err == nil {
			env.Warn("Not waiting for response to prompt as stdin is not interactive")
		}
		if !echo {
			env.Files.Secrets.AddKnown(answer)
		}
	}
	const stamp = "2006-01-02 15:04:05.000000"
	elapsed := time.Since(start)
	rounded := float64(elapsed*100/unit) / 100
	return value.DictOf("changed", false, "rc", 0, "stderr", "", "stdout", "Paused for "+value.Str(rounded)+" "+unitName,
		"start", start.Format(stamp), "stop", time.Now().Format(stamp), "delta", int(elapsed.Seconds()), "echo", echo, "user_input", answer), err
}

func badVariableName(variables *value.Dict, name string) error {
	return diag.Errorf(variables.Pos(name), "The variable name '%s' is not valid", name).
		WithHint("Variables must start with a letter or underscore character, and contain only letters, numbers and underscores.")
}

func runSetFact(_ context.Context, t *Task) (*value.Dict, error) {
	t.Effects.Cacheable = t.switchOr("cacheable", false)
	t.Args.Delete("cacheable")
	if t.Args.Len() == 0 {
		return nil, errors.New("No key/value pairs provided, at least one is required for this action to succeed")
	}
	readsWords := !t.Level.NativeTemplates && !t.Environment().Settings.Jinja2Native
	for name, v := range t.Args.All() {
		if !playbook.IsIdentifier(name) {
			return nil, badVariableName(t.Args, name)
		}
		if strings.HasPrefix(name, "_ansible_") {
			t.Environment().Warn("The variable name '" + name + "' starts with '_ansible_', which is reserved for internal use only.")
		}
		t.Args.Set(name, value.WithoutTuples(v))
		if text, isText := v.(string); isText && readsWords && len(text) <= len("false") {
			switch word := strings.ToLower(text); word {
			case "true", "yes", "false", "no":
				t.Args.Set(name, word == "true" || word == "yes")
			}
		}
	}
	t.Effects.Variables = t.Args
	return value.DictOf("ansible_facts", t.Args), nil
}

func runSetStats(_ context.Context, t *Task) (*value.Dict, error) {
	stats := &Stats{Data: t.Args.Dict("data").Clone(), PerHost: t.switchOr("per_host", false), Aggregate: t.switchOr("aggregate", true)}
	if t.Args.Dict("data") == nil && t.Args.Len() > 0 {
		return reported("The 'data' option needs to be a dictionary/hash")
	}
	for name := range stats.Data.All() {
		if !playbook.IsIdentifier(name) {
			return nil, badVariableName(stats.Data, name)
		}
	}
	t.Effects.Stats = stats
	return value.DictOf("ansible_stats", value.DictOf("data", stats.Data, "per_host", stats.PerHost, "aggregate", stats.Aggregate)), nil
}
