package filters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/filters/filtertest"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/yaml"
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

// TestOddArguments calls every filter and test with what it may not expect. An error is fine, a panic is not.
func TestOddArguments(t *testing.T) {
	if testing.Short() {
		t.Skip("tries every filter on many arguments")
	}
	odd := []string{
		"none", "-1", "0", "9223372036854775807", "-9223372036854775807 - 1", "1e999", "''", "'é%'", "'é'.encode()", "'::1/0'", "'10.0.0.1/32'",
		"[]", "[[], none]", "[{'a': (1,)}]", "{1: {}}", "missing", "[missing]",
	}
	env := envAt(compat.Default())
	library := filters.Library(compat.Default())
	for kind, operator := range map[jinja.PluginKind]string{jinja.Filter: "|", jinja.Test: "is"} {
		for _, name := range library.Names(kind) {
			if name == "password_hash" || name == "vault" || strings.Contains(name, "netcommon") { // slow by design, or an alias
				continue
			}
			for i, in := range odd {
				calls := []string{""}
				for j := i % 4; j < len(odd); j += 4 { // a quarter of the pairs, to stay quick
					calls = append(calls, odd[j], odd[j]+", "+odd[(i+j+1)%len(odd)])
				}
				for _, arguments := range calls {
					source := fmt.Sprintf("{{ (%s) %s %s(%s) }}", in, operator, name, arguments)
					assert.NotPanics(t, func() { _, _ = env.Value(source) }, source)
				}
			}
		}
	}
}
