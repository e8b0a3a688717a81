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
	asked := &event.Prompt{
		Name: question.Text("name"), Text: k.Text(question.Entry("prompt"), question.Text("name")),
		Private: k.Bool(question.Entry("private"), true), Confirm: k.Bool(question.Entry("confirm"), false), Unsafe: k.Bool(question.Entry("unsafe"), false),
		Default: k.Value(question.Entry("default")), Encrypt: k.Value(question.Entry("encrypt")),
		Salt: k.Value(question.Entry("salt")), SaltSize: k.Value(question.Entry("salt_size")),
	}
	if k.Err != nil {
		return nil, k.Err
	}
	r.emit(asked)
	text, private, fallback := asked.Text, asked.Private, asked.Default
	if fallback != nil {
		text += " [" + value.Str(fallback) + "]"
	}
	typed, answered, err := r.askOnce(ctx, text+": ", !private)
	for answered && err == nil && asked.Confirm {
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
	if value.Truthy(asked.Encrypt) {
		inputs := value.DictOf("typed", typed, "scheme", asked.Encrypt, "salt", asked.Salt, "size", asked.SaltSize)
		return r.Engine.Expression("typed | password_hash(scheme, salt=salt, salt_size=size)", question.Pos("encrypt"), scope.Overlay(inputs, 0))
	}
	if asked.Unsafe {
		return typed, nil
	}
	return value.Trusted(typed, question.Pos("name")), nil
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
