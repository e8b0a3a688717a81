package filters_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// planEnv has the one variable x.
type planEnv struct {
	templating.Env
	x any
}

func (e planEnv) Get(name string) (any, bool, error) { return e.x, name == "x", nil }
func (e planEnv) Foresees() bool                     { return true }
func (e planEnv) Names() []string                    { return nil }
func (e planEnv) MarkImpure()                        {}
func (e planEnv) MarkUntrusted()                     {}
func (e planEnv) Warn(*diag.Error)                   {}

// An answer that is given although x is unforeseen must be the answer for every x.
func TestNoFunctionMakesAnUnforeseenValueKnown(t *testing.T) {
	values := []any{"a", "", 1, nil, true, value.NewList("a", "b"), value.DictOf("a", "a")}
	inputs := []string{"x", "[x, 'a']", "[{'a': x}, {'a': 'a'}]", "{'a': x, 'changed': x, 'failed': x, 'skipped': x, 'results': [x]}", "'a'", "['a']"}
	arguments := []string{"", "(x)", "([x])", "('a')", "(['a'])", "(attribute='a')", "('a', 'eq', 'a')", "('a', x)"}
	for _, version := range []string{"2.17", "2.20"} {
		level := compat.MustParse(version)
		library := filters.Library(level)
		engine := templating.New(templating.Config{Level: level, Library: library})
		for kind, joint := range map[jinja.PluginKind]string{jinja.Filter: "|", jinja.Test: "is"} {
			for _, name := range library.Names(kind) {
				for _, input := range inputs {
					for _, given := range arguments {
						source := fmt.Sprintf("%s %s %s%s", input, joint, name, given)
						known, err := engine.Expression(source, diag.Pos{}, planEnv{x: jinja.Unforeseen("x")})
						for i := 0; err == nil && i < len(values); i++ {
							if actual, failure := engine.Expression(source, diag.Pos{}, planEnv{x: values[i]}); failure == nil {
								assert.Equal(t, value.Repr(actual), value.Repr(known), "%s, at %s, for %s", source, version, value.Repr(values[i]))
							}
						}
					}
				}
			}
		}
	}
}
