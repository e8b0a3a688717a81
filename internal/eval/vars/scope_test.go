package vars_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/session"
)

type fixture struct {
	testing.TB
	*session.Session
	play *vars.Play
}

func newFixture(t testing.TB, hosts, playVars string) fixture {
	settings := config.Defaults()
	settings.Inventory, settings.Compat = []string{hosts}, "2.20"
	p, err := session.Open(session.Options{Settings: settings, BaseDir: t.TempDir()})
	require.NoError(t, err)
	return fixture{t, p, vars.NewPlay(p.BaseDir, load(t, playVars))}
}

func load(t testing.TB, text string) *value.Dict {
	raw, err := yaml.Load([]byte(text), "vars.yml")
	require.NoError(t, err)
	d, _ := raw.(*value.Dict)
	return d
}

func (f fixture) scope(host string, taskVars ...*value.Dict) *vars.Scope {
	scope, err := f.Vars.Scope(f.Inventory.Host(host), &vars.Place{Play: f.play, TaskVars: taskVars})
	require.NoError(f, err)
	return scope
}

func (f fixture) get(host, name string, taskVars ...*value.Dict) any {
	v, _, err := f.scope(host, taskVars...).Var(name)
	require.NoError(f, err)
	return v
}

func TestCacheFollowsEveryBindingThatWasRead(t *testing.T) {
	f := newFixture(t, "a,b", `{outer: "{{ middle }}!", middle: "{{ inner | default('unset') }}-{{ inventory_hostname }}"}`)
	assert.Equal(t, "unset-a!", f.get("a", "outer"))
	assert.Equal(t, "unset-b!", f.get("b", "outer"), "another host")
	assert.Equal(t, "task-a!", f.get("a", "outer", value.DictOf("inner", "task")), "a name that was missing is bound")
	f.Vars.Set("a", "inner", vars.Binding{Raw: "fact", Source: vars.SourceSetFact})
	assert.Equal(t, "fact-a!", f.get("a", "outer"))
	assert.Equal(t, "unset-b!", f.get("b", "outer"))
}

func TestHostsShareWhatDoesNotDependOnThem(t *testing.T) {
	f := newFixture(t, "a,b", `{roles: "{{ groups.all | map('extract', hostvars, 'role') | map('default', '-') | list }}"}`)
	assert.Same(t, f.get("a", "roles"), f.get("b", "roles"))
	f.Vars.Set("b", "role", vars.Binding{Raw: "db", Source: vars.SourceSetFact})
	assert.Equal(t, "['-', 'db']", value.Repr(f.get("a", "roles")), "a change on any host is seen")
}

func TestImpureValuesAreNotCached(t *testing.T) {
	f := newFixture(t, "a,", `{token: "x{{ drawn }}", drawn: "{{ 1000000000000 | random }}"}`)
	assert.NotEqual(t, f.get("a", "token"), f.get("a", "token"))
}

func TestTaintSurvivesTheCache(t *testing.T) {
	f := newFixture(t, "a,b", `{relayed: "{{ hostvars.b.answer }}"}`)
	f.Vars.Set("b", "answer", vars.Binding{Raw: "1 + 1", Source: vars.SourceRegistered, Taint: vars.Untrusted | vars.Secret})
	for range 2 {
		scope := f.scope("a")
		mark := scope.Mark()
		_, _, err := scope.Var("relayed")
		require.NoError(t, err)
		assert.Equal(t, vars.Untrusted|vars.Secret, scope.TaintSince(mark))
	}
}

func TestFactsCannotSayHowAHostIsReached(t *testing.T) {
	f := newFixture(t, "a,", "")
	reserved := strings.Fields("ansible_host ansible_connection ansible_become_user ansible_ssh_common_args ansible_python_interpreter gplay_halt_when")
	facts := value.DictOf("ansible_ssh_host_key_rsa_public", "key", "ansible_hostname", "a")
	for _, name := range reserved {
		facts.Set(name, "forged")
	}
	f.Vars.AddFacts("a", facts)
	for _, name := range reserved {
		assert.Nil(t, f.get("a", name), name)
	}
	assert.Equal(t, "key", f.get("a", "ansible_ssh_host_key_rsa_public"))
	assert.Equal(t, "a", f.get("a", "ansible_hostname"))
}

func TestRecursionThroughHostvarsEnds(t *testing.T) {
	f := newFixture(t, "a,", "")
	f.Vars.Extra = load(t, `{me: "{{ hostvars.a.me }}"}`)
	_, _, err := f.scope("a").Var("me")
	assert.ErrorContains(t, err, "recursive loop")
}

func BenchmarkNestedVariable(b *testing.B) {
	text := "v0: base\n"
	for i := 1; i <= 10; i++ {
		text += fmt.Sprintf("v%d: '{{ v%d }}/{{ inventory_hostname }}'\n", i, i-1)
	}
	f := newFixture(b, "a,", text)
	raw := value.Trusted("{{ v10 }}", diag.Pos{})
	for b.Loop() {
		if _, err := f.scope("a").Value(raw); err != nil {
			b.Fatal(err)
		}
	}
}
