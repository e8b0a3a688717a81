package value

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The expected texts are Python 3's.
func TestRepr(t *testing.T) {
	noon := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
	for want, v := range map[string]any{
		`None`:                                  nil,
		`[True, 1, 1.0, 'a']`:                   NewList(true, 1, 1.0, "a"),
		`(1e+16, 1000000000000000.0, 1e-05)`:    Tuple{1e16, 1e15, 0.00001},
		`(-inf,)`:                               Tuple{math.Inf(-1)},
		`"it's"`:                                "it's",
		`'\'"\\\n\x00é\u200b'`:                  "'\"\\\n\x00é\u200b",
		`b'\xc3\xa9\x7f'`:                       Bytes("é\x7f"),
		`{1: {}, 'b': None}`:                    DictOf(1, NewDict(0), "b", nil),
		`18446744073709551615`:                  From(uint64(math.MaxUint64)),
		`datetime.date(2024, 2, 29)`:            Time{Time: noon, DateOnly: true},
		`datetime.datetime(2024, 2, 29, 12, 0)`: Time{Time: noon},
	} {
		assert.Equal(t, want, Repr(v))
	}
}

func TestEqual(t *testing.T) {
	assert.True(t, Equal(1, 1.0))
	assert.True(t, Equal(true, 1))
	assert.True(t, Equal(DictOf("a", 1, "b", 2), DictOf("b", 2.0, "a", true)), "order does not count")
	assert.False(t, Equal("1", 1))
	assert.False(t, Equal(nil, false))
	assert.False(t, Equal(NewList(1), Tuple{1}))
	assert.False(t, Equal("a", Bytes("a")))
	assert.False(t, Equal(math.MaxInt64, math.MaxInt64-1), "integers are not compared as floats")
}

func TestDictKeepsOrderOnBothSidesOfItsIndex(t *testing.T) {
	for _, size := range []int{3, 3 * indexThreshold} {
		d := NewDict(0)
		for i := range size {
			d.Set(i, i)
		}
		d.Set(true, "one")
		d.Set(2.0, "two")
		copied := d.Clone()
		require.True(t, d.Delete(0))
		d.Set(0, "last")

		assert.Equal(t, size, d.Len())
		assert.Equal(t, []Entry{{Key: 1, Value: "one"}, {Key: 2, Value: "two"}}, d.Entries()[:2])
		last, _ := d.Lookup(false)
		assert.Equal(t, "last", last)
		first, _ := copied.Lookup(0)
		assert.Equal(t, 0, first, "a clone is not affected")
	}
}

func TestMergeChangesNeitherArgument(t *testing.T) {
	base, over := DictOf("d", DictOf("a", 1), "l", []int{1}), DictOf("d", DictOf("b", 2), "l", []int{2})
	assert.Equal(t, "{'d': {'a': 1, 'b': 2}, 'l': [2]}", Repr(Merge(base, over)))
	assert.Equal(t, "{'d': {'a': 1}, 'l': [1]}", Repr(base))
}

func TestJSONRoundTrip(t *testing.T) {
	const text = `{"z": [1, 1.0, 1e+100, 123456789012345678901234567890, null, true], "a": "\u00e9\ud83d\ude00\n\u007f", "e": {}}`
	v, err := ParseJSON(text)
	require.NoError(t, err)
	assert.IsType(t, new(big.Int), v.(*Dict).Get("z").(*List).Items[3])
	assert.Equal(t, text, JSON(v, JSONStyle{ASCII: true}))
	assert.Equal(t, "{\n  \"a\": [],\n  \"b\": [\n    1\n  ]\n}",
		JSON(DictOf("b", []int{1}, "a", NewList()), JSONStyle{Multiline: true, Indent: "  ", SortKeys: true}))
}

func TestParseJSONRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "unexpected end",
		`{"a": 1} 2`:                        "extra data",
		`{"a" 1}`:                           "invalid character",
		strings.Repeat("[", maxJSONDepth+1): "nested too deeply",
	} {
		_, err := ParseJSON(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestNameList(t *testing.T) {
	found, known := NewNameList([]any{"a"}).HasName("a")
	assert.True(t, found && known)
	found, known = NewNameList([]any{"a"}).HasName("b")
	assert.True(t, !found && known)
	_, known = NewList("a").HasName("a")
	assert.False(t, known)
}

func TestIndexFindsEveryKeyThroughGrowthAndCopies(t *testing.T) {
	d := NewDict(0)
	for i := range 3000 {
		d.Set(fmt.Sprint(i), i)
		d.Set(float64(i), -i)
	}
	copied := d.Clone()
	copied.Set("new", 1)
	copied.Delete("7")
	for i := range 3000 {
		assert.Equal(t, i, d.Find(NameOf(fmt.Sprint(i))).Value)
		assert.Equal(t, i != 7, copied.Has(fmt.Sprint(i)))
		v, _ := copied.Lookup(i)
		assert.Equal(t, -i, v)
	}
	assert.False(t, d.Has("new"))
}

func FuzzParseJSONAgreesWithTheLibrary(f *testing.F) {
	for _, text := range strings.Split(`{"a": [1, -0, 1.5e3, true, null], "a": {}, "é\n\ud83d\ude00\ud800": ""}|[1,]|[,1]|[1 2]|{"a" 1}|{1: 1}|{"a": 1,}|`+
		"01|+1|1.|.5|-|1e|tru|NaN|1 1|[]]|\"a|\"a\\|\"\\x\"|\"\t\"|\"\xff\"|\f1| [ ] ||[}|{\"a\":}|1\"a\"", "|") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseJSON(text)
		if strings.Count(text, "[")+strings.Count(text, "{") < maxJSONDepth {
			require.Equal(t, json.Valid([]byte(text)), err == nil, err)
		}
		var want, again any
		if err == nil && json.Unmarshal([]byte(text), &want) == nil {
			require.NoError(t, json.Unmarshal([]byte(JSON(got, JSONStyle{})), &again))
			assert.Equal(t, want, again)
		}
	})
}
