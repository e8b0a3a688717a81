package value

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
)

func parsed(t *testing.T, text string) *Dict {
	v, err := ParseJSON(text)
	require.NoError(t, err)
	return v.(*Dict)
}

func TestShareHoldsAlikePartsOnce(t *testing.T) {
	const first, second = `{"name": "a", "dns": {"servers": ["x"]}, "disks": [{"n": 1}, {"n": 2}]}`, `{"name": "b", "disks": [{"n": 1}], "dns": {"servers": ["x"]}}`
	model, own := parsed(t, first), parsed(t, second)
	assert.Same(t, model, Share(parsed(t, first), model, nil))

	shared := Share(own, model, nil).(*Dict)
	assert.Same(t, model.Get("dns"), shared.Get("dns"))
	assert.Same(t, model.Get("disks").(*List).Items[0], shared.Get("disks").(*List).Items[0])
	assert.Equal(t, second, JSON(shared, JSONStyle{}))
	assert.Equal(t, first, JSON(model, JSONStyle{}))
	assert.NotSame(t, model.Get("dns"), own.Get("dns"), "the argument is not changed")

	unlike := parsed(t, `{"name": "a", "dns": {}}`)
	assert.Same(t, unlike, Share(unlike, model, nil), "no copy is made that saves nothing")
}

func TestShareFindsInterfacesUnderOtherNames(t *testing.T) {
	facts := func(names ...string) *Dict {
		all := NewDict(0)
		for _, name := range names {
			one := DictOf("device", name, "features", DictOf("tso", "on"))
			for i := range indexThreshold {
				one.Set(i, i)
			}
			all.Set(name, one)
		}
		return all
	}
	model := facts("cali1")
	shared := Share(facts("cali2", "cali3"), model, nil).(*Dict)
	assert.Equal(t, Repr(facts("cali2", "cali3")), Repr(shared))
	for _, name := range shared.Names() {
		assert.Same(t, model.Dict("cali1").Dict("features"), shared.Dict(name).Dict("features"))
	}
}

func TestShareKeepsApartWhatCanBeToldApart(t *testing.T) {
	var marks Marks[bool]
	from := func(origin Origin) *Dict { return &Dict{Origin: &origin} }
	placed := func(at *diag.Pos) *Dict { return &Dict{entries: []Entry{{"a", 1, at}}} }
	for name, pair := range map[string][2]any{
		"a float":        {1, 1.0},
		"a boolean":      {1, true},
		"zero's sign":    {0.0, math.Copysign(0, -1)},
		"bytes":          {"a", Bytes("a")},
		"a tuple":        {NewList(1), Tuple{1}},
		"a mark":         {"secret", marks.Add("secret", true)},
		"a key's mark":   {DictOf("key", 1), DictOf(marks.Add("key", true), 1)},
		"a key's type":   {DictOf(1, 1), DictOf(true, 1)},
		"order":          {DictOf("a", 1, "b", 1), DictOf("b", 1, "a", 1)},
		"a longer list":  {NewList(1), NewList(1, 1)},
		"a further key":  {DictOf("a", 1), DictOf("a", 1, "b", nil)},
		"no origin":      {NewDict(0), from(Origin{})},
		"a skip":         {from(Origin{}), from(Origin{Skipped: true})},
		"a failure":      {from(Origin{}), from(Origin{Failure: "no"})},
		"unknown fields": {from(Origin{}), from(Origin{Fields: []string{}})},
		"a position":     {placed(nil), placed(&diag.Pos{Line: 1})},
		"an item's":      {NewList(1), &List{Items: []any{1}, At: []diag.Pos{{Line: 1}}}},
	} {
		a, b := NewList(pair[0]), NewList(pair[1])
		assert.Same(t, a, Share(a, b, marks.Has), name)
		assert.Same(t, b, Share(b, a, marks.Has), name)
		assert.False(t, Alike(a, b, marks.Has), name)
	}
}

func TestOriginsAreComparedByEveryField(t *testing.T) {
	assert.Equal(t, 8, reflect.TypeFor[Origin]().NumField(), "a new field belongs in isAlike")
}
