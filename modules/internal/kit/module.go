// Package kit is what a native module is written with: its definition, its arguments, and the
// task it runs in.
package kit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Result is a module's answer. Its values may be any Go data that value.From converts.
type Result map[string]any

// Info describes a module apart from its options.
type Info struct {
	Name    string   // the fully qualified name, such as "ansible.builtin.stat"
	Aliases []string // other fully qualified names
	Summary string   // one sentence for the reference
	// Returns lists every top-level key that a result can have, beyond those common to all
	// modules. Reading any other key is reported as a typo, so nil, which turns that off, is
	// better than a list with a gap.
	Returns []string
	// ReturnsWithin does the same for the dictionaries under some of those keys.
	ReturnsWithin map[string][]string

	NoCheckMode bool   // the module is skipped in check mode
	ReadOnly    bool   // the module never changes a host
	Isolated    bool   // needs a fresh process, because Go caches resolver, CA and proxy settings
	Forwards    bool   // options that the module does not list are for the module that it forwards to
	Verbatim    bool   // stdout and stderr come from the user's own program, and are data even when it fails
	Untested    string // says what could be tested only against canned tool output

	// Rules between options. Each names options by their main name.
	MutuallyExclusive, RequiredOneOf, RequiredTogether [][]string
	RequiredIf                                         []RequiredIf

	// Secret, if set, names an option that is a secret given these arguments, or returns "". Invocation
	// masks it; the module itself must Hide it.
	Secret func(args *value.Dict) string
}

// RequiredIf demands all of Needs when Option equals Is.
type RequiredIf struct {
	Option string
	Is     any
	Needs  []string
}

// Module is a native module.
type Module struct {
	Info
	// Options returns the options, in the order of the argument struct.
	Options  func() []Option
	argsType reflect.Type
	run      func(ctx context.Context, t *Task, args any) (Result, error)
}

// Define makes a module whose options are the tagged fields of A; see Option for the tags.
// An error from run fails the task with that message, and keeps the keys of the Result beside it.
func Define[A any](info Info, run func(ctx context.Context, t *Task, args *A) (Result, error)) *Module {
	argsType := reflect.TypeFor[A]()
	return &Module{
		Info:     info,
		Options:  sync.OnceValue(func() []Option { return optionsOf(argsType, nil) }),
		argsType: argsType,
		run: func(ctx context.Context, t *Task, args any) (Result, error) {
			return run(ctx, t, args.(*A))
		},
	}
}

// Validate reports what Run would refuse in args.
func (m *Module) Validate(args *value.Dict) error {
	_, _, err := m.decode(args)
	return err
}

// detailedError is a failure that has more keys for the result than msg.
type detailedError interface {
	error
	describe(Result)
}

// Run validates the call's arguments, runs the module and returns its result as Ansible shapes it.
func (m *Module) Run(ctx context.Context, t *Task) *value.Dict {
	result, err := m.attempt(ctx, t)
	for reruns := 0; t.edits.overtook && !t.edits.written && reruns < mostReruns; reruns++ {
		again := *t.Call
		again.Audit.Off = true
		t = NewTask(&again)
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
	}
	if _, set := result["changed"]; !set {
		result["changed"] = false
	}
	if len(t.warnings) > 0 {
		result["warnings"] = t.warnings
	}
	if !t.Diff && !t.keepDiff {
		delete(result, "diff")
	}
	shaped := maskSecrets(t.withPathsAsGiven(value.From(map[string]any(result)).(*value.Dict)), t.secrets)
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
	args, given, err := m.decode(t.Args)
	if err != nil {
		return nil, err
	}
	t.given = given
	for _, option := range m.Options() {
		if secret := given.Text(option.Name); option.NoLog && secret != "" && (!t.Level.RedactsSecrets || t.Async > 0) {
			t.secrets = append(t.secrets, secret)
		}
	}
	if t.Check && m.NoCheckMode {
		return Result{"skipped": true, "msg": "remote module (" + t.Module + ") does not support check mode"}, nil
	}
	m.audit(t)
	return m.run(ctx, t, args)
}

// Failf returns the error that fails a task. Unlike Go's errors it may read as a sentence,
// since playbooks match on these messages.
func Failf(format string, args ...any) error {
	return errors.New(fmt.Sprintf(format, args...)) //nolint:staticcheck // no wrapping: the text is the result
}
