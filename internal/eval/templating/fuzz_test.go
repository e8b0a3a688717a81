package templating_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// FuzzRender checks that no template makes the engine or a filter panic, or change a variable.
func FuzzRender(f *testing.F) {
	// What is slow by design, or reaches outside the variables.
	costly := regexp.MustCompile(`[\d_]{4}|\de|\dE|0[xX]|\*\*|pow|password_hash|vault|glob|permutations|product|usable_range`)
	files, err := filepath.Glob("../*/testdata/*.jsonl")
	require.NoError(f, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(f, err)
		for line := range strings.Lines(string(data)) {
			c, err := value.ParseJSON(line)
			require.NoError(f, err)
			if source := c.(*value.Dict).Text("source"); value.HasTemplateSyntax(source) && !costly.MatchString(source) {
				f.Add(source)
			}
		}
	}
	loaded, err := yaml.Load([]byte(`{n: 7, zero: 0, word: harbor, nums: [3, 1, 2], names: [b, A], nothing: null, on_flag: true,
		conf: {zone: b, ip: 10.0.0.1/24}, users: [{name: bo, groups: [adm]}, {name: Al}], stamp: 2024-03-05 07:08:09,
		lazy_n: "{{ n }}", lazy_bad: "{{ missing }}", part_bad: {good: 1, bad: "{{ missing }}"}}`), "vars.yml")
	require.NoError(f, err)
	variables, before := loaded.(*value.Dict), value.Repr(loaded)
	libraries := map[string]*jinja.Library{}
	for _, level := range levels {
		libraries[level] = filters.Library(compat.MustParse(level))
	}
	f.Fuzz(func(t *testing.T, source string) {
		if len(source) > 400 || costly.MatchString(source) {
			t.Skip()
		}
		for _, level := range levels {
			// A new engine each time, as one keeps all that it compiles. It has no lookups.
			engine := templating.New(templating.Config{Level: compat.MustParse(level), Library: libraries[level]})
			env := newEnv(engine, variables)
			_, _ = env.value(source)
			_, _ = env.condition(source, nil)
			require.Equal(t, before, value.Repr(variables))
		}
	})
}
