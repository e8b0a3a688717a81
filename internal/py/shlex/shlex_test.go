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

// FuzzSplit checks that quoting undoes splitting, and splitting quoting.
func FuzzSplit(f *testing.F) {
	f.Add(`a"b c"d '' e\ f "\$\"" #g`)
	f.Fuzz(func(t *testing.T, text string) {
		word, err := SplitComments(Quote(text))
		require.NoError(t, err)
		require.Equal(t, []string{text}, word)
		if words, err := Split(text); err == nil {
			again, err := Split(Join(words))
			require.NoError(t, err)
			require.Equal(t, words, again)
		}
	})
}
