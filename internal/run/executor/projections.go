package executor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
)

// taskObject is the value of _task. Each part is made only if it is read.
type taskObject struct {
	looped bool
	done   []*Pass // the passes that have a result
	ended  *Outcome
	level  *compat.Level
}

const (
	latestResult      = "result"
	loopResult        = "loop_result"
	polymorphicResult = "polymorphic_result"
)

func (t *taskObject) TypeName() string { return "CurrentTask" }
func (t *taskObject) Repr() string     { return "<CurrentTask>" }

func (t *taskObject) Keys() (keys []string) {
	if len(t.done) > 0 {
		keys = append(keys, latestResult)
	}
	if t.looped {
		keys = append(keys, loopResult)
	}
	if len(t.done) > 0 || t.ended != nil {
		keys = append(keys, polymorphicResult)
	}
	return keys
}

func (t *taskObject) Lookup(key string) (v any, found bool, err error) {
	switch {
	case !slices.Contains(t.Keys(), key):
		return nil, false, nil
	case key != latestResult && t.ended != nil:
		return t.ended.Variable(), true, nil
	case key == loopResult:
		soFar := &Outcome{Passes: t.done}
		soFar.summarise(t.level)
		return soFar.Data, true, nil
	}
	latest := t.done[len(t.done)-1]
	result := latest.registered()
	latest.addInvocation(result)
	return latest.asVariable(result), true, nil
}

// withTaskObject returns scope with _task and with the variables of register's mapping, which are
// evaluated when they are read and so may use each other. Older content keeps a _task of its own.
func (j *job) withTaskObject(scope *vars.Scope, object *taskObject) *vars.Scope {
	object.level = &j.x.Level
	if !j.x.Level.RegisterProjections {
		return scope
	}
	if _, taken := scope.Binding(playbook.TaskObject); taken && j.task.Projections == nil {
		return scope
	}
	scope = scope.Overlay(value.DictOf(playbook.TaskObject, object), vars.Untrusted)
	if j.task.Projections != nil && (len(object.done) > 0 || object.ended != nil) {
		scope = scope.Overlay(j.task.Projections, 0)
	}
	return scope
}

// withOwnResult is withTaskObject once the pass has a result.
func (p *pass) withOwnResult(scope *vars.Scope) *vars.Scope {
	if !p.x.Level.RegisterProjections {
		return scope
	}
	// The spare room of earlier is where the loop will put this pass.
	return p.job.withTaskObject(scope, &taskObject{looped: p.IsItem, done: append(p.earlier, &p.Pass)})
}

// scopeOfWhen lets the when of a loop's item see the items before it.
func (p *pass) scopeOfWhen() *vars.Scope {
	if !p.IsItem || p.task.Projections == nil && !mentions(p.task.When, playbook.TaskObject) {
		return p.Scope
	}
	return p.job.withTaskObject(p.Scope, &taskObject{looped: true, done: p.earlier})
}

// registerItemSecrets evaluates the projections that register a secret before an item's result is shown.
func (p *pass) registerItemSecrets() {
	for name, expression := range p.task.Projections.All() {
		if strings.Contains(value.Str(expression), "register_secret") {
			_, _, _ = p.withOwnResult(p.Scope).Var(name) // a fault is reported when the task ends
		}
	}
}

// project evaluates register's mapping. A variable whose expression fails is left out, and that fails a task
// which had succeeded. A task that was skipped or has failed lacks most fields, so its outcome stands.
func (j *job) project(o *Outcome, scope *vars.Scope) {
	if len(o.Passes) > 0 {
		last := o.Passes[len(o.Passes)-1]
		scope = cmp.Or(last.Scope, scope).Overlay(last.learnt(), vars.Untrusted)
	}
	scope = j.withTaskObject(scope, &taskObject{looped: o.Looped, done: o.Passes, ended: o})
	o.Projected = vars.Layer{Vars: value.NewDict(j.task.Projections.Len())}
	mark := scope.Mark()
	var failure error
	for name, expression := range j.task.Projections.All() {
		v, err := scope.ValueAsFarAsKnown(expression)
		if err == nil {
			o.Projected.Vars.Set(name, v)
		} else if failure == nil {
			scope.NoteFailure(mark)
			failure = diag.Errorf(expression.(*value.Template).At, "The expression for '%s' in register failed: %s", name, diag.Message(err))
		}
	}
	o.Projected.Taint = scope.TaintSince(mark)
	if failure == nil || o.Status != event.OK {
		return
	}
	failed := j.newPass(scope).fail(failure)
	data := o.Data.Clone()
	data.Update(value.DictOf("failed", true, "msg", failed.Data.Get("msg")))
	o.Data, o.Status, o.Ignored, o.Shown = data, event.Failed, failed.Ignored, false
	if o.Looped {
		failed.IsItem = true
		j.x.Emit(&failed.Result)
		o.Passes = append(o.Passes, failed)
	} else {
		o.Passes[0].Result, o.Passes[0].Err = o.Result, failure
	}
}
