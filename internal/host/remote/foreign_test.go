package remote

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// foreignCall is a call of a module as it is sent when no Ansible is installed.
func foreignCall(t *testing.T, path string, args ...any) *wire.Call {
	modules := pybridge.Modules{Router: &routing.Router{Plugins: routing.NewPlugins(&config.Settings{AnsiblePython: "/absent"})}}
	foreign, err := modules.Complete(&wire.Foreign{Path: path, Interpreters: map[string]string{"python": "python3"}})
	require.NoError(t, err)
	call := newCall("mine", args...)
	call.Foreign = foreign
	return call
}

func TestScriptModules(t *testing.T) {
	eachConnection(t, func(t *testing.T, pool *Pool, to Target) {
		for _, text := range []string{
			"#!/bin/sh\n# WANT_JSON\necho noise; cat \"$1\"",
			"#!/bin/sh\ncat <<'E'\n<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>\nE\n",
			"#!/bin/sh\n. \"$1\"; echo \"{\\\"word\\\": \\\"$word\\\"}\"",
		} {
			result := mustRun(t, pool, to, foreignCall(t, writeProgram(t, "mine", text), "word", "it's here"))
			assert.Equal(t, `{'word': "it's here", 'changed': False}`, value.Repr(result), text)
		}
		result := mustRun(t, pool, to, foreignCall(t, writeProgram(t, "mine", "#!/bin/sh\necho oops; exit 3")))
		assert.Equal(t, []any{true, 3, "oops\n"}, []any{result.Get("failed"), result.Get("rc"), result.Get("module_stdout")})
	})
}

func TestPythonModules(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	const module = "testdata/sample.py"
	eachConnection(t, func(t *testing.T, pool *Pool, to Target) {
		call := foreignCall(t, module, "n", "3", "state", true, "items", "1,2", "inner", value.DictOf(), "secret", "hush", "run", "printenv WORD")
		call.Env = []string{"WORD=a hush"}
		first := mustRun(t, pool, to, call)
		assert.Equal(t, `[3, 'yes', [1, 2], {'flag': False}, 'a ********\n']`, value.Repr(first.Get("got")), value.Repr(first))
		second := mustRun(t, pool, to, call)
		assert.Equal(t, first.Get("interpreter"), second.Get("interpreter"), "the interpreter stays warm")
		assert.Equal(t, false, second.Get("tainted"), "a task sees nothing of the one before")

		for want, args := range map[string][]any{
			"missing required arguments: count":                       {},
			"value of state must be one of: yes, gone, got: odd":      {"n", 1, "state", "odd"},
			"state is gone but all of the following are missing: run": {"n", 1, "state", "gone"},
			"parameters are mutually exclusive: load|run":             {"n", 1, "run", "x", "load", "y"},
			"Unsupported parameters for (mine) module: typo.":         {"n", 1, "typo", 1},
			"unable to convert to int":                                {"n", "x"},
			"Supported parameters include: flag. found in inner":      {"n", 1, "inner", value.DictOf("x", 1)},
			"'gplay galaxy install' fetches ansible-core":             {"n", 1, "load", "ansible.module_utils.urls"},
			"MODULE FAILURE": {"n", 1, "load", "absent"},
		} {
			assert.Contains(t, mustRun(t, pool, to, foreignCall(t, module, args...)).Text("msg"), want)
		}

		call = foreignCall(t, module, "n", 1)
		call.Check = true
		assert.True(t, mustRun(t, pool, to, call).Flag("skipped"))

		mustTimeOut(t, pool, to, foreignCall(t, module, "n", 1, "run", "sleep 600"))
		assert.False(t, mustRun(t, pool, to, foreignCall(t, module, "n", 1)).Flag("failed"))
	})
}
