package foreign

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

func TestParseResult(t *testing.T) {
	for stdout, want := range map[string]string{
		"banner\n{\n\"changed\": true\n}\n": "{'changed': True}",
		`{"a": 1, "_ansible_no_log": true}`: "{'a': 1, 'changed': False}",
		"{}\nbye\n":                         "{'warnings': ['Module invocation had junk after the JSON data: bye'], 'changed': False}",
		`{"warnings": [{"__ansible_type": "WarningSummary", "event": {"msg": "w"}}]}`: "{'warnings': ['w'], 'changed': False}",
	} {
		assert.Equal(t, want, value.Repr(parseResult(sys.Outcome{Stdout: stdout})))
	}
}

func TestOutputThatIsNoResult(t *testing.T) {
	for _, stdout := range []string{"", "[1]", "{broken}", "{"} {
		result := parseResult(sys.Outcome{Stdout: stdout, Stderr: "why", Status: 3})
		assert.Equal(t, []any{true, 3, stdout, "why"}, []any{result.Get("failed"), result.Get("rc"), result.Get("module_stdout"), result.Get("module_stderr")})
	}
}

func TestShebang(t *testing.T) {
	for text, want := range map[string][]string{
		"#!/bin/sh -e\nbody": {"/bin/sh", "-e"}, "#! /usr/bin/perl -w\n": {"env", "perl5", "-w"}, "\x7fELF": nil, "#!\n": nil,
	} {
		words, err := shebang(text, map[string]string{"perl": "env perl5"}, nil)
		require.NoError(t, err)
		assert.Equal(t, want, words)
	}
	_, err := shebang("#!/usr/bin/python\n", map[string]string{"python": "/no/such/python"}, nil)
	assert.ErrorContains(t, err, "'/no/such/python' was not found")
}

func TestEachStyleGetsItsArguments(t *testing.T) {
	for style, script := range map[wire.Style]string{
		wire.KeyValueFile: `. "$1"; echo "{\"word\": \"$word\"}"`,
		wire.JSONFile:     `cat "$1"`,
		wire.JSONInline:   "cat <<'END'\n" + wire.JSONArgsMark + "\nEND",
	} {
		result, err := new(Runner).Run(t.Context(), &wire.Call{
			Module: "echo", Args: value.DictOf("word", "it's $a b"),
			Foreign: &wire.Foreign{Path: "library/echo", Style: style, Sources: []*wire.Source{{Data: "#!/bin/sh\n" + script + "\n"}}},
		})
		require.NoError(t, err)
		assert.Equal(t, "it's $a b", result.Text("word"), script)
	}
}
