package scheduler

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
)

var promptKeys = strings.Fields("name prompt default private confirm encrypt salt_size salt unsafe")

// prompt asks the questions of a play's vars_prompt.
func (r *Run) prompt(ctx context.Context, play *expand.Play, live *vars.Play) error {
	for _, item := range playbook.ItemsOf(play.Keywords, "vars_prompt") {
		question, _ := item.Value.(*value.Dict)
		if !question.Has("name") {
			return diag.Syntaxf(item.At, "Invalid vars_prompt data structure, missing 'name' key")
		}
		for key := range question.All() {
			if !slices.Contains(promptKeys, key) {
				return diag.Syntaxf(question.Pos(key), "Invalid vars_prompt data structure, found unsupported key '%s'", key).WithHint(diag.DidYouMean(key, promptKeys))
			}
		}
		name := question.Text("name")
		if r.Vars.Extra.Has(name) {
			continue
		}
		scope, err := r.Vars.Scope(nil, play.Place())
		if err != nil {
			return err
		}
		answer, err := r.ask(ctx, question, scope)
		if err != nil {
			return diag.Locate(err, item.At)
		}
		answers := value.NewDict(1)
		answers.Put(value.Entry{Key: name, Value: answer, At: &item.At})
		live.AddVars(answers)
	}
	return nil
}

func (r *Run) ask(ctx context.Context, question *value.Dict, scope *vars.Scope) (any, error) {
	k := rules.Keywords{Scope: scope}
	private, fallback := k.Bool(question.Entry("private"), true), k.Value(question.Entry("default"))
	text := k.Text(question.Entry("prompt"), question.Text("name"))
	if fallback != nil {
		text += " [" + value.Str(fallback) + "]"
	}
	typed, answered, err := r.askOnce(ctx, text+": ", !private)
	for answered && err == nil && k.Bool(question.Entry("confirm"), false) {
		var again string
		if again, _, err = r.askOnce(ctx, "confirm "+text+": ", !private); again == typed || err != nil {
			break
		}
		r.emit(&event.Notice{Text: "***** VALUES ENTERED DO NOT MATCH ****"})
		typed, answered, err = r.askOnce(ctx, text+": ", !private)
	}
	if err != nil {
		return nil, err
	} else if !answered {
		r.Warn(&diag.Error{Msg: "Not prompting as we are not in interactive mode"})
	}
	if private {
		r.Files.Secrets.AddKnown(typed)
	}
	if typed == "" && fallback != nil {
		typed = value.Str(fallback)
	} else if !answered {
		typed = "None"
	}
	if scheme := k.Text(question.Entry("encrypt"), ""); scheme != "" {
		inputs := value.DictOf("typed", typed, "scheme", scheme, "salt", k.Value(question.Entry("salt")), "size", k.Value(question.Entry("salt_size")))
		return r.Engine.Expression("typed | password_hash(scheme, salt=salt, salt_size=size)", question.Pos("encrypt"), scope.Overlay(inputs, 0))
	}
	if k.Bool(question.Entry("unsafe"), false) {
		return typed, k.Err
	}
	return value.Trusted(typed, question.Pos("name")), k.Err
}

// confirmed asks whether to run a task, for --step.
func (r *Run) confirmed(ctx context.Context, title string) bool {
	if !r.options.Step {
		return true
	}
	answer, _, _ := r.askOnce(ctx, "Perform task: TASK: "+title+" (N)o/(y)es/(c)ontinue: ", true)
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "c", "continue":
		r.options.Step = false
		return true
	case "y", "yes":
		return true
	}
	return false
}
