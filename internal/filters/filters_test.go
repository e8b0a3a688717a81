package filters_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/compat"
	"github.com/gplay-project/gplay/internal/filters"
	"github.com/gplay-project/gplay/internal/filters/filtertest"
	"github.com/gplay-project/gplay/internal/templating"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/yaml"
)

func envAt(level compat.Level) *filtertest.Env {
	return &filtertest.Env{Engine: templating.New(templating.Config{Level: level, Library: filters.Library(level)})}
}

func TestRecordedAnswers(t *testing.T) { filtertest.Check(t, "testdata/filters.jsonl", envAt) }

func TestOnlyImpureFiltersSaySo(t *testing.T) {
	for source, impure := range map[string]bool{
		"9 | random": true, "9 | random(seed=1)": false, "[1] | shuffle": true,
		"'%Y' | strftime": true, "'%Y' | strftime(0)": false,
		"'a' | password_hash('md5')": true, "'a' | password_hash('md5', 'salt')": false,
		"'a' | vault('pw')": true, "'/' is exists": true, "'*' | fileglob": true, "'.' | realpath": true, "'a' | basename": false,
	} {
		env := envAt(compat.Default())
		_, err := env.Value("{{ " + source + " }}")
		require.NoError(t, err, source)
		assert.Equal(t, impure, env.Impure, source)
	}
}

func TestOlderLevels(t *testing.T) {
	for source, want := range map[string]string{
		"{{ '::1' | ipwrap }}":                               "[::1]",
		"{{ '10.0.0.0/8' | ansible.netcommon.nthhost(1) }}":  "10.0.0.1",
		"{{ [30, 4, 17, 9] | difference([9]) | join(' ') }}": "30 4 17",
	} {
		got, err := envAt(compat.MustParse("2.14")).Value(source)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestSharedVariablesAreNoYAMLAliases(t *testing.T) {
	env := envAt(compat.MustParse("2.17"))
	loaded, err := yaml.Load([]byte(`{l: [1], d: {a: '{{ l }}', b: '{{ l }}'}, n: '{{ [{"p": l}, {"p": l}] }}'}`), "vars.yml")
	require.NoError(t, err)
	env.Vars = loaded.(*value.Dict)
	got, err := env.Value("{{ d | to_yaml }}{{ n | to_yaml }}{{ [l, l] | to_yaml }}")
	require.NoError(t, err)
	assert.Equal(t, "a: [1]\nb: [1]\n"+"- p: [1]\n- p: [1]\n"+"- &id001 [1]\n- *id001\n", got)
}

func TestMalformedQueriesAreErrors(t *testing.T) {
	for _, query := range []string{"", "a.", "[", "{a}", "a[]b", "nope(a)", "`{", "a[::0]", "sort(`[1, \"a\"]`)", "map(a, a)", "a ! b"} {
		_, err := envAt(compat.Default()).Value("{{ {} | json_query('" + query + "') }}")
		assert.ErrorContains(t, err, "JMESPath", query)
	}
}
