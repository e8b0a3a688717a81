package executor

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/playbook"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/wire"
	"github.com/gplay-project/gplay/modules"
)

// invocationKey holds a module's echo of its arguments. A native module's is made on the controller,
// and only where it can be seen, since few playbooks read it and it is as large as most results.
const invocationKey = "invocation"

// sentCall is what is kept of a pass's last call of a native module.
type sentCall struct {
	module string
	args   *value.Dict
}

func (p *pass) noteCall(call *wire.Call) {
	switch {
	case call.Module == "async_status" && p.async > 0: // the job's own call stands
	case call.Foreign != nil || call.Module == "script" || call.Module == "fetch": // in Ansible these two have none
		p.sent = sentCall{}
	default:
		p.sent = sentCall{call.Module, call.Args}
	}
}

// addInvocation gives result the arguments of the pass's native module, if one ran.
func (p *Pass) addInvocation(result *value.Dict) {
	if p.sent.module == "" || result.Has(invocationKey) {
		return
	}
	args := modules.Find(p.sent.module).Invocation(p.sent.args)
	result.Set(invocationKey, value.DictOf("module_args", args))
}

// showsInvocation reports whether results are printed with their invocation.
func (x *Executor) showsInvocation() bool { return x.Settings.Verbosity > 2 || x.Watch.Invocations }

func readsInvocation(conditions []playbook.Item) bool {
	return slices.ContainsFunc(conditions, func(condition playbook.Item) bool {
		text, _ := value.Text(condition.Value)
		return strings.Contains(text, invocationKey)
	})
}
