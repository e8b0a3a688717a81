// Package templating gives Jinja templates the meaning that they have in Ansible, at each level.
package templating

import (
	"errors"

	"github.com/gplay-project/gplay/internal/compat"
	"github.com/gplay-project/gplay/internal/diag"
	"github.com/gplay-project/gplay/internal/jinja"
	"github.com/gplay-project/gplay/internal/value"
)

// Env is where a template is evaluated. A filter gets it from jinja.Call.Env.
type Env interface {
	Get(name string) (v any, found bool, err error)
	Names() []string
	With(raw *value.Dict) Env
	SearchPath() []string
	MarkImpure()
	MarkUntrusted()
	UntrustedReads() int
	Warn(w *diag.Error)
}

// Config sets up an Engine.
type Config struct {
	Level          compat.Level
	Native         bool
	Library        *jinja.Library
	Lookup         func(env Env, name string, terms []any, options *value.Dict) ([]any, error)
	Decrypt        func(data []byte) ([]byte, error)
	AnsibleManaged string
}

// Engine evaluates templates.
type Engine struct{}

// UndefinedError reports the use of something that is missing.
type UndefinedError struct {
	Path, Name string
	Owner      any
	At         diag.Pos
}

func (e *UndefinedError) Error() string { return e.Name }

// UnknownError reports a conditional that is neither true nor false.
type UnknownError struct{ *UndefinedError }

// Reference is a free variable of a template.
type Reference struct {
	Name string
	Path []string
	At   diag.Pos
}

var errPending = errors.ErrUnsupported

func New(Config) *Engine                                            { return &Engine{} }
func References(any) []Reference                                    { return nil }
func ConditionReferences(any) []Reference                           { return nil }
func (*Engine) Resolve(any, Env) (any, error)                       { return nil, errPending }
func (*Engine) Lazy(*value.Dict, Env) value.Mapping                 { return nil }
func (*Engine) Value(any, Env) (any, error)                         { return nil, errPending }
func (*Engine) Finalize(any) (any, error)                           { return nil, errPending }
func (*Engine) Expression(string, diag.Pos, Env) (any, error)       { return nil, errPending }
func (*Engine) RenderFile(string, *value.Dict, Env) (string, error) { return "", errPending }
func (*Engine) Condition(any, diag.Pos, Env, func(*UndefinedError) bool) (bool, error) {
	return false, errPending
}
