package templating_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

var (
	levels = []string{"2.17", "2.20"}
	here   = diag.Pos{File: "site.yml", Line: 7}
)

func newEngine(config templating.Config) *templating.Engine {
	var engine *templating.Engine
	config.Library = filters.Library(config.Level)
	config.Lookup = lookups.New(lookups.Config{Level: config.Level, Engine: func() *templating.Engine { return engine }}).Run
	engine = templating.New(config)
	return engine
}

func engineAt(level string) *templating.Engine {
	return newEngine(templating.Config{Level: compat.MustParse(level)})
}

// testEnv is the simplest Env: one dictionary and no cache. Variables named host_* are untrusted.
type testEnv struct {
	engine  *templating.Engine
	raw     *value.Dict
	folders []string
	lazy    bool // a dictionary may refer to its own keys
	*record
}

type record struct {
	resolving map[string]bool
	untrusted int
	impure    bool
	warnings  []string
}

func newEnv(engine *templating.Engine, raw *value.Dict) *testEnv {
	return &testEnv{engine: engine, raw: raw.Clone(), record: &record{resolving: map[string]bool{}}}
}

// envOf loads the variables from YAML.
func envOf(t testing.TB, engine *templating.Engine, variables string) *testEnv {
	raw, err := yaml.Load([]byte(variables), "vars.yml")
	require.NoError(t, err)
	d, _ := raw.(*value.Dict)
	return newEnv(engine, d)
}

func (e *testEnv) Get(name string) (any, bool, error) {
	if name == "vars" {
		return e.engine.Lazy(e.raw, e), true, nil
	}
	raw, found := e.Raw(name)
	if !found {
		return nil, false, nil
	}
	if len(name) > 5 && name[:5] == "host_" {
		e.untrusted++
	}
	if e.resolving[name] {
		if d, ok := raw.(*value.Dict); ok && e.lazy {
			return e.engine.Lazy(d, e), true, nil
		}
		return nil, true, errors.New("recursive loop")
	}
	e.resolving[name] = true
	defer delete(e.resolving, name)
	v, err := e.engine.Resolve(raw, e)
	return v, true, err
}

func (e *testEnv) With(raw *value.Dict) templating.Env {
	inner := *e
	inner.raw = e.raw.Clone()
	inner.raw.Update(raw)
	return &inner
}

func (e *testEnv) Raw(name string) (any, bool) { return e.raw.Get(name), e.raw.Has(name) }
func (e *testEnv) Names() []string             { return e.raw.Names() }
func (e *testEnv) SearchPath() []string        { return e.folders }
func (e *testEnv) MarkImpure()                 { e.impure = true }
func (e *testEnv) MarkUntrusted()              { e.untrusted++ }
func (e *testEnv) UntrustedReads() int         { return e.untrusted }
func (e *testEnv) Warn(w *diag.Error)          { e.warnings = append(e.warnings, w.Error()) }

func (e *testEnv) value(source string) (any, error) {
	return e.engine.Value(value.Trusted(source, here), e)
}

func (e *testEnv) condition(source string, unknown func(*templating.UndefinedError) bool) (bool, error) {
	return e.engine.Condition(value.Trusted(source, here), here, e, unknown)
}
