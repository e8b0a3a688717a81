// Package jinja compiles and evaluates Jinja templates.
package jinja

import (
	"errors"

	"github.com/gplay-project/gplay/internal/value"
)

type state struct{ Variables any }

func (*state) apply(PluginKind, any, Call) (any, error) { return nil, errors.ErrUnsupported }
func (*state) own(v any) any                            { return value.Copy(v) }
func addBuiltins(*Library)                              {}
func attribute(any, string) (any, bool)                 { return nil, false }
func percentFormat(string, any) (any, error)            { return nil, errors.ErrUnsupported }
