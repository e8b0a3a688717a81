package remote

import (
	"github.com/gplay-project/gplay/internal/jinja"
	"github.com/gplay-project/gplay/internal/value"
)

// AddLines gives a result with stdout or stderr the matching stdout_lines or stderr_lines.
// Pool.Run does so for every module, which keeps the output from crossing the network twice.
func AddLines(result *value.Dict) {
	for _, keys := range [][2]string{{"stdout", "stdout_lines"}, {"stderr", "stderr_lines"}} {
		if text, ok := result.Get(keys[0]).(string); ok && !result.Has(keys[1]) {
			result.Set(keys[1], value.From(jinja.SplitLines(text, false)))
		}
	}
}
