package yaml

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

var roundTripStyles = []Style{
	{}, {Flow: FlowLeaves, Indent: 4}, {Flow: FlowAlways, Width: 10}, {Width: 10, ASCII: true}, {Literal: true},
}

func requireRoundTrip(t *testing.T, v any, styles ...Style) {
	for _, style := range styles {
		text := Dump(v, style)
		again, err := LoadData([]byte(text), "dump.yml")
		require.NoError(t, err, "%+v\n%s", style, text)
		require.Equal(t, value.Repr(v), value.Repr(again), "%+v\n%s", style, text)
	}
}

// FuzzLoad checks that no document makes the loader panic, and that what it loads survives being written.
func FuzzLoad(f *testing.F) {
	for _, source := range []string{
		"a: [yes, 0644, 1:30, 1_0.5e+3, .inf, ~, 0x1f, 2020-01-02, 2020-01-02T03:04:05.6+07:00]",
		"a: &x {b: !unsafe '{{ c }}'}\nd:\n  <<: *x\n  ? e\n  : !!binary aGk=\n",
		"- |+\n  a\n\n- >-\n  b\n  c\n- \"\\/\\e\"\n- [d?e]\n\t# f\n",
		`{"a": {"__ansible_unsafe": "b"}}`, "!!set {a, b}", "!!omap [a: 1]", "\xff\xfea\x00",
	} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, _ = Load([]byte(source), "f.yml")
		if v, err := LoadData([]byte(source), "f.yml"); err == nil {
			requireRoundTrip(t, v, roundTripStyles...)
		}
	})
}

// FuzzDumpText checks that any text keeps its content and its type, as a key and as a value, in every style.
func FuzzDumpText(f *testing.F) {
	for _, text := range []string{"", "yes", "1:2", "a: b #c", " a\n\n b \n", "é\t😀\u2028", "- ? 'a' \"b\" one two three four"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		for _, v := range []any{text, value.DictOf(text, value.NewList(text, text))} {
			requireRoundTrip(t, v, roundTripStyles...)
			requireRoundTrip(t, v, Style{Quote: '"', Width: 10}, Style{Quote: '\''}, Style{Quote: '|'}, Style{Quote: '>', Width: 10})
		}
	})
}
