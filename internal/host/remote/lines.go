package remote

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// A line takes some fifty bytes of memory however short it is, so a frame of line ends would take gigabytes.
const maxLines = value.MaxItems

// AddLines gives a result with stdout or stderr the matching stdout_lines or stderr_lines.
// Pool.Run does so for every module, which keeps the output from crossing the network twice.
func AddLines(result *value.Dict) {
	for _, keys := range [][2]string{{"stdout", "stdout_lines"}, {"stderr", "stderr_lines"}} {
		if text, ok := result.Get(keys[0]).(string); ok && !result.Has(keys[1]) {
			lines, _ := jinja.SplitLines(text, false) // checkLines has refused too many
			result.Set(keys[1], value.From(lines))
		}
	}
}

// checkLines refuses output that is too much for AddLines.
func checkLines(stdout, stderr string) error {
	if len(stdout)+len(stderr) <= maxLines {
		return nil
	}
	lines := -strings.Count(stdout, "\r\n") - strings.Count(stderr, "\r\n")
	for _, end := range "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029" {
		lines += strings.Count(stdout, string(end)) + strings.Count(stderr, string(end))
	}
	if lines > maxLines {
		return fmt.Errorf("the task printed more than the limit of %d lines", maxLines)
	}
	return nil
}
