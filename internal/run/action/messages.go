package action

import (
	"context"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

type debugArgs struct {
	Msg       any `arg:"msg,default=Hello world!" doc:"What to print."`
	Var       any `arg:"var,expression" type:"str" doc:"An expression, without braces, to print with its value. An undefined one does not fail the task."`
	Verbosity int `arg:"verbosity,default=0" doc:"Skip the task unless -v is given at least this many times."`
}

func debugAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.debug", Summary: "Prints a message or a variable.", Traits: onController | spec.Prints,
		MutuallyExclusive: [][]string{{"msg", "var"}},
	}, runDebug)
}

func runDebug(_ context.Context, t *Task, args *debugArgs) (*value.Dict, error) {
	if args.Verbosity > t.Verbosity {
		return value.DictOf("skipped", true, "skipped_reason", "Verbosity threshold not met."), nil
	}
	t.Effects.Shown = true
	if !value.Truthy(args.Var) {
		return value.DictOf("msg", t.evenNone("msg", args.Msg)), nil
	}
	source, isText := args.Var.(string)
	if !isText {
		return value.DictOf("<class '"+value.TypeName(args.Var)+"'>", args.Var), nil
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
	result := value.DictOf(source, shown)
	result.Set("failed", false) // even if the variable is named failed or rc
	return result, nil
}

// evenNone returns an argument whose default does not replace None.
func (t *Task) evenNone(option string, decoded any) any {
	if t.Args.Has(option) {
		return t.Args.Get(option)
	}
	return decoded
}

type failArgs struct {
	Msg any `arg:"msg,default=Failed as requested from task" doc:"The reason to report."`
}

func failAction() *Action {
	info := spec.Info{Name: "ansible.builtin.fail", Summary: "Fails with a message.", Traits: onController | spec.Guard | spec.TerseRefusals, Returns: []string{"msg"}}
	return define(info, func(_ context.Context, t *Task, args *failArgs) (*value.Dict, error) {
		return value.DictOf("failed", true, "msg", t.evenNone("msg", args.Msg)), nil
	})
}

type assertArgs struct {
	That       any  `arg:"that,required,conditions" type:"list" refusal:"conditional required in \"that\" string" doc:"Conditions, written as for when. The first that is false fails the task."`
	FailMsg    any  `arg:"fail_msg,fallbacks=msg,default=Assertion failed" doc:"The message if one is false."`
	SuccessMsg any  `arg:"success_msg,default=All assertions passed" doc:"The message if all hold."`
	Quiet      bool `arg:"quiet,lax,default=false" doc:"Print no more than any other task does."`
}

func assertAction() *Action {
	return define(spec.Info{
		Name: "ansible.builtin.assert", Summary: "Fails unless every condition holds.", Traits: onController | spec.Guard,
		Returns: []string{"assertion", "evaluated_to"},
	}, runAssert)
}

func runAssert(_ context.Context, t *Task, args *assertArgs) (*value.Dict, error) {
	t.Effects.Shown = !args.Quiet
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
			return value.DictOf("failed", true, "evaluated_to", false, "assertion", written, "msg", args.FailMsg), nil
		}
	}
	return value.DictOf("changed", false, "msg", args.SuccessMsg), nil
}
