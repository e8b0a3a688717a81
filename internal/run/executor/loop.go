package executor

import (
	"cmp"
	"context"
	"slices"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/event"
)

// From this many items on, a loop keeps of each only what is needed. All of it could grow with the square of their count.
const longLoop = 100

// looping is a job's loop, and how far it has come.
type looping struct {
	items   []any
	taint   vars.Taint // of those
	control rules.LoopControl
	index   int
	// mayEndRun says that an item has failed, or has notified a handler, which may not exist.
	mayEndRun bool
}

// openLoop evaluates the loop. If that fails, it returns the job's outcome instead.
func (j *job) openLoop(scope *vars.Scope) (*looping, *Outcome) {
	j.supposeIn(scope)
	mark := scope.Mark()
	items, err := j.loopItems(scope)
	items, err = j.foreseeItems(scope, items, err)
	taint := scope.TaintSince(mark)
	control, controlErr := rules.LoopControlOf(j.task, scope)
	if err != nil || controlErr != nil {
		scope.NoteFailure(mark)
		return nil, j.loopFailed(scope, cmp.Or(err, controlErr), err == nil)
	}
	if b, taken := scope.Binding(control.Variable); taken && b.Source != vars.SourceImplied && len(items) > 0 {
		j.warn(j.task.At, "Set loop_control.loop_var to another name.", "The loop variable '%s' is already in use", control.Variable)
	}
	return &looping{items: items, taint: taint, control: control}, nil
}

// itemPass returns the pass for the loop's present item.
func (j *job) itemPass(scope *vars.Scope) *pass {
	l := j.looping
	loopVars := l.control.Variables(l.items, l.index)
	j.obscureLoop(loopVars, l.items[l.index])
	p := j.newPass(scope.Overlay(loopVars, l.taint))
	p.Loop, p.IsItem, p.Label = vars.Layer{Vars: loopVars, Taint: l.taint}, true, l.items[l.index]
	return p
}

func (j *job) loop(ctx context.Context, scope *vars.Scope) *Outcome {
	var failed *Outcome
	if j.looping, failed = j.openLoop(scope); failed != nil {
		return failed
	}
	items, control := j.looping.items, j.looping.control
	outcome := &Outcome{Result: event.Result{Task: j.start, Host: j.host.Name, Module: j.task.Module, Looped: true}}
	// Later items see what earlier ones registered or set.
	carried := value.NewDict(0)
	var carriedTaint vars.Taint
	var previous *pass
	for i, item := range items {
		j.looping.index = i
		itemScope := scope
		if carried.Len() > longLoop { // the scope outlives its item only to explain a failure
			itemScope = scope.Overlay(carried, carriedTaint)
		} else if carried.Len() > 0 {
			itemScope = scope.Overlay(carried.Clone(), carriedTaint)
		}
		if j.page != nil {
			j.page.BeginItem(item)
		}
		p := j.itemPass(itemScope)
		p.earlier = outcome.Passes
		if p.run(ctx); p.endsLoop() {
			ended := single(&p.Pass)
			ended.IsItem = false
			j.showWrittenDelegate(ended)
			return ended
		}
		p.Data.Update(p.Loop.Vars)
		outcome.Passes = append(outcome.Passes, &p.Pass)
		carriedTaint |= p.carry(carried)
		p.label(control.Label, carried, carriedTaint)
		stop := p.breaks(control.BreakWhen, carried)
		p.registerItemSecrets()
		j.noteFailure(&p.Pass)
		j.looping.mayEndRun = j.looping.mayEndRun || hasFailed(&p.Result) || p.Changed && len(p.Notify) > 0
		if !p.waitsForInventory() {
			j.x.Emit(&p.Result)
		}
		if i > longLoop {
			j.letGo(previous, p, scope)
		}
		previous = p
		if !stop && i < len(items)-1 && j.waitToStart(ctx, scope, p.unlessReplayed(control.Pause)) != nil {
			rest := j.newPass(scope).fail(errInterrupted)
			rest.Ignored = false
			outcome.Passes, stop = append(outcome.Passes, rest), true
		}
		if stop {
			break
		}
	}
	outcome.summarise(&j.x.Level)
	if j.x.Level.AnyItemIgnores {
		j.ignoreByAnyItem(outcome)
	}
	if outcome.Status == event.Failed || outcome.Status == event.Unreachable || outcome.NoLog {
		j.showWrittenDelegate(outcome)
	}
	for _, p := range outcome.Passes {
		if p.waitsForInventory() && outcome.Status == event.OK {
			j.showDelegateLate(&p.Result)
			outcome.Unshown = append(outcome.Unshown, p)
		}
	}
	return outcome
}

// letGo frees the variables that an item has set, if the next has set them all anew and nothing else can see them.
// A mapping that grows by one key for each item would otherwise be held at every size.
func (j *job) letGo(earlier, later *pass, scope *vars.Scope) {
	isSeen := !j.x.Watch.ItemsOnly || j.task.Keywords.Has("register")
	if isSeen || earlier.Variables == nil || earlier.Cacheable || earlier.Status != event.OK || later.Status != event.OK || earlier.FactsHost != later.FactsHost {
		return
	}
	if !slices.ContainsFunc(earlier.Variables.Names(), func(name string) bool { return !later.Variables.Has(name) }) && !earlier.NoLog {
		j.x.Vars.Forget(earlier.Variables)
		earlier.Variables, earlier.Args = value.NewDict(0), value.NewDict(0)
		earlier.Scope, earlier.Data = scope.Overlay(earlier.Loop.Vars, earlier.Loop.Taint), earlier.Data.Clone()
		earlier.Data.Set("ansible_facts", earlier.Variables)
		earlier.link = link{}
	}
}

// waitsForInventory reports whether an item is of add_host or group_by, which take effect and are
// shown only once the whole loop has succeeded.
func (p *Pass) waitsForInventory() bool { return p.Membership != nil && p.Status == event.OK }

// showDelegateLate names an item's delegate as it is shown once the loop has ended: as written.
func (j *job) showDelegateLate(r *event.Result) {
	setting := j.task.Keyword(expand.DelegateTo)
	if setting == nil || r.Delegate == "" || !expand.HasTemplate(expand.Innermost(setting.Value)) {
		return
	}
	r.Delegate, r.Address = value.Str(expand.Innermost(setting.Value)), cmp.Or(r.Address, r.Delegate)
	if j.x.Level.NativeTemplates {
		r.Address = ""
	}
}

// showWrittenDelegate names the delegate of a whole loop, which is evaluated only for its items.
func (j *job) showWrittenDelegate(o *Outcome) {
	if setting := j.task.Keyword(expand.DelegateTo); setting != nil {
		o.Delegate, o.Address = value.Str(expand.Innermost(setting.Value)), ""
	}
}

// endsLoop reports whether the item's error is the result of the whole task.
func (p *pass) endsLoop() bool {
	return p.Raised && p.x.Level.ErrorEndsLoop && !p.Data.Has("timedout") && !p.Data.Has("exception")
}

// loopFailed handles a loop that cannot be evaluated. An undefined one is no error if the task is skipped anyway.
func (j *job) loopFailed(scope *vars.Scope, err error, isControl bool) *Outcome {
	p := j.newPass(scope)
	if vars.IsUndefined(err) {
		_ = p.resolveDelegate() // only to name it
		if runs, whenErr := p.shouldRun(); whenErr == nil && !runs {
			return single(p.finish())
		}
	}
	outcome := single(p.fail(diag.Locate(err, j.task.Keywords.Pos(j.task.LoopKey))))
	if !vars.IsUndefined(err) || isControl {
		outcome.Data.Delete("changed")
	}
	if !vars.IsUndefined(err) {
		j.showWrittenDelegate(outcome)
	}
	return outcome
}

func (j *job) loopItems(scope *vars.Scope) ([]any, error) {
	if j.task.IsLeftOut() {
		return nil, nil
	}
	j.limitEvaluations(scope)
	defer scope.Timed()()
	return rules.LoopItems(j.task, scope, j.x.Lookup)
}

// label evaluates an item's label once it has run, so that the label can use its result.
func (p *pass) label(e *value.Entry, carried *value.Dict, taint vars.Taint) {
	if e == nil {
		if p.Scope.Engine().HoldsLatent(p.Label) {
			if item, found, err := p.Scope.Var(p.Loop.Vars.Text("ansible_loop_var")); found && err == nil {
				p.Label = item
			}
		}
		return
	}
	k := rules.Keywords{Scope: p.Scope}
	if carried.Len() > 0 {
		k.Scope = p.Scope.Overlay(carried, taint).Overlay(p.Loop.Vars, p.Loop.Taint)
	}
	mark := k.Scope.Mark()
	if label := k.Value(e); k.Err == nil {
		p.Label, p.Secret = label, p.Secret || k.Scope.TaintSince(mark)&vars.Secret != 0
		return
	} else if jinja.Awaits(k.Err) != "" {
		return
	}
	p.Err, p.Label = k.Err, nil
	p.Data.Update(value.DictOf("failed", true, "msg", "Failed to template loop_control.label: "+diag.Message(k.Err)))
	p.finish()
}

// repeatsMembership reports whether an earlier item of the loop made the same change to the inventory.
func (p *pass) repeatsMembership() bool {
	return p.Membership != nil && slices.ContainsFunc(p.earlier, func(earlier *Pass) bool {
		return earlier.Membership != nil && earlier.Membership.Host == p.Membership.Host &&
			slices.Equal(earlier.Membership.Groups, p.Membership.Groups) && slices.Equal(earlier.Membership.Parents, p.Membership.Parents) &&
			value.Equal(earlier.Membership.Vars.Clone(), p.Membership.Vars.Clone())
	})
}

// carry adds what this item registered or set to carried, and returns its taint.
func (p *pass) carry(carried *value.Dict) (taint vars.Taint) {
	if name := p.task.ResultName(); name != "" {
		carried.Set(name, p.asVariable(p.registered()))
		taint |= vars.Untrusted
	}
	if p.Status == event.OK && p.FactsHost == "" {
		carried.Update(p.Variables)
		carried.Update(p.IncludedVars)
		taint |= p.Taint
	}
	if p.NoLog {
		taint |= vars.Secret
	}
	return taint
}

func (p *pass) breaks(conditions []playbook.Item, carried *value.Dict) bool {
	if len(conditions) == 0 {
		return false
	}
	holds, unknown, err := p.conditionsIn(p.withOwnResult(p.Scope.Overlay(carried, vars.Untrusted))).AllHold(conditions)
	if unknown != nil && p.x.Settings.Undefined != config.UndefinedLenient {
		err = unknown.AsError("break_when")
	}
	switch awaited := jinja.Awaits(err); {
	case awaited != "":
		p.job.supposed = awaited
		return false
	case err != nil && p.x.Level.VerdictResults:
		p.verdictFailed("break_when", err)
		p.finish()
	case err != nil:
		p.fail(err)
	case p.x.Level.VerdictResults:
		p.Data.Set("break_when_result", holds)
	}
	return holds || err != nil
}

// ignoreByAnyItem ignores a loop's failure if the keyword for it holds for any of its items.
func (j *job) ignoreByAnyItem(o *Outcome) {
	keyword := expand.IgnoreErrors
	if o.Status == event.Unreachable {
		keyword = expand.IgnoreUnreachable
	} else if o.Status != event.Failed {
		return
	}
	o.Ignored = j.x.Uninterrupted.Err() == nil && slices.ContainsFunc(o.Passes, func(p *Pass) bool {
		k := rules.Keywords{Scope: p.Scope}
		return k.Bool(j.task.Keyword(keyword), false)
	})
}

// summarise builds a loop's result from its items'.
func (o *Outcome) summarise(level *compat.Level) {
	results := make([]any, len(o.Passes))
	o.Status = event.Skipped
	allSkipped := true
	rank := []event.Status{event.Skipped, event.OK, event.Unreachable, event.Failed}
	for i, p := range o.Passes {
		results[i], allSkipped = p.Data, allSkipped && p.Data.Flag("skipped")
		if slices.Index(rank, p.Status) > slices.Index(rank, o.Status) {
			o.Status = p.Status
		}
		o.Changed, o.NoLog = o.Changed || p.Changed, o.NoLog || p.NoLog
		o.Secret = o.Secret || p.Secret
	}
	o.Data = value.DictOf("results", value.NewList(results...), "skipped", allSkipped, "changed", o.Changed)
	if level.LoopOmitsSkipped && !allSkipped {
		o.Data.Delete("skipped")
	}
	switch {
	case len(results) == 0:
		o.Data.Set("skipped_reason", "No items in the list")
	case o.Status == event.Skipped:
		o.Data.Set("msg", "All items skipped")
	case o.Status != event.Failed:
		o.Data.Set("msg", "All items completed")
	case allSkipped: // by a label that cannot be evaluated
		o.Data.Update(value.DictOf("failed", true, "msg", "All items skipped"))
	default:
		o.Data.Update(value.DictOf("failed", true, "msg", "One or more items failed"))
	}
	if level.LoopSaysUnreachable && slices.ContainsFunc(o.Passes, func(p *Pass) bool { return p.Status == event.Unreachable }) {
		o.Data.Set("unreachable", true)
	}
	if o.Status == event.Failed || o.Status == event.Unreachable {
		o.Ignored = !slices.ContainsFunc(o.Passes, func(p *Pass) bool { return p.Status == o.Status && !p.Ignored })
	}
}
