package kit_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

type sampleArgs struct {
	Path    string      `arg:"path,aliases=dest|name"`
	State   string      `arg:"state,choices=present|absent|yes"`
	Count   *int        `arg:"count"`
	Force   bool        `arg:"force"`
	Ports   []int       `arg:"ports"`
	Headers *value.Dict `arg:"headers"`
	Token   string      `arg:"token,nolog"`
}

// echo returns a module that answers with its arguments.
func echo(info kit.Info) *kit.Module {
	return kit.Define(info, func(_ context.Context, _ *kit.Task, a *sampleArgs) (kit.Result, error) {
		return kit.Result{"path": a.Path, "state": a.State, "count": a.Count, "force": a.Force, "ports": a.Ports, "headers": a.Headers, "token": a.Token}, nil
	})
}

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		option string
		given  any
		want   string
	}{
		{"path", 5, "'5'"},
		{"path", true, "'True'"},
		{"state", true, "'yes'"},
		{"count", " 12 ", "12"},
		{"count", 3.0, "3"},
		{"count", nil, "None"},
		{"force", "on", "True"},
		{"force", 0, "False"},
		{"ports", "80,443", "[80, 443]"},
		{"ports", 80, "[80]"},
		{"headers", `{"a": "it's", "b": null}`, `{'a': "it's", 'b': None}`},
		{"headers", `{'a': 'say "True"', 'b': [True, None], 'c': 'it\'s'}`, `{'a': 'say "True"', 'b': [True, None], 'c': "it's"}`},
		{"headers", `a='b, c',d=e=f g="h"`, "{'a': 'b, c', 'd': 'e=f', 'g': 'h'}"},
	} {
		result := mt.OK(t, echo(kit.Info{}), mt.Args{c.option: c.given})
		assert.Equal(t, c.want, value.Repr(result.Get(c.option)), "%s: %v", c.option, c.given)
	}
}

func TestAnAliasWinsInEitherOrder(t *testing.T) {
	for _, args := range []*value.Dict{value.DictOf("path", "main", "dest", "alias"), value.DictOf("dest", "alias", "path", "main")} {
		result := echo(kit.Info{}).Run(t.Context(), kit.NewTask(&wire.Call{Args: args}))
		assert.Equal(t, "alias", result.Text("path"))
	}
}

func TestRefusals(t *testing.T) {
	module := echo(kit.Info{
		Name:              "sample",
		MutuallyExclusive: [][]string{{"path", "ports"}},
		RequiredTogether:  [][]string{{"token", "headers"}},
		RequiredOneOf:     [][]string{{"path", "state"}},
		RequiredIf:        []kit.RequiredIf{{Option: "state", Is: "absent", Needs: []string{"path", "count"}}},
	})
	for _, c := range []struct {
		args mt.Args
		want string
	}{
		{mt.Args{"count": 1.5}, "unable to convert to int"},
		{mt.Args{"count": "inf"}, "unable to convert to int"},
		{mt.Args{"force": "perhaps"}, "unable to convert to bool"},
		{mt.Args{"headers": "word"}, "unable to convert to dict"},
		{mt.Args{"state": "gone"}, "value of state must be one of: present, absent, yes, got: gone"},
		{mt.Args{"froce": true}, "Unsupported parameters for (sample) module: froce."},
		{mt.Args{"dest": "a", "ports": 1}, "parameters are mutually exclusive: path|ports"},
		{mt.Args{"path": "a", "token": "xyzzy"}, "parameters are required together: token, headers"},
		{mt.Args{"path": nil}, "one of the following is required: path, state"},
		{mt.Args{"state": "absent", "name": "a"}, "state is absent but all of the following are missing: count"},
	} {
		mt.Fails(t, module, c.args, c.want)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	result := mt.OK(t, echo(kit.Info{}), mt.Args{"token": "xyzzy", "headers": mt.Args{"a": "Bearer xyzzy"}})
	assert.Equal(t, "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER", result.Text("token"))
	assert.Equal(t, "Bearer ********", result.Dict("headers").Text("a"))
}

func TestAPanicFailsTheTask(t *testing.T) {
	module := kit.Define(kit.Info{Name: "sample"}, func(context.Context, *kit.Task, *struct{}) (kit.Result, error) { panic("oops") })
	mt.Fails(t, module, nil, "internal error in gplay's sample module: oops")
}

func TestModeFor(t *testing.T) {
	for given, want := range map[any]uint32{nil: 0o640, "0755": 0o755, "644": 0o644, "0o600": 0o600, 420: 0o644, "2775": 0o2775, "u+x,o=g": 0o744} {
		mode, err := (&kit.FileOptions{Mode: given}).ModeFor(0o640, false)
		require.NoError(t, err)
		assert.Equal(t, want, mode, given)
	}
	for _, given := range []any{"rw-r--r--", "ao=r", "0999", "17777", -1} {
		_, err := (&kit.FileOptions{Mode: given}).ModeFor(0o640, false)
		assert.Error(t, err, given)
	}
}

func TestTempDir(t *testing.T) {
	own := t.TempDir()
	for named, want := range map[string]string{own: own, own + "/missing": "/tmp", "": "/tmp"} {
		task := kit.NewTask(&wire.Call{Dir: t.TempDir(), Env: []string{"TMPDIR=" + named, "TEMP=", "TMP="}})
		assert.Equal(t, want, task.TempDir())
	}
}
