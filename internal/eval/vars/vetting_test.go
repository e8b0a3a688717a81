package vars_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

func TestAnEvaluationOfManyNamesFollowsEachWayToBindOne(t *testing.T) {
	var terms []string
	for i := range 20 {
		terms = append(terms, fmt.Sprintf("(v%d | default(''))", i))
	}
	own := value.DictOf("v7", "own")
	ways := map[string]func(f fixture){
		"set_fact":     func(f fixture) { f.Vars.Set("c", "v7", vars.Binding{Raw: "own", Source: vars.SourceSetFact}) },
		"include_vars": func(f fixture) { f.Vars.Include("c", "v7", vars.Binding{Raw: "own", Source: vars.SourceIncluded}) },
		"a fact":       func(f fixture) { f.Vars.AddFacts("c", own) },
		"extra vars":   func(f fixture) { f.Vars.AddExtra(own) },
		"play vars":    func(f fixture) { f.play.AddVars(own) },
		"add_host": func(f fixture) {
			require.NoError(f, f.Inventory.Change(func(b *inventory.Builder) error {
				b.SetHostVars(b.Host("c"), own)
				return nil
			}))
		},
		"a loop": nil,
	}
	for way, bind := range ways {
		for _, isEarly := range []bool{false, true} {
			f := newFixture(t, "a,b,c", `{joined: "{{ `+strings.Join(terms, " ~ ")+` }}", v0: "-"}`)
			place := &vars.Place{Play: f.play}
			joined := func(host string, overlay *value.Dict) any {
				scope, err := f.Vars.Scope(f.Inventory.Host(host), place)
				require.NoError(t, err)
				v, _, err := scope.Overlay(overlay, 0).Var("joined")
				require.NoError(t, err)
				return v
			}
			if bind != nil && isEarly {
				bind(f)
			}
			assert.Equal(t, joined("a", nil), joined("b", nil), way)
			if bind == nil {
				assert.Equal(t, "-own", joined("c", own), way)
				continue
			} else if !isEarly {
				bind(f)
			}
			assert.Equal(t, "-own", joined("c", nil), way)
		}
	}
}
