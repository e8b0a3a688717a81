package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
)

type sampleArgs struct {
	Path  string `arg:"path,required,aliases=dest"`
	State string `arg:"state,choices=present|absent,default=present"`
	Line  string `arg:"line,fallbacks=text|value"`
	After string `arg:"after"`
	First bool   `arg:"first,lax,default=true"`
	Old   string `arg:"old"`
}

var sample = Of[sampleArgs](Info{
	Name: "a.b.sample", Tolerates: []string{"spare"},
	MutuallyExclusive: [][]string{{"after", "first"}},
	RequiredIf:        []RequiredIf{{Option: "state", Is: "present", Needs: []string{"line"}}},
	Withdrawn:         []Withdrawn{{Option: "old", Message: "gone"}},
})

func TestRefusalsHaveReasons(t *testing.T) {
	for name, c := range map[string]struct {
		args   *value.Dict
		reason Reason
		option string
	}{
		"valid":                         {args: value.DictOf("path", "a", "line", "b", "spare", 1)},
		"a typo":                        {value.DictOf("paht", "a"), UnknownOption, "paht"},
		"a withdrawn option":            {value.DictOf("path", "a", "old", "b"), UnknownOption, "old"},
		"a value that looks like words": {value.DictOf("path", "a", "state", "missing"), BadValue, "state"},
		"None is absent":                {value.DictOf("path", nil), MissingOption, ""},
		"a default has needs":           {value.DictOf("path", "a"), MissingOption, ""},
		"a conflict":                    {value.DictOf("path", "a", "line", "b", "after", "c", "first", true), Conflict, ""},
		"an unknown value meets a need": {args: value.DictOf("path", Unknown, "line", Unknown)},
		"and may be omitted":            {args: value.DictOf("path", "a", "line", "b", "after", Unknown, "first", true, "old", Unknown)},
		"and triggers nothing":          {args: value.DictOf("path", "a", "state", Unknown)},
		"but hides no other fault":      {value.DictOf("path", Unknown), MissingOption, ""},
	} {
		refusal := sample.Validate(c.args, compat.Default())
		if c.reason == 0 {
			assert.Nil(t, refusal, name)
		} else if assert.NotNil(t, refusal, name) {
			assert.Equal(t, Refusal{c.reason, c.option, refusal.Msg}, *refusal, name)
		}
	}
}

func TestWhichNameCounts(t *testing.T) {
	args, _, refusal := sample.Decode(value.DictOf("dest", "alias", "path", "main", "value", "last", "text", "fallback", "first", "perhaps"), compat.Default())
	require.Nil(t, refusal)
	assert.Equal(t, &sampleArgs{Path: "alias", State: "present", Line: "fallback", First: true}, args)
}
