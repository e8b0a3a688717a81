package roletest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/modules"
)

// double stands in for every host. It is the run's executor.Double and its remote.Runner.
type double struct{ *trial }

// exchange is one attempt at a task's module, with the reply that was chosen for it.
type exchange struct {
	step
	pass    *executor.Pass
	sending *sent
	check   bool
	mock    *mock // nil if none matched
	reply   reply
}

// isSecret goes by the pass as it is now, since its action may have read a secret meanwhile.
func (x *exchange) isSecret() bool { return x.NoLog || x.pass.Taint&vars.Secret != 0 }

type exchangeKey struct{}

// Invoke implements executor.Double.
func (d double) Invoke(ctx context.Context, call executor.Invocation) (*value.Dict, error) {
	module := call.Module
	onController := module.Is(spec.ControllerOnly)
	x, dispatched := ctx.Value(exchangeKey{}).(*exchange)
	if !dispatched {
		x = d.begin(call, onController)
		ctx = context.WithValue(ctx, exchangeKey{}, x)
	}
	switch {
	case onController && x.mock == nil, module.Kind == routing.Native:
		return call.Proceed(ctx)
	case module.Kind == routing.Unavailable && x.mock == nil:
		d.wantMock(value.DictOf("module", module.FullName))
		return nil, d.refuse(executor.Unavailable(module, x.Task.Task.ActionAt).WithHint("Give it a mock."))
	case imitationOf(module, call.Args) == spec.AsSync:
	case module.Kind == routing.Action && module.Is(spec.Relays): // any other may wait or write, and is answered without being run
		result, err := call.Proceed(ctx)
		// What these upload is often made by an earlier task, which a test does not carry out.
		uploads := module.Is(spec.WritesSource|spec.Unpacks) && !module.Is(spec.RendersSource)
		if err == nil || !uploads || x.mock == nil || x.mock.Task == "" || diag.CodeOf(err) != diag.MissingFile {
			return result, err
		}
		call.Args = x.Args
	}
	if module.Spec != nil {
		if refusal := module.Spec.Validate(call.Args, d.project.Level); refusal != nil {
			return nil, refusal
		}
	}
	return d.answer(&visit{ctx: ctx, trial: d.trial, x: x, module: module, args: call.Args})
}

// begin counts an attempt and picks its reply.
func (d double) begin(call executor.Invocation, onController bool) *exchange {
	x := &exchange{step: step{call.Pass.Host, new(deedOf(call.Pass))}, pass: call.Pass, check: call.Check}
	names := x.names()
	applies := func(m *mock) bool {
		return (m.Task == "" || slices.Contains(names, m.Task)) && d.applies(m, x.step, onController)
	}
	if i := slices.IndexFunc(d.Mocks, applies); i >= 0 {
		x.mock = d.Mocks[i]
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sent[call.Pass] == nil {
		d.sent[call.Pass] = &sent{}
	}
	x.sending = d.sent[call.Pass]
	*x.sending = sent{attempts: x.sending.attempts + 1}
	if m := x.mock; m != nil {
		if x.reply = m.reply; m.Sequence != nil {
			x.reply = m.Sequence[min(d.calls[m][x.Host], len(m.Sequence)-1)].reply
		}
		d.countCall(m, x.Host)
	}
	return x
}

func (t *trial) countCall(m *mock, host string) {
	if t.calls[m] == nil {
		t.calls[m] = map[string]int{}
	}
	t.calls[m][host]++
}

// applies reports whether a mock selects a step, its name aside.
func (d double) applies(m *mock, s step, onController bool) bool {
	// Of what never leaves the controller only pause has an answer to mock, and it must be asked for.
	if m.Lookup != "" || !m.answersIn(d.phase) || onController && (!s.Module.Is(spec.Prompts) || m.Task+m.Module == "") {
		return false
	}
	if m.Module != "" && d.moduleKeys[m.Module] != moduleKey(s.Module) {
		return false
	}
	// A name that is unknown may yet be added by add_host or group_by.
	return (m.Hosts == nil || d.isAmong(s.Host, m.Hosts...)) && m.differs(s) == ""
}

// answer returns what a module would have, and leaves on the host what it would have.
func (d double) answer(v *visit) (*value.Dict, error) {
	x, module := v.x, v.module
	if x.reply.Unreachable != "" {
		return nil, &remote.UnreachableError{Err: errors.New(x.reply.Unreachable)}
	}
	if x.check && skipsInCheckMode(module, v.args) {
		return value.DictOf("changed", false, "skipped", true, "msg", "Command would have run if not in check mode"), nil
	}
	if refusal := d.checkKeys(x, module); refusal != nil {
		return nil, d.refuse(refusal)
	}
	result := d.usualResult(x, module, v.args)
	fails := x.reply.Fail != "" || x.reply.Result.Flag("failed")
	if !module.Is(spec.ControllerOnly) {
		v.machine = d.machine(x.runsOn())
		v.machine.mu.Lock()
		defer v.machine.mu.Unlock()
	}
	if v.machine != nil && (!fails || module.Is(commands)) {
		var isFinal bool
		if result, isFinal = v.carryOut(result); isFinal {
			remote.AddLines(result)
			return result, nil
		}
	}
	acted := result.Flag("changed") || module.Is(spec.ReadOnly)
	if fails {
		result = failure(module, result, x.reply.Fail)
	}
	given := x.reply.Result
	result = value.Merge(result, value.Copy(given.Clone()).(*value.Dict))
	if module.Is(commands) && !value.Equal(result.Get("rc"), 0) && !result.Has("failed") {
		result.Update(value.DictOf("failed", true, "msg", "non-zero return code"))
	}
	if result.Has("stdout_lines") && result.Get("stdout") == "" {
		result.Set("stdout", strings.Join(value.Strings(result.Get("stdout_lines")), "\n"))
	}
	remote.AddLines(result)
	x.sending.blank = module.Is(commands) && !fails && !slices.ContainsFunc([]string{"stdout", "stdout_lines", "stderr", "rc"}, given.Has)
	if v.machine != nil && acted && !x.check {
		v.leave(result)
	}
	return result, nil
}

// checkKeys refuses a key in a mock's result that the module never returns.
func (d double) checkKeys(x *exchange, called routing.Module) *diag.Error {
	if x.reply.Result == nil {
		return nil
	}
	module := x.Module
	if executor.ResultFields(module) == nil { // such as package, which returns what its manager does
		module = called
	}
	known := executor.ResultFields(module)
	for key := range x.reply.Result.All() {
		isKnown := known == nil || slices.Contains(known, key)
		if x.mock.Module+x.mock.Task == "" {
			d.noteKey(x.mock, key, isKnown)
		} else if !isKnown {
			return diag.Errorf(x.mock.at, "%s never returns '%s'", x.Module.Name, key).WithHint(diag.DidYouMean(key, known))
		}
		if known == nil || module.Spec.ReturnsWithin[key] == nil {
			continue
		}
		for inner := range x.reply.Result.Dict(key).All() {
			if within := module.Spec.ReturnsWithin[key]; !slices.Contains(within, inner) {
				return diag.Errorf(x.mock.at, "%s never returns '%s.%s'", x.Module.Name, key, inner).WithHint(diag.DidYouMean(inner, within))
			}
		}
	}
	return nil
}

func (d double) noteKey(m *mock, key string, isKnown bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.returned[m] == nil {
		d.returned[m] = map[string]bool{}
	}
	d.returned[m][key] = d.returned[m][key] || isKnown || m.shared
}

// Run implements remote.Runner.
func (d double) Run(ctx context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	x, inTask := ctx.Value(exchangeKey{}).(*exchange)
	if !inTask { // the executor is polling a job
		return d.jobResult(call.Args), nil
	}
	module := routing.Module{Name: call.Module}
	if module.Spec = modules.Find(call.Module); module.Spec != nil {
		if refusal := module.Spec.Validate(call.Args, call.Level); refusal != nil {
			x.sending.misspelt = refusal.Reason == spec.UnknownOption
			return value.DictOf("failed", true, "msg", refusal.Msg), nil
		}
		module.Traits = module.Spec.Traits
	}
	if to.Become.Method != "" {
		x.sending.become = cmp.Or(to.Become.User, "root")
	}
	x.sending.env, x.sending.files = call.Env, call.Files
	result, err := d.answer(&visit{ctx: ctx, trial: d.trial, x: x, module: module, args: call.Args, call: call})
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if call.Async > 0 {
		id := fmt.Sprintf("j%d.%s", len(d.jobs)+1, x.Host)
		d.jobs[id] = result
		return value.DictOf("changed", true, "failed", false, "started", 1, "finished", 0, "ansible_job_id", id, "results_file", "~/.ansible_async/"+id), nil
	}
	return result, nil
}

func (d double) jobResult(args *value.Dict) *value.Dict {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.jobs[args.Text("jid")].With(value.DictOf("started", 1, "finished", 1, "ansible_job_id", args.Text("jid")))
}

// Raw implements remote.Runner. The actions that use it are never run.
func (double) Raw(context.Context, remote.Target, string) (remote.RawResult, error) {
	return remote.RawResult{}, errors.New("a test has no host to run a command on")
}

// Reset implements remote.Runner.
func (double) Reset(remote.Target) {}

// Close implements remote.Runner.
func (double) Close() {}

// Decided implements executor.Double.
func (d double) Decided(conditions []playbook.Item, falseAt int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, condition := range conditions {
		if d.sides[side{condition.At, i != falseAt}] = true; i == falseAt {
			break
		}
	}
}

// Ended implements executor.Double.
func (d double) Ended(o *executor.Outcome) {
	d.followBlanks(o)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.taken += o.PassCount(); d.budget > 0 && d.taken > d.budget {
		d.cancel()
	}
	if len(o.Passes) == 0 && !d.hasEnoughSkips(o.Task) { // a loop over nothing
		d.keep(o.Host, 0, deedOf(&executor.Pass{Result: o.Result}))
	}
	if len(o.Passes) < o.PassCount() && d.hasEnoughSkips(o.Task) {
		return
	}
	for i, p := range o.AllPasses() {
		sending := d.sent[p]
		delete(d.sent, p)
		if p.Status == event.Skipped && p.Undecided == nil && d.hasEnoughSkips(p.Task) {
			continue
		}
		done := deedOf(p)
		if sending != nil {
			done.runs, done.sent = sending.attempts, *sending
		}
		if !isOn(d.Snapshot) { // nothing else reads these, which are large
			done.sent.env, done.sent.files = nil, nil
		}
		if p.Status == event.Skipped {
			done.runs = 0
		} else if p.Module.Kind == routing.Flow && p.Status == event.OK {
			done.runs = 1
		}
		d.keep(p.Host, i, done)
	}
}

// item is one pass of a task, on any host.
type item struct {
	task  *expand.Task
	index int
}

// keep adds a step. It shares the deed of the latest host to come to the same item, if that is alike.
func (t *trial) keep(host string, index int, done deed) {
	at := item{done.Task.Task, index}
	if latest := t.latest[at]; latest == nil || !done.isAlike(latest) {
		t.latest[at] = new(done)
	}
	t.steps = append(t.steps, step{host, t.latest[at]})
}

// hasEnoughSkips counts a skip, and reports whether it need not be kept. On many hosts most steps are skips, and
// unless the test asks about those, a few of each task serve for its messages.
func (t *trial) hasEnoughSkips(task *event.TaskStart) bool {
	const manyHosts = 20
	isAboutSkips := func(e *expectation) bool { return e.Skipped != nil }
	if len(task.Hosts) <= manyHosts || t.options.Trace || t.options.Mutate || slices.ContainsFunc(t.expect, isAboutSkips) {
		return false
	} else if t.skips == nil {
		t.skips = map[*event.TaskStart]int{}
	}
	t.skips[task]++
	return t.skips[task] > manyHosts
}
