package ini

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/value"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "{}",
		"[s]\nKey = a=b\n; c\nother: x\n":     "{'s': {'key': 'a=b', 'other': 'x'}}",
		"[s]\nk = a\n  b\nempty =\n":          `{'s': {'k': 'a\nb', 'empty': ''}}`,
		"[s]\n  a = 1\n  b = 2\n":             "{'s': {'a': '1', 'b': '2'}}",
		"[s]\na = 1\n[DEFAULT]\na = 0\nb = 0": "{'s': {'a': '1', 'b': '0'}}",
	} {
		sections, ok := Parse(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, value.Repr(sections))
	}
	for _, text := range []string{"a = 1\n", "[s]\nword\n", "[s]\n= 1\n"} {
		_, ok := Parse(text)
		assert.False(t, ok, text)
	}
}
