package executor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
)

const loopResults = "results"

// commonFields can be in the result of any task.
var commonFields = strings.Fields(`changed failed skipped unreachable msg skip_reason skipped_reason false_condition
	attempts retries warnings deprecations diff exception invocation failed_when_result changed_when_result timedout
	ansible_facts module_stdout module_stderr rc ansible_job_id results_file started finished censored
	failed_when_suppressed_exception break_when_result`)

// ResultFields lists every top-level key that a module's result can have. It is nil if that is not known.
func ResultFields(module routing.Module) []string {
	return resultFields.Get(module, func() []string { return slices.Clip(listFields(module)) })
}

var resultFields lazy.Memo[routing.Module, []string]

func listFields(module routing.Module) []string {
	if module.Spec == nil || module.Spec.Returns == nil {
		return nil
	}
	own := module.Spec.Returns
	fields := slices.Concat(commonFields, own)
	for _, stream := range []string{"stdout", "stderr"} {
		if slices.Contains(own, stream) {
			fields = append(fields, stream+"_lines")
		}
	}
	return fields
}

// registered returns the pass's result as a variable: a copy whose dictionaries know their origin.
func (p *Pass) registered() *value.Dict {
	origin := originFor(&p.Result)
	if origin.Failure = cmp.Or(origin.Failure, p.forgiven); origin.Failure != "" && (p.NoLog || p.Taint&vars.Secret != 0 || p.Scope != nil && p.Scope.FailedOnSecret()) {
		origin.Failure = "its message is withheld, as it may hold a secret"
	}
	result := p.Data.Clone()
	for _, e := range result.Entries() {
		if name, _ := e.Key.(string); !p.Loop.Vars.Has(name) { // an item is the user's own data
			result.Set(e.Key, withOrigin(e.Value, origin))
		}
	}
	if facts := result.Dict("ansible_facts"); facts.Has(action.FactsGathered) && facts.Origin == origin {
		facts.Delete(action.FactsGathered)
	}
	if p.Module.Kind == routing.Native {
		for key, fields := range p.Module.Spec.ReturnsWithin {
			if inner := result.Dict(key); inner != nil && inner.Origin == origin {
				described := *origin
				described.Fields = fields
				inner.Origin = &described
			}
		}
	}
	top := *origin
	top.Fields = ResultFields(p.Module)
	result.Origin = &top
	p.obscureResult(result)
	return result
}

// Registered returns the value that the task's register keyword binds.
func (o *Outcome) Registered() *value.Dict {
	if o.skipped != nil {
		return o.skipped.registered()
	} else if !o.Looped {
		result := o.Passes[0].registered()
		result.Delete(invocationKey) // as in Ansible, only the items of a loop keep it
		return result
	}
	results := make([]any, len(o.Passes))
	for i, p := range o.Passes {
		item := p.registered()
		p.addInvocation(item)
		results[i] = p.asVariable(item)
	}
	result := o.Data.Clone()
	result.Set(loopResults, value.NewList(results...))
	result.Origin = originFor(&o.Result)
	result.Origin.Fields = LoopFields()
	return result
}

// FailedResult returns the value of ansible_failed_result.
func (o *Outcome) FailedResult() *value.Dict {
	if o.Looped {
		return o.Registered()
	}
	result := o.Passes[0].registered()
	o.Passes[0].addInvocation(result)
	return result
}

// LoopFields lists every top-level key that the result of a task with a loop can have.
func LoopFields() []string {
	return append(slices.DeleteFunc(slices.Clone(commonFields), func(f string) bool { return f == "rc" }), loopResults)
}

func originFor(r *event.Result) *value.Origin {
	task := r.Task.Task
	return &value.Origin{
		Variable: task.ResultName(), Task: r.Task.Name, At: task.At, Trusted: task.Is(spec.SetsVariables | spec.LoadsVariables),
		Skipped: r.Data.Flag("skipped"), Failure: failureOf(r.Data),
		Unfinished: r.Data.Has("ansible_job_id") && !r.Data.Flag("finished"),
	}
}

// failureOf gives the first line of a result's failure, or nothing if it is none.
func failureOf(result *value.Dict) string {
	if !result.Flag("failed") && !result.Flag("unreachable") {
		return ""
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(result.Text("msg"), event.NoMessage), "\n")
	return cmp.Or(line, "with no message")
}

func withOrigin(v any, origin *value.Origin) any {
	switch v := v.(type) {
	case *value.Dict:
		if v.Origin != nil {
			return v
		}
		marked := v.Clone()
		marked.Origin = origin
		for _, e := range v.Entries() {
			marked.Set(e.Key, withOrigin(e.Value, origin))
		}
		return marked
	case *value.List:
		if !slices.ContainsFunc(v.Items, func(item any) bool { _, isText := item.(string); return !isText }) {
			return v
		}
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = withOrigin(item, origin)
		}
		return value.NewList(items...)
	}
	return v
}
