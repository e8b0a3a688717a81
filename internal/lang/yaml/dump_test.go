package yaml

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

func TestDumpAgreesWithPyYAML(t *testing.T) {
	styles := map[string]Style{
		"leaves":  {Flow: FlowLeaves, SortKeys: true},
		"nice":    {Indent: 4, SortKeys: true},
		"narrow":  {Width: 30, ASCII: true, ExplicitStart: true},
		"flow":    {Flow: FlowAlways, Width: 40, SortKeys: true, ExplicitEnd: true},
		"double":  {Quote: '"', Width: 30, SortKeys: true},
		"literal": {Quote: '|', SortKeys: true},
		"folded":  {Quote: '>', Width: 30, SortKeys: true},
	}
	data, err := os.ReadFile("testdata/dump.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var c struct {
			Source, Repr string
			Dumps        map[string]string
		}
		require.NoError(t, json.Unmarshal(line, &c))
		v, err := Load([]byte(c.Source), "f.yml")
		require.NoError(t, err)
		assert.Equal(t, c.Repr, value.Repr(v))
		for name, want := range c.Dumps {
			assert.Equal(t, want, Dump(v, styles[name]), name)
		}
	}
}

func TestDumpAnchorsRepeats(t *testing.T) {
	shared := value.NewList(1)
	twice := value.DictOf("a", shared, "b", shared)
	assert.Equal(t, "a: &id001\n- 1\nb: *id001\n", Dump(twice, Style{Anchors: true}))
	assert.Equal(t, "a:\n- 1\nb:\n- 1\n", Dump(twice, Style{}))
}

func TestDumpLiteralBlocks(t *testing.T) {
	result := value.DictOf("clean", "a\nb\n", "ragged", "a \n\tb\n")
	assert.Equal(t, "clean: |\n  a\n  b\nragged: \"a \\n\\tb\\n\"\n", Dump(result, Style{Literal: true}))
	assert.Equal(t, "clean: |-\n  a\n  b\nragged: |-\n  a\n          b\n", Dump(result, Style{Literal: true, Lossy: true}))
}
