// Package moduletest runs a module in a test.
package moduletest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Args are a module's arguments, as any Go data that value.From converts.
type Args map[string]any

// Setting changes the call that a module gets.
type Setting func(*wire.Call)

// Check turns check mode on.
func Check(call *wire.Call) { call.Check = true }

// Diff turns diff mode on.
func Diff(call *wire.Call) { call.Diff = true }

// Env adds NAME=value pairs to the task's environment.
func Env(pairs ...string) Setting {
	return func(call *wire.Call) { call.Env = append(call.Env, pairs...) }
}

// Level sets the compatibility level, such as "2.17".
func Level(level string) Setting {
	return func(call *wire.Call) { call.Level = compat.MustParse(level) }
}

var commonKeys = []string{"changed", "failed", "skipped", "msg", "warnings", "diff", wire.RefusalKey}

// Run returns a module's result, failed or not. A key that Info.Returns lacks fails the test.
func Run(t testing.TB, module *kit.Module, args Args, settings ...Setting) *value.Dict {
	t.Helper()
	call := &wire.Call{Module: module.Name, Args: value.From(map[string]any(args)).(*value.Dict), Level: compat.Default()}
	for _, set := range settings {
		set(call)
	}
	result := module.Run(t.Context(), kit.NewTask(call))
	if module.Returns != nil {
		require.Subset(t, append(commonKeys, module.Returns...), result.Names(), "Info.Returns has a gap")
	}
	return result
}

// OK is Run for a call that must succeed.
func OK(t testing.TB, module *kit.Module, args Args, settings ...Setting) *value.Dict {
	t.Helper()
	result := Run(t, module, args, settings...)
	require.False(t, result.Flag("failed"), value.Repr(result))
	return result
}

// Fails is Run for a call that must fail with a message that contains text.
func Fails(t testing.TB, module *kit.Module, args Args, text string, settings ...Setting) *value.Dict {
	t.Helper()
	result := Run(t, module, args, settings...)
	require.True(t, result.Flag("failed"), value.Repr(result))
	require.Contains(t, result.Text("msg"), text)
	return result
}

// Converges asserts that a call reports a change in check mode, then makes it, and then has
// nothing to do. It returns the result of the run that made the change.
func Converges(t testing.TB, module *kit.Module, args Args, settings ...Setting) *value.Dict {
	t.Helper()
	require.True(t, OK(t, module, args, append([]Setting{Check}, settings...)...).Flag("changed"), "check mode saw no change")
	result := OK(t, module, args, settings...)
	require.True(t, result.Flag("changed"), "the first run changed nothing")
	require.False(t, OK(t, module, args, settings...).Flag("changed"), "the second run changed something")
	return result
}

// WriteFile makes a file and its folders, and returns its path.
var WriteFile = testbed.WriteFile

// ReadFile returns a file's content.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
