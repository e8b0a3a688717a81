package vars_test

import (
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

func TestSharedConditionFollowsHostsAndFacts(t *testing.T) {
	f := newFixture(t, "a,b", "")
	holds := func(host, condition string) bool {
		truth, err := f.scope(host).Condition(condition, diag.Pos{}, nil)
		require.NoError(t, err)
		return truth
	}
	const anyReady, ownReady = "hostvars.values() | selectattr('ready', 'defined') | list != []", "hostvars[inventory_hostname].ready is defined"
	assert.False(t, holds("a", anyReady))
	f.Vars.Set("b", "ready", vars.Binding{Raw: true, Source: vars.SourceSetFact})
	assert.True(t, holds("a", anyReady))
	assert.True(t, holds("b", ownReady))
	assert.False(t, holds("a", ownReady))
}

func TestLookedUpFileIsSharedForOneTurnIfItWalksHostvars(t *testing.T) {
	f, path := newFixture(t, "a,b", ""), filepath.Join(t.TempDir(), "peers.j2")
	write := func(text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
	render := func(host string, turn int) string {
		scope := f.scope(host)
		scope.SetTurn(turn)
		text, err := scope.LookUpFile(path, nil, true)
		require.NoError(t, err)
		return text.(string)
	}
	write("{% for host in hostvars %}{{ host }},{% endfor %}")
	assert.Same(t, unsafe.StringData(render("a", 1)), unsafe.StringData(render("b", 1)))
	write("{{ hostvars[inventory_hostname].inventory_hostname }}!")
	assert.Equal(t, "a!", render("a", 2), "the next task reads the file anew")
	assert.Equal(t, "b!", render("b", 2))
	write("one")
	assert.Equal(t, "one", render("a", 3))
	write("and two")
	assert.Equal(t, "and two", render("a", 3), "so does the same task, if no walk is saved")
}

func TestLookedUpFileEvaluatesOnlyWhatItReadsOfItsOptions(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/name.j2", []byte("{{ peer.inventory_hostname }}"), 0o600))
	f := newFixture(t, "a,", `{name: "{{ lookup('template', '`+dir+`/name.j2', template_vars={'peer': hostvars.a}) }}"}`)
	f.Vars.Extra = load(t, `{costly: "{{ lookup('pipe', 'touch `+dir+`/ran') }}"}`)
	scope := f.scope("a")
	scope.SetTurn(1)
	name, _, err := scope.Var("name")
	require.NoError(t, err)
	assert.Equal(t, "a", name)
	assert.NoFileExists(t, dir+"/ran")
}

func BenchmarkHostvarsWalk(b *testing.B) {
	f := newFixture(b, "h[1:1000],", `{peers: "{{ inventory_hostname }} {{ groups.all | map('extract', hostvars, 'inventory_hostname') | join }}"}`)
	for b.Loop() {
		f.Vars.InventoryChanged()
		f.get("h1", "peers")
	}
}

func TestWalksThatDifferByHostShareWhatTheyFind(t *testing.T) {
	f := newFixture(t, "a,b,c", `{peers: "{{ groups.all | difference([inventory_hostname]) | sort | map('extract', hostvars, 'token') | join(' ') }}"}`)
	set := func(host string, raw any, taint vars.Taint) {
		f.Vars.Set(host, "token", vars.Binding{Raw: raw, Source: vars.SourceSetFact, Taint: taint})
	}
	set("a", "A", 0)
	set("b", "B", 0)
	set("c", "C", vars.Secret)
	assert.Equal(t, "B C", f.get("a", "peers"))
	for host, want := range map[string]vars.Taint{"b": vars.Secret, "c": 0} {
		scope := f.scope(host)
		mark := scope.Mark()
		_, _, err := scope.Var("peers")
		require.NoError(t, err)
		assert.Equal(t, want, scope.TaintSince(mark), host)
	}
	set("c", "new", 0)
	assert.Equal(t, "A new", f.get("b", "peers"))
	set("c", load(t, `{drawn: "{{ 1000000000000 | random }}"}`).Get("drawn"), 0)
	assert.NotEqual(t, f.get("a", "peers"), f.get("a", "peers"), "what is impure is evaluated again")
}
