package shlex

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		"":                 nil,
		" a\tb\n":          {"a", "b"},
		`a"b c"d '' e\ f`:  {"ab cd", "", "e f"},
		`"a\$b\"\\" 'c\d'`: {`a\$b"\`, `c\d`},
		"a \\\n b #c":      {"a", "\n", "b", "#c"},
	} {
		got, err := Split(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	_, err := Split(`a "b`)
	assert.ErrorIs(t, err, ErrOpenQuote)
	_, err = Split(`a\`)
	assert.ErrorIs(t, err, ErrOpenEscape)
}

func TestSplitComments(t *testing.T) {
	got, err := SplitComments("a#b c\nd '#e' # f")
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "d", "#e"}, got)
}

func TestJoin(t *testing.T) {
	assert.Equal(t, `a=/b '' 'c d' 'it'"'"'s' 'é'`, Join([]string{"a=/b", "", "c d", "it's", "é"}))
}
