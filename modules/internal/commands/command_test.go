package commands

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sub", ".hidden"), nil, 0o644))
	for _, c := range []struct {
		level      string
		check      bool
		args, want string
	}{
		{args: `{"_raw_params": "echo 'a b' $WORD $UNSET"}`, want: `{"changed": true, "rc": 0, "cmd": ["echo", "a b", "$WORD", "$UNSET"], "stdout": "a b hi $UNSET"}`},
		{args: `{"cmd": "echo $WORD", "expand_argument_vars": false}`, want: `{"stdout": "$WORD"}`},
		{args: `{"cmd": "echo b >&2; exit 3", "_uses_shell": true}`, want: `{"failed": true, "changed": true, "rc": 3, "stderr": "b", "msg": "non-zero return code"}`},
		{args: `{"cmd": "kill -9 $$", "_uses_shell": true}`, want: `{"rc": -9}`},
		{args: `{"argv": ["cat"], "stdin": "abc", "strip_empty_ends": false}`, want: `{"stdout": "abc\n"}`},
		{args: `{"cmd": "ls -A", "chdir": "sub"}`, want: `{"stdout": ".hidden"}`},
		{args: `{"cmd": "true", "chdir": "/absent"}`, want: `{"msg": "Unable to change directory before execution: [Errno 2] No such file or directory: b'/absent'"}`},
		{args: `{"cmd": "absent x"}`, want: `{"rc": 2, "changed": false, "cmd": "absent x", "msg": "[Errno 2] No such file or directory: b'absent'"}`},
		{level: "2.20", args: `{"cmd": "absent x"}`, want: `{"rc": 2, "msg": "Error executing command."}`},
		{args: `{"cmd": "true", "creates": "s[!x]*"}`, want: `{"changed": false, "stdout": "skipped, since s[!x]* exists"}`},
		{args: `{"cmd": "true", "removes": "sub/*"}`, want: `{"changed": false, "msg": "Did not run command since 'sub/*' does not exist"}`},
		{check: true, args: `{"cmd": "false"}`, want: `{"skipped": true, "changed": false}`},
		{check: true, args: `{"cmd": "false", "creates": "absent"}`, want: `{"skipped": null, "changed": true}`},
		{args: `{"cmd": " "}`, want: `{"rc": 256, "msg": "no command given"}`},
		{args: `{"cmd": "true", "warn": false}`, want: `{"failed": true}`},
		{level: "2.12", args: `{"cmd": "true", "warn": false}`, want: `{"failed": null, "rc": 0}`},
	} {
		t.Run(c.args, func(t *testing.T) {
			if c.level == "" {
				c.level = "2.17"
			}
			call := &wire.Call{Args: parse(t, c.args), Dir: dir, Env: []string{"WORD=hi"}, Check: c.check, Level: compat.MustParse(c.level)}
			got := commandModule().Run(t.Context(), kit.NewTask(call))
			for key, want := range parse(t, c.want).All() {
				assert.Equal(t, value.Repr(want), value.Repr(got.Get(key)), key)
			}
		})
	}
}

func parse(t *testing.T, text string) *value.Dict {
	v, err := value.ParseJSON(text)
	require.NoError(t, err)
	return v.(*value.Dict)
}
