package callback

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

func dictOf(t *testing.T, text string) *value.Dict {
	parsed, err := value.ParseJSON(text)
	require.NoError(t, err)
	return parsed.(*value.Dict)
}

// The texts are those that ansible-core 2.17 prints for a module which returns each diff.
func TestDiffs(t *testing.T) {
	for diff, want := range map[string]string{
		`{"before": "a\nb\n", "after": "a\nc", "before_header": "old", "after_header": "new"}`: "--- before: old\n+++ after: new\n" +
			"@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n\n",
		`{"before": {"mode": "0644"}, "after": {"mode": "0600"}}`: "--- before\n+++ after\n" +
			"@@ -1,3 +1,3 @@\n {\n-    \"mode\": \"0644\"\n+    \"mode\": \"0600\"\n }\n\n",
		`[{"dst_binary": 1}, {"src_larger": 100}, {"prepared": "made by hand"}]`: "diff skipped: destination file appears to be binary\n" +
			"diff skipped: source file size is greater than 100\nmade by hand\n",
		`{"before": "", "after": "x\n"}`:          "--- before\n+++ after\n@@ -0,0 +1 @@\n+x\n\n",
		`{"before": "same\n", "after": "same\n"}`: "",
	} {
		s, r := config.Defaults(), &event.Result{Diff: true, Changed: true, Data: dictOf(t, `{"diff": `+diff+`}`)}
		assert.Equal(t, want, printed(t, s, func(c *console.Console) { printDiffs(c, r, s) }))
		r.NoLog = true
		assert.Empty(t, printed(t, s, func(c *console.Console) { printDiffs(c, r, s) }))
	}
}

// These too are ansible-core 2.17's.
func TestResultFormats(t *testing.T) {
	const result = `{"changed": false, "z": [1, null, "é"], "a": {}, "stdout": "x\ny", "stdout_lines": ["x", "y"]}`
	for format, want := range map[string]string{
		"json": `{"a": {}, "changed": false, "stdout": "x\ny", "stdout_lines": ["x", "y"], "z": [1, null, "é"]}`,
		"yaml": "\n    a: {}\n    changed: false\n    stdout: |-\n        x\n        y\n    stdout_lines: <omitted>\n    z:\n    - 1\n    - null\n    - é",
	} {
		s := config.Defaults()
		s.ResultFormat = format
		assert.Equal(t, want, configuredFormat(s)(dictOf(t, result), false))
	}
}

func TestNoLogLeavesOnlyTheCounts(t *testing.T) {
	r := &event.Result{NoLog: true, Data: dictOf(t, `{"changed": true, "attempts": 2, "stdout": "secret", "results": ["secret"]}`)}
	assert.Equal(t, []string{"censored", "attempts", "changed"}, r.Whole().Names())
}

func TestHostLabel(t *testing.T) {
	for want, r := range map[string]event.Result{
		"a":                {Host: "a", Delegate: "a", Address: "10.0.0.1"},
		"a -> b":           {Host: "a", Delegate: "b", Address: "b"},
		"a -> b(10.0.0.2)": {Host: "a", Delegate: "b", Address: "10.0.0.2"},
	} {
		assert.Equal(t, want, hostLabel(&r))
	}
}
