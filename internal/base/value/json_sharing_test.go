package value

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const largeJSON = `{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6, "g": 7, "h": 8, "i": [9]}`

func TestSharedJSONReadsAndWritesAsAnyOther(t *testing.T) {
	other, longer := strings.Replace(largeJSON, "9", "10", 1), strings.Replace(largeJSON, "]}", `], "j": 0}`, 1)
	var sharer JSONSharer
	for _, text := range []string{
		"[" + largeJSON + ", " + largeJSON + ", " + other + ", " + largeJSON + ", " + longer + "]",
		`{"deeper": [` + largeJSON + `], "x": ` + longer + `, "y": ` + longer + "}",
	} {
		shared, err := sharer.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, text, JSON(shared, JSONStyle{}))
		apart, _ := ParseJSON(text)
		indented := JSONStyle{Multiline: true, Indent: "  "}
		assert.Equal(t, JSON(apart, indented), JSON(shared, indented))
	}
	_, err := sharer.Parse("[" + longer + " " + longer + "]")
	assert.Error(t, err)
}

func TestOnlyASharerMakesAlikeDictionariesOne(t *testing.T) {
	text := "[" + largeJSON + ", " + largeJSON + "]"
	shared, _ := new(JSONSharer).Parse(text)
	assert.Same(t, shared.(*List).Items[0], shared.(*List).Items[1])
	apart, _ := ParseJSON(text)
	assert.NotSame(t, apart.(*List).Items[0], apart.(*List).Items[1])
}

func TestOneDictionaryIsIndentedForEachOfItsDepths(t *testing.T) {
	large, _ := ParseJSON(largeJSON)
	twice, indented := NewList(large, NewList(large), large), JSONStyle{Multiline: true, Indent: " "}
	assert.Equal(t, JSON(Copy(twice), indented), JSON(twice, indented))
}
