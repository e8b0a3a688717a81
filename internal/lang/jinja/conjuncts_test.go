package jinja

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestConjuncts(t *testing.T) {
	for source, want := range map[string][]string{
		"a and not b":         {"a ", " not b"},
		"(a or b)and(c)":      {"(a or b)", "(c)"},
		"a == 'x or y' and b": {"a == 'x or y' ", " b"},
		"brand and android":   {"brand ", " android"},
		"a":                   nil,
		"a and b or c":        nil,
		"a and b if c else d": nil,
		"not (a and b)":       nil,
		"a == 'x and y'":      nil,
	} {
		assert.Equal(t, want, Conjuncts(source), source)
	}
}
