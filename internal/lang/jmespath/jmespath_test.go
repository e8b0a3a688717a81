package jmespath

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

// recorded returns a document, and queries of it with the answers of Python's jmespath.
// A query with no answer is an error there.
func recorded(t testing.TB) (document any, cases []*value.Dict) {
	data, err := os.ReadFile("testdata/python.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		parsed, err := value.ParseJSON(line)
		require.NoError(t, err)
		cases = append(cases, parsed.(*value.Dict))
	}
	return cases[0], cases[1:]
}

func TestQueriesAgreeWithPython(t *testing.T) {
	document, cases := recorded(t)
	for _, c := range cases {
		got, err := Search(c.Text("query"), document)
		if !c.Has("answer") {
			assert.Error(t, err, c.Text("query"))
		} else if assert.NoError(t, err, c.Text("query")) {
			assert.Equal(t, value.Repr(c.Get("answer")), value.Repr(got), c.Text("query"))
		}
	}
}

// FuzzSearch checks that a query gives plain data or an error, and leaves its input alone.
func FuzzSearch(f *testing.F) {
	document, cases := recorded(f)
	for _, c := range cases {
		f.Add(c.Text("query"))
	}
	before := value.Repr(document)
	f.Fuzz(func(t *testing.T, query string) {
		if len(query) > 100 { // each `| [@, @]` doubles the answer
			t.Skip()
		}
		if answer, err := Search(query, document); err == nil {
			value.MapLeaves(answer, func(leaf any) any {
				require.NotEqual(t, "expression", typeOf(leaf))
				return leaf
			})
		}
		require.Equal(t, before, value.Repr(document))
	})
}
