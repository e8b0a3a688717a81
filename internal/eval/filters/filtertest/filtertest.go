// Package filtertest checks filters and lookups against answers recorded from Ansible.
package filtertest

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

// Env is a templating.Env over one dictionary. It notes what it is told.
type Env struct {
	Engine            *templating.Engine
	Vars              *value.Dict
	Folders           []string
	Impure, Untrusted bool
	Warnings          []string
}

// Get implements templating.Env.
func (e *Env) Get(name string) (any, bool, error) {
	v, err := e.Engine.Resolve(e.Vars.Get(name), e)
	return v, e.Vars.Has(name), err
}

// With implements templating.Env.
func (e *Env) With(raw *value.Dict) templating.Env {
	inner := *e
	inner.Vars = e.Vars.With(raw)
	return &inner
}

// Names implements templating.Env.
func (e *Env) Names() []string { return e.Vars.Names() }

// SearchPath implements templating.Env.
func (e *Env) SearchPath() []string { return e.Folders }

// MarkImpure implements templating.Env.
func (e *Env) MarkImpure() { e.Impure = true }

// MarkUntrusted implements templating.Env.
func (e *Env) MarkUntrusted() { e.Untrusted = true }

// UntrustedReads implements templating.Env.
func (e *Env) UntrustedReads() int { return 0 }

// Warn implements templating.Env.
func (e *Env) Warn(w *diag.Error) { e.Warnings = append(e.Warnings, w.Error()) }

// Value evaluates a template.
func (e *Env) Value(source string) (any, error) {
	return e.Engine.Value(value.Trusted(source, diag.Pos{}), e)
}

// Levels lists those that have recorded answers.
var Levels = []string{"2.17", "2.18", "2.20"}

// Wanted returns a case's answer at a level, or nil. That of 2.18 is kept only where it is not 2.17's.
func Wanted(c *value.Dict, level string) *value.Dict {
	answers := c.Dict("want")
	if level == "2.18" && !answers.Has(level) {
		level = "2.17"
	}
	return cmp.Or(answers.Dict(level), answers.Dict("all"))
}

// Check evaluates each case of a file at the recorded levels. A line of the file is a JSON object
// with an id, a source, perhaps vars, and under want an answer for "all" levels or for each.
func Check(t *testing.T, path string, newEnv func(compat.Level) *Env) {
	t.Setenv("TZ", "UTC")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, level := range Levels {
		base := newEnv(compat.MustParse(level))
		for line := range strings.Lines(string(data)) {
			parsed, err := value.ParseJSON(line)
			require.NoError(t, err)
			c := parsed.(*value.Dict)
			want := Wanted(c, level)
			variables := value.NewDict(0)
			for name, v := range c.Dict("vars").All() {
				variables.Set(name, value.Trusted(value.Str(v), diag.Pos{}))
			}
			got, err := base.With(variables).(*Env).Value(c.Text("source"))
			style := value.JSONStyle{SortKeys: true}
			assert.Equal(t, value.JSON(want, style), value.JSON(answer(got, err, level), style), "%s at %s: %v", c.Text("id"), level, err)
		}
	}
}

// answer tells the kinds of error apart as the recorder does, which knows only some of 2.20's wordings.
func answer(v any, err error, level string) *value.Dict {
	_, undefined := errors.AsType[*templating.UndefinedError](err)
	switch {
	case undefined && (level != "2.20" || strings.Contains(err.Error(), "is undefined")):
		return value.DictOf("error", "undefined")
	case err != nil:
		return value.DictOf("error", "other")
	}
	return value.DictOf("value", v)
}
