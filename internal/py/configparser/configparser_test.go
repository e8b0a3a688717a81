package configparser

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/value"
)

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "{}",
		"[s]\nKey = a=b\n; c\nother: x\n":     "{'s': {'key': 'a=b', 'other': 'x'}}",
		"[s]\nk = a\n  b\nempty =\n":          `{'s': {'k': 'a\nb', 'empty': ''}}`,
		"[s]\n  a = 1\n  b = 2\n":             "{'s': {'a': '1', 'b': '2'}}",
		"[s]\na = 1\n[DEFAULT]\na = 0\nb = 0": "{'s': {'a': '1', 'b': '0'}}",
	} {
		sections, ok := Read(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, value.Repr(sections))
	}
	for _, text := range []string{"a = 1\n", "[s]\nword\n", "[s]\n= 1\n"} {
		_, ok := Read(text)
		assert.False(t, ok, text)
	}
}

func TestDialects(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		text, want string
	}{
		{Dialect{}, "[s]\nk = a\n\n  b\n\nk2 = 1\nk2 = 2\n[s]\nk3 = 3", `{'s': {'k': 'a\n\nb', 'k2': '2', 'k3': '3'}}`},
		{Dialect{BareKeys: true, CaseSensitive: true}, "[s]\r\nBare\r\n", "{'s': {'Bare': None}}"},
		{Dialect{Headless: true}, "a = 1", "{'': {'a': '1'}}"},
		{Dialect{}, "\na = 1", "f:2: a setting stands before any section"},
		{Dialect{Repeats: MustAgree}, "[s]\na = 1\nA = 1", "{'s': {'a': '1'}}"},
		{Dialect{Repeats: MustAgree}, "[s]\na = 1\nA = 2", "f:3: a has another value on line 2"},
		{Dialect{Repeats: Refused}, "[s]\na = 1\na = 1", "f:3: Duplicate option in line 3: 'a' already exists"},
		{Dialect{Repeats: Refused}, "[s]\n[s]", "f:2: the section 's' already exists"},
	} {
		if sections, err := c.dialect.Parse(c.text, "f"); err != nil {
			assert.EqualError(t, err, c.want)
		} else {
			assert.Equal(t, c.want, value.Repr(sections))
		}
	}
}
