package templating_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/compat"
	"github.com/gplay-project/gplay/internal/templating"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/yaml"
)

// TestRecordedAnswers compares with what ansible-core answered. Each line of a file in testdata
// has a source, its kind (value, when, file or yaml), its vars, and the answer at each level.
func TestRecordedAnswers(t *testing.T) {
	files, err := filepath.Glob("testdata/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, level := range levels {
		scratch := filepath.Join(t.TempDir(), "case.j2")
		for _, file := range files {
			engine := newEngine(templating.Config{Level: compat.MustParse(level), Native: filepath.Base(file) == "jinja2_native.jsonl"})
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			for line := range strings.Lines(string(data)) {
				parsed, err := value.ParseJSON(line)
				require.NoError(t, err)
				c := parsed.(*value.Dict)
				want := c.Dict("want").Dict(level)
				if want == nil {
					want = c.Dict("want").Dict("all")
				}
				if want == nil {
					continue
				}
				t.Run(level+"/"+c.Text("id"), func(t *testing.T) {
					got, err := answer(t, c, compat.MustParse(level), caseEnv(engine, level, c.Dict("vars")), scratch)
					assert.Equal(t, canonical(want), canonical(outcome(got, err)), "%s\nerror: %v", c.Text("source"), err)
				})
			}
		}
	}
}

func caseEnv(engine *templating.Engine, level string, variables *value.Dict) *testEnv {
	raw := value.DictOf("omit", value.Omit, "inventory_hostname", "localhost", "ansible_check_mode", false,
		"groups", value.DictOf("all", []string{"localhost"}), "group_names", []string{"ungrouped"})
	for name, v := range variables.All() {
		raw.Set(name, value.MapLeaves(v, func(leaf any) any {
			if text, ok := leaf.(string); ok {
				return value.Trusted(text, here)
			}
			return leaf
		}))
	}
	env := newEnv(engine, raw)
	env.lazy = compat.MustParse(level).DeferredUndefined
	return env
}

func answer(t *testing.T, c *value.Dict, level compat.Level, env *testEnv, scratch string) (any, error) {
	source := c.Text("source")
	switch c.Text("kind") {
	case "when":
		return env.condition(source, nil)
	case "file":
		require.NoError(t, os.WriteFile(scratch, []byte(source), 0o600))
		return env.engine.RenderFile(scratch, value.DictOf("dest", "/out"), env)
	case "yaml":
		loaded, err := (&yaml.Loader{Level: level}).Load([]byte(source), "case.yml")
		if err != nil {
			return nil, err
		}
		if loaded == nil {
			loaded = value.NewDict(0)
		}
		if _, ok := loaded.(*value.Dict); !ok {
			return nil, errors.New("include_vars needs a mapping")
		}
		env.raw.Set("loaded", loaded)
		text, err := env.value("repr: {{ loaded }}")
		return strings.TrimPrefix(value.Str(text), "repr: "), err
	}
	v, err := env.value(source)
	if text, _ := v.(string); text == value.Omit {
		v = "Hello world!"
	}
	return v, err
}

func outcome(v any, err error) *value.Dict {
	if _, undefined := errors.AsType[*templating.UndefinedError](err); undefined {
		return value.DictOf("error", "undefined")
	} else if err != nil {
		return value.DictOf("error", "other")
	}
	return value.DictOf("value", v)
}

func canonical(d *value.Dict) string { return value.JSON(d, value.JSONStyle{SortKeys: true}) }
