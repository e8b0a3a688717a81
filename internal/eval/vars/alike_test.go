package vars_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

func TestHostsHoldAlikeResultsAndFactsOnce(t *testing.T) {
	f := newFixture(t, "a,b", "")
	for _, host := range []string{"a", "b"} {
		f.Vars.Set(host, "result", vars.Binding{Raw: value.DictOf("lines", []string{"x"}), Source: vars.SourceRegistered})
		f.Vars.AddFacts(host, value.DictOf("ansible_hostname", host, "ansible_dns", value.DictOf("search", "lan")))
	}
	assert.Same(t, f.get("a", "result"), f.get("b", "result"))
	assert.Same(t, f.get("a", "ansible_dns"), f.get("b", "ansible_dns"))
	assert.Equal(t, "b", f.get("b", "ansible_hostname"))

	f.Vars.Set("b", "result", vars.Binding{Raw: value.DictOf("lines", []string{"y"}), Source: vars.SourceRegistered})
	f.Vars.AddFacts("b", value.DictOf("ansible_dns", value.DictOf("search", "wan")))
	assert.Equal(t, "{'lines': ['x']}", value.Repr(f.get("a", "result")))
	assert.Equal(t, "{'lines': ['y']}", value.Repr(f.get("b", "result")))
	assert.Equal(t, "{'search': 'lan'}", value.Repr(f.get("a", "ansible_dns")))
}

func TestUnsafeTextIsNotSharedWithItsEqual(t *testing.T) {
	f := newFixture(t, "a,b,c", "")
	for _, host := range []string{"a", "b", "c"} {
		text := "x"
		if host == "b" {
			text = f.Files.YAML.MarkUnsafe(text)
		}
		f.Vars.Set(host, "words", vars.Binding{Raw: value.NewList(text), Source: vars.SourceSetFact})
		scope := f.scope(host)
		_, _, _ = scope.Get("words")
		assert.Equal(t, host == "b", scope.TaintSince(vars.Mark{}) == vars.Unsafe, host)
	}
}
