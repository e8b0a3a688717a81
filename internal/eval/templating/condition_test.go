package templating_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

// resultEnv has a registered result r, and an ordinary dictionary d.
func resultEnv(t *testing.T, engine *templating.Engine) *testEnv {
	env := envOf(t, engine, `{r: {rc: 0, msg: OK}, d: {k: 1}, passed: "{{ r.status == 200 }}", host_text: "1 == 1", own_text: "1 == 1"}`)
	env.raw.Dict("r").Origin = &value.Origin{Variable: "r"}
	return env
}

func ofResult(err *templating.UndefinedError) bool {
	d, ok := err.Owner.(*value.Dict)
	return ok && d.Origin != nil
}

func verdict(truth bool, err error) string {
	if unknown, ok := errors.AsType[*templating.UnknownError](err); ok {
		return "unknown " + unknown.Path
	}
	if undefined, ok := errors.AsType[*templating.UndefinedError](err); ok {
		return "undefined " + undefined.Path
	}
	if err != nil {
		return "error"
	}
	return fmt.Sprint(truth)
}

func TestUnknown(t *testing.T) {
	for source, want := range map[string]string{
		"r.status == 304":                        "unknown r.status",
		"r.json.items[0].name == 'a'":            "unknown r.json",
		"not r['status']":                        "unknown r['status']",
		"r.status | int + 1 > 3":                 "unknown r.status",
		"r.stdout.startswith('a')":               "unknown r.stdout",
		"'a' in r.stdout":                        "unknown r.stdout",
		"[r] | map(attribute='x') | first > 0":   "unknown [r] | map(attribute='x') | first",
		"{{ r.status == 304 }}":                  "unknown r.status",
		"passed":                                 "unknown r.status",
		"passed or true":                         "true",
		"r.status == 304 or 'OK' in r.msg":       "true",
		"r.status == 304 or false":               "unknown r.status",
		"false or r.status":                      "unknown r.status",
		"r.status == 304 and r.rc == 1":          "false",
		"r.status == 304 and true":               "unknown r.status",
		"not (r.a and false)":                    "true",
		"r.a or r.b or true":                     "true",
		"r.status | default(0) == 0":             "true",
		"r.status is defined":                    "false",
		"d.nope == 1 or true":                    "undefined d.nope",
		"r.status == typo":                       "undefined typo",
		"typo == r.status":                       "undefined typo",
		"r.status + 1 == typo":                   "undefined typo",
		"typo == r.status + 1":                   "undefined typo",
		"r.status in [1, typo]":                  "undefined typo",
		"r.status or typo":                       "undefined typo",
		"r.status[typo] or true":                 "undefined typo",
		"r.out | replace(typo, '') == ''":        "undefined typo",
		"r.out | trim | replace(typo, '') == ''": "undefined typo",
		"r.out.startswith(typo)":                 "undefined typo",
		"r.status or 1 / 0":                      "error",
	} {
		for _, level := range levels {
			assert.Equal(t, want, verdict(resultEnv(t, engineAt(level)).condition(source, ofResult)), "%s at %s", source, level)
		}
	}
}

func randomExpression(r *rand.Rand, depth int) string {
	if depth == 0 {
		atoms := []string{"true", "false", "0", "1", "'OK'", "[]", "r.rc", "r.msg", "r.gone", "r.gone.deeper", "d.k", "d.gone", "typo", "passed"}
		return atoms[r.IntN(len(atoms))]
	}
	shapes := []string{
		"%s and %s", "%s or %s", "%s and %s", "%s or %s", "%s == %s", "%s < %s", "%s in [%s]", "%s + %s", "%s ~ %s", "%s | default(%s)",
		"not %s%.0s", "%s is defined%.0s", "%s is none%.0s", "%s is string%.0s", "%s | int%.0s", "%s if %s else true", "[%s, %s] | first",
		"[%s, %s] | select('defined') | length > 1", "%s | replace(%s, '')",
	}
	return "(" + fmt.Sprintf(shapes[r.IntN(len(shapes))], randomExpression(r, r.IntN(depth)), randomExpression(r, r.IntN(depth))) + ")"
}

func TestUnknownKeepsEveryStrictValue(t *testing.T) {
	if testing.Short() {
		t.Skip("tries many expressions")
	}
	for _, level := range []compat.Level{compat.MustParse("2.17"), compat.MustParse("2.20"), compat.Default()} {
		env, r := resultEnv(t, newEngine(templating.Config{Level: level})), rand.New(rand.NewPCG(1, 2))
		evaluated, rescued := 0, 0
		for range 10000 {
			source := randomExpression(r, 4)
			want, strictErr := env.condition(source, nil)
			for _, unknown := range []func(*templating.UndefinedError) bool{ofResult, func(*templating.UndefinedError) bool { return true }} {
				got, err := env.condition(source, unknown)
				if strictErr == nil {
					require.NoError(t, err, source)
					require.Equal(t, want, got, source)
					evaluated++
				} else if err == nil {
					rescued++
				}
			}
		}
		assert.Greater(t, evaluated, 2000)
		assert.Greater(t, rescued, 100)
	}
}

func TestTextFromAHostIsNeverAConditional(t *testing.T) {
	for _, level := range levels {
		env := resultEnv(t, engineAt(level))
		assert.Equal(t, "true", verdict(env.condition("{{ own_text }}", nil)))
		assert.Equal(t, "true", verdict(env.condition("{{ host_text != '' }}", nil)))
		_, err := env.condition("{{ host_text }}", nil)
		assert.ErrorContains(t, err, "marked as unsafe")
	}
}

func TestUnpinnedAcceptsWithOneWarning(t *testing.T) {
	for _, source := range []string{"d.k", "{{ d.k }} == 1", ""} {
		env := resultEnv(t, newEngine(templating.Config{Level: compat.Default()}))
		for range 2 {
			assert.Equal(t, "true", verdict(env.condition(source, nil)), source)
		}
		assert.Len(t, env.warnings, 1, source)
		assert.Equal(t, "error", verdict(resultEnv(t, engineAt("2.20")).condition(source, nil)), source)
	}
}
