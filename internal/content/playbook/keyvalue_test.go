package playbook

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

func TestParseKeyValues(t *testing.T) {
	for _, c := range []struct {
		text     string
		freeForm bool
		want     string
	}{
		{text: `a=1 b="x y" c='{{ d | default("e f") }}'`, want: `{'a': '1', 'b': 'x y', 'c': '{{ d | default("e f") }}'}`},
		{text: `line="a\tb\\n" url=x?y=z`, want: `{'line': 'a\tb\\n', 'url': 'x?y=z'}`},
		{text: `a={{ b == c }} stray`, want: `{'a': '{{ b == c }}', '_raw_params': 'stray'}`},
		{text: "X=1 make  all chdir=/src", freeForm: true, want: `{'chdir': '/src', '_raw_params': 'X=1 make  all'}`},
		{text: "cat <<E\n a\nE\n", freeForm: true, want: `{'_raw_params': 'cat <<E\n a\nE\n'}`},
		{text: `echo creates\=x`, freeForm: true, want: `{'_raw_params': 'echo creates=x'}`},
	} {
		args, err := ParseKeyValues(c.text, c.freeForm, diag.Pos{})
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, value.Repr(args))
	}
	for _, unbalanced := range []string{`a="b`, `a={{ b`, `echo it's`} {
		_, err := ParseKeyValues(unbalanced, false, diag.Pos{})
		assert.ErrorContains(t, err, "unbalanced", unbalanced)
	}
}

// FuzzParseKeyValues checks that text which is no template never yields one.
func FuzzParseKeyValues(f *testing.F) {
	for _, seed := range []string{`a=1 b="{{ c }}"`, "x \\\n y", `k=\x7b\x7b`, `{% if %} '`} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, freeForm bool) {
		args, _ := ParseKeyValues(text, freeForm, diag.Pos{})
		for _, v := range args.All() {
			assert.IsType(t, "", v)
		}
	})
}
