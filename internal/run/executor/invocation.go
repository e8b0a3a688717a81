package executor

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

// invocationKey holds a module's echo of its arguments. A native module's is made on the controller,
// and only where it can be seen, since few playbooks read it and it is as large as most results.
const invocationKey = "invocation"

// sentCall is what is kept of a pass's last call of a native module.
type sentCall struct {
	module  string
	args    *value.Dict
	inClear bool // its secrets are redacted in the output instead
}

// injectsInvocation reports whether the task's results have an invocation at all.
func (l *link) injectsInvocation() bool {
	if !l.x.Level.InvocationOnRequest {
		return true
	}
	setting, _, _ := l.pass.Scope.Var("ansible_inject_invocation")
	if wanted, isSet := value.Bool(setting); isSet && setting != nil {
		return wanted
	}
	return l.x.Settings.InjectInvocation
}

// noteSecretOptions has the values of a call's no_log options redacted, at the levels whose results keep them.
func (l *link) noteSecretOptions(call *wire.Call) {
	if !l.x.Level.RedactsSecrets || call.Foreign != nil {
		return
	}
	if module := modules.Find(call.Module); module != nil {
		_, secrets := module.InvocationInClear(call.Args)
		for _, secret := range secrets {
			l.x.Files.Secrets.AddKnown(secret)
		}
	}
}

func (l *link) noteCall(call *wire.Call, result *value.Dict) {
	switch {
	case !l.injectsInvocation():
		result.Delete(invocationKey)
	case modules.Has(call, spec.PollsJob) && l.async > 0: // the job's own call stands
	case call.Foreign != nil || modules.Has(call, spec.NoInvocation), l.task.Module.Kind == routing.Action && l.task.Is(spec.GathersFacts):
		l.pass.sent = sentCall{}
	default:
		l.pass.sent = sentCall{call.Module, call.Args, l.x.Level.RedactsSecrets}
	}
}

// addInvocation gives result the arguments of the pass's native module, if one ran.
func (p *Pass) addInvocation(result *value.Dict) {
	if p.sent.module == "" || result.Has(invocationKey) {
		return
	}
	var args *value.Dict
	if module := modules.Find(p.sent.module); p.sent.inClear {
		args, _ = module.InvocationInClear(p.sent.args)
	} else {
		args = module.Invocation(p.sent.args)
	}
	result.Set(invocationKey, value.DictOf("module_args", args))
}

// showsInvocation reports whether results are printed with their invocation.
func (x *Executor) showsInvocation() bool { return x.Settings.Verbosity > 2 || x.Watch.Invocations }

func mentions(conditions []playbook.Item, word string) bool {
	return slices.ContainsFunc(conditions, func(condition playbook.Item) bool {
		text, _ := value.Text(condition.Value)
		return strings.Contains(text, word)
	})
}
