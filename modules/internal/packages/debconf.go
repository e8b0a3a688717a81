package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type debconfArgs struct {
	Name     string `arg:"name,required,aliases=pkg" doc:"The package."`
	Question string `arg:"question,aliases=selection|setting" doc:"The question to answer. Without one, the current answers are returned."`
	Type     string `arg:"vtype,choices=boolean|error|multiselect|note|password|seen|select|string|text|title" doc:"The kind of answer."`
	Value    any    `arg:"value,aliases=answer" doc:"The answer; a list for multiselect."`
	Unseen   bool   `arg:"unseen" doc:"Leave the question marked as not yet asked."`
}

func debconfModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.debconf", Summary: "Answers a Debian package's configuration question in advance.",
		Managers: aptOnly,
		Returns:  kit.WithToolKeys("current", "previous"), RequiredTogether: [][]string{{"question", "vtype", "value"}},
		Secret: spec.SecretIf("value", "vtype", "password"),
	}, debconf)
}

func debconf(ctx context.Context, t *kit.Task, args *debconfArgs) (kit.Result, error) {
	shown, err := t.MustTool(ctx, "debconf-show", args.Name)
	if err != nil {
		return nil, err
	}
	answers := value.NewDict(0)
	for _, line := range kit.Lines(shown) {
		question, answer, _ := strings.Cut(line, ":")
		answers.Set(strings.Trim(question, "* "), strings.TrimSpace(answer))
	}
	unchanged := kit.Result{"msg": "", "current": answers}
	if args.Question == "" {
		return unchanged, nil
	}
	current, known := answers.Text(args.Question), answers.Has(args.Question)
	answer := args.Value // as the result shows it
	wanted := value.Str(answer)
	choices, isList := value.Items(answer)
	switch {
	case args.Type == "boolean":
		current, wanted = strings.ToLower(current), strings.ToLower(wanted)
		answer = wanted
	case args.Type == "multiselect" && isList:
		names, err := choiceNames(choices)
		if err != nil {
			return nil, err
		}
		if known { // only then does Ansible sort them
			slices.Sort(names)
		}
		current = strings.Join(slices.Sorted(slices.Values(kit.SplitAtCommas([]string{current}))), ", ")
		answer, wanted = names, strings.Join(names, ", ")
	case args.Type == "password": // debconf-show leaves these out
		t.Hide(wanted)
		reply, err := t.FeedTool(ctx, "GET "+args.Question+"\n", "debconf-communicate", args.Name)
		if err != nil {
			return nil, err
		}
		current = strings.TrimPrefix(strings.TrimSuffix(reply.Stdout, "\n"), "0 ")
	}
	if known && current == wanted {
		return unchanged, nil
	}
	if !t.Check {
		if _, isDict := answer.(*value.Dict); isDict || isList && args.Type != "multiselect" && args.Type != "boolean" {
			return nil, kit.Failf("a question of type %s takes one value, not a list or a dictionary", args.Type)
		}
		line := strings.Join([]string{args.Name, args.Question, args.Type, wanted}, " ") + "\n"
		if _, err := t.MustFeedTool(ctx, line, kit.Argv{"debconf-set-selections"}.If(args.Unseen, "-u")...); err != nil {
			return nil, err
		}
		answer = wanted
	}
	previous := value.DictOf(args.Question, answers.Text(args.Question))
	if !known {
		previous.Update(answers)
	}
	after := previous.Clone()
	after.Set(args.Question, value.From(answer))
	return kit.Result{
		"changed": true, "msg": "", "diff": map[string]any{"before": previous, "after": after},
		"current": map[string]any{args.Question: answer}, "previous": previous,
	}, nil
}

func choiceNames(choices []any) ([]string, error) {
	names := []string{}
	for _, choice := range choices {
		name, isText := choice.(string)
		if !isText {
			return nil, kit.Failf("Invalid value provided for 'multiselect': %s is not text", value.Repr(choice))
		}
		names = append(names, name)
	}
	return names, nil
}
