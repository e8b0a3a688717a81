// Package kit is what a native module is written with: its definition, its arguments, and the
// task it runs in.
package kit

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Result is a module's answer. Its values may be any Go data that value.From converts.
type Result map[string]any

// Info and RequiredIf describe a module.
type (
	Info       = spec.Info
	RequiredIf = spec.RequiredIf
)

// Module is a native module.
type Module struct {
	*spec.Spec
	run func(ctx context.Context, t *Task, args any) (Result, error)
}

// Define makes a module whose options are the tagged fields of A; see spec.Option for the tags.
// An error from run fails the task with that message, and keeps the keys of the Result beside it.
func Define[A any](info Info, run func(ctx context.Context, t *Task, args *A) (Result, error)) *Module {
	return &Module{spec.Of[A](info), func(ctx context.Context, t *Task, args any) (Result, error) {
		return run(ctx, t, args.(*A))
	}}
}

// detailedError is a failure that has more keys for the result than msg.
type detailedError interface {
	error
	describe(Result)
}

// Run validates the call's arguments, runs the module and returns its result as Ansible shapes it.
func (m *Module) Run(ctx context.Context, t *Task) *value.Dict {
	t.enter(m)
	result, err := m.attempt(ctx, t)
	t.leave(m, result)
	for reruns := 0; t.edits.overtook && !t.edits.written && reruns < mostReruns; reruns++ {
		again := *t.Call
		again.Audit.Off = true
		t = NewTaskOver(t.Over, &again)
		result, err = m.attempt(ctx, t)
	}
	if result == nil {
		result = Result{}
	}
	if err != nil {
		result["failed"], result["msg"] = true, err.Error()
		if detailed, ok := errors.AsType[detailedError](err); ok {
			detailed.describe(result)
		}
		if refusal, refused := errors.AsType[*spec.Refusal](err); refused {
			result[wire.RefusalKey] = int(refusal.Reason)
		}
	}
	if _, set := result["changed"]; !set {
		result["changed"] = false
	}
	if len(t.warnings) > 0 {
		result["warnings"] = t.warnings
	}
	if _, isSet := result[wire.DiffKey]; t.DiffAside && !isSet {
		result[wire.DiffKey] = result["diff"]
	}
	if (!t.Diff || t.DiffAside) && !t.keepDiff {
		delete(result, "diff")
	}
	shaped := spec.MaskSecrets(t.withPathsAsGiven(value.From(map[string]any(result)).(*value.Dict)), t.secrets)
	if shaped.Flag("failed") {
		m.maskAddresses(shaped)
	}
	return shaped
}

func (m *Module) attempt(ctx context.Context, t *Task) (result Result, err error) {
	defer t.edits.close()
	defer func() {
		// The agent serves other tasks, and a user should never meet a stack trace.
		if fault := recover(); fault != nil {
			result, err = nil, fmt.Errorf("internal error in gplay's %s module: %v", m.Name, fault)
		}
	}()
	for _, option := range m.Options() {
		if e := t.Args.Entry(option.Name); e != nil && e.Value == nil && t.Level.NullIsEmptyText && option.Required && option.Type.Kind() == reflect.String {
			t.Args = t.Args.Clone()
			t.Args.Set(option.Name, "")
		}
	}
	args, given, refusal := m.Decode(t.Args, t.Level)
	if refusal != nil {
		return nil, refusal
	}
	t.given = given
	for _, option := range m.Options() {
		if secret := given.Text(option.Name); option.NoLog && secret != "" && (!t.Level.RedactsSecrets || t.Async > 0) {
			t.secrets = append(t.secrets, secret)
		}
	}
	if t.Check && m.Traits.Has(spec.NoCheckMode) {
		t.Over.Decline()
		return Result{"skipped": true, "msg": "remote module (" + t.Module + ") does not support check mode"}, nil
	}
	m.audit(t)
	return m.run(ctx, t, args)
}

// Failf returns the error that fails a task. Unlike Go's errors it may read as a sentence,
// since playbooks match on these messages.
func Failf(format string, args ...any) error {
	return fmt.Errorf(format, args...)
}

// Unimplementedf returns the error for what only Ansible's own module can do. That module then runs
// in this one's place, so nothing may have been changed yet.
func Unimplementedf(format string, args ...any) error {
	return spec.Refusef(spec.Unimplemented, "", format, args...)
}
