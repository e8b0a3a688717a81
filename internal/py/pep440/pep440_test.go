package pep440

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parsed(t *testing.T, text string) Version {
	v, isVersion := Parse(text)
	require.True(t, isVersion, text)
	return v
}

func TestOrder(t *testing.T) {
	texts := strings.Fields(`2.9 2.9.1 2.10.0.dev1 2.10a1 2.10.0b2 2.10.0rc1.dev1 2.10.0c1 2.10rc1.post1 2.10.0 2.10+a 2.10+a.b
		2.10+a.1 2.10+ab 2.10+2 2.10+10 2.10.post1.dev1 2.10-1 2.10.10 2.99999999999999999999999 1!0.1`)
	for i, a := range texts {
		for j, b := range texts {
			assert.Equal(t, cmp.Compare(i, j), parsed(t, a).Compare(parsed(t, b)), "%s and %s", a, b)
		}
	}
	assert.Zero(t, parsed(t, "V1.0.0-Alpha+a_01").Compare(parsed(t, "1a0+A.1")))
	_, isVersion := Parse("1.x")
	assert.False(t, isVersion)
}

// The answers are those of Python's packaging, with pre-releases allowed.
func TestMeets(t *testing.T) {
	for _, c := range []struct{ version, met, unmet string }{
		{"1.2.0", "==1.2 ==1.* ==1.2.0.0.* ~=1.1 >1,<1.10 ===1.2.0 !=1.3.*", "~=1.1.0 !=1.2 ===1.2 >1.2 ==1.20.*"},
		{"2.0rc1", ">1.9 <=2.0 ==2.* <2.0rc2 !=2.0", ">=2.0 >2.0 <2.0 ==2.0 ~=2.0"},
		{"1.0.post1", ">=1.0 >1.0.post0 >0.9", ">1.0 ==1.0 <=1.0"},
		{"1.0+own", "==1.0 <=1.0 ==1.0+own", ">1.0 ==1.0+other !=1.0"},
		{"1!0.5", ">2.0", "==0.5 ==0.*"},
	} {
		for specifier := range strings.FieldsSeq(c.met) {
			assert.True(t, parsed(t, c.version).Meets(specifier), "%s %s", c.version, specifier)
		}
		for specifier := range strings.FieldsSeq(c.unmet) {
			assert.False(t, parsed(t, c.version).Meets(specifier), "%s %s", c.version, specifier)
		}
	}
}
