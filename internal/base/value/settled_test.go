package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func settledDict(odd any) *Dict {
	d := NewDict(0)
	for i := range 100 {
		d.Set(i, DictOf("ids", NewList(i, "text")))
	}
	d.Set(90, DictOf("deep", NewList(odd)))
	d.Settle(nil, func(text any) bool { return text == "marked" })
	return d
}

func TestEntriesAreSettledUpToTheFirstThatNeedsALook(t *testing.T) {
	assert.Empty(t, settledDict("plain").Unsettled())
	for _, odd := range []any{"marked", Omit, Tuple{1}, &Template{}, &Vaulted{}, Bytes("b")} {
		assert.Len(t, settledDict(odd).Unsettled(), 10, "%#v", odd)
	}
}

func TestAChangeUnsettles(t *testing.T) {
	for name, change := range map[string]func(*Dict) *Dict{
		"replaced": func(d *Dict) *Dict { d.Set(3, Omit); return d },
		"deleted":  func(d *Dict) *Dict { d.Delete(3); return d },
		"inside":   func(d *Dict) *Dict { Unsettle(); return d },
		"copied":   (*Dict).Clone,
	} {
		d := change(settledDict(nil))
		assert.Len(t, d.Unsettled(), d.Len(), name)
	}
}

func TestSettledEntriesStillWeigh(t *testing.T) {
	start := settledDict(nil)
	longer := start.With(DictOf("more", "text"))
	longer.Settle(start, func(any) bool { return false })
	var whole, settledOnly Budget
	assert.NoError(t, whole.SpendAll(longer))
	rest, err := settledOnly.SpendSettled(longer)
	assert.NoError(t, err)
	assert.Empty(t, rest)
	assert.Equal(t, whole.spent, settledOnly.spent+itemWeight)
}
